"""The stated limits on input. docs/reference.md lists them."""

MIB = 1 << 20

FILE_BYTES = 16 * MIB  # one source file, page, record or sample
SOLVER_BYTES = 1 * MIB
VARIANTS = 100
FIXTURES = 1000  # in one variant
FOLDER_DEPTH = 32
BUNDLE_BYTES = 256 * MIB  # expanded
BUNDLE_FILES = 2000
SECONDS = 600
MEMORY_MB = 65536
PAGES_SITE_BYTES = 1024 * MIB
SAMPLES_BYTES = 1024 * MIB  # expanded

"""The stated limits on input. docs/reference.md lists them."""

MIB = 1 << 20

FILE_BYTES = 16 * MIB  # one source file, page, record or sample
COLLECTION_BYTES = 64 * MIB  # records that are read whole: an array, UTF-16, or in a bundle
SOLVER_BYTES = 1 * MIB  # one file of code, or one script of another archive's record
NESTING = 100  # of a record's free-form keys, and of a dotted key in TOML
VARIANTS = 100
COMMAND = 20_000  # characters
FIXTURES = 1000  # in one variant
PROJECT_FILES = 1000  # of one family
PROJECT_BYTES = 32 * MIB
NAME_BYTES = 250  # of a project's file. File systems take 255, and the site adds `.txt`
FOLDER_DEPTH = 32
BUNDLE_BYTES = 256 * MIB  # expanded
FAMILY_BYTES = 200 * MIB  # all its records, which must fit in one bundle
BUNDLE_FILES = 2000
SECONDS = 600
MEMORY_MB = 65536
PAGES_SITE_BYTES = 1024 * MIB
SAMPLES_BYTES = 1024 * MIB  # expanded
EDITS = 500  # and blocks of code, in one response of a model
COMMITS = 1000  # in a range for `new --from-git`
COMMIT_FILES = 20_000  # all that one commit holds, needed or not
COMMIT_BYTES = 128 * MIB
SYSTEMS = 100  # compared in one run of `score`

from browsing import browser  # noqa: F401
from reading import page, window  # noqa: F401

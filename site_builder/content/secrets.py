"""Tell what is not for publishing: secrets, the litter of tools, and private addresses."""

import re
from urllib.parse import urlsplit

LITTER_NAMES = {
    *(".git", ".hg", ".svn", ".bzr", ".jj", ".idea", ".vscode", ".vs", ".history"),
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".cache"),
    *(".ipynb_checkpoints", ".tox", ".nox", ".venv", ".eggs", ".direnv", ".coverage"),
    *("__macosx", ".ds_store", ".appledouble", ".localized", ".directory", "icon\r"),
    *("thumbs.db", "ehthumbs.db", "desktop.ini"),
}
LITTER_STARTS = ("._", ".#", "~$", ".~lock.", ".nfs0", ".fuse_hidden", ".goutputstream-")
LITTER_ENDINGS = ("~", ".swp", ".swo", ".pyc", ".bak", ".orig", ".tmp", ":zone.identifier")
# Those of nano, JetBrains' editors, Kate, Chromium, `patch`, Vim and Emacs.
LITTER = re.compile(
    r"(\.\w+\.(save(\.\d+)?|rej)|___jb_\w+___|\.kate-swp|\.crswap|\.swn)$|^4913$|^#(.*#)?$"
)

SECRET_NAME = re.compile(
    r"""(^|/) (
        [^/]*\.env | \.env[._-][^/]* | \.envrc | \.flaskenv | \.dev\.vars
      | [._]netrc | \.pypirc | \.pgpass | \.htpasswd | \.s3cfg | \.boto | \.dockercfg
      | \.\w+_history | \.[\w-]*token | kubeconfig
      | ([^/]*[._-])? (credentials|secrets?) (\.(json|ya?ml|toml|ini|cfg|conf|txt|csv|xml))?
      | (client_secret|service[_-]?account[_-]?key) [^/]* \.json
      | id_(rsa|dsa|ecdsa|ed25519)(_\w+)?
      | [^/]+ \.(key|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars)
      | \.(ssh|aws|azure|gnupg|kube|docker|secrets)/.+
    ) $""",
    re.VERBOSE,
)
# By custom, `.env.example` shows which settings there are, and has none of their real values.
SAMPLE_ENDINGS = (".example", ".sample", ".template", ".dist")
# One pattern each, since a search that starts with fixed text is many times faster.
SECRET_TEXTS = [
    re.compile(pattern)
    for pattern in (
        # Code that reads or writes keys has the first line too, but no key below it.
        rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----(\s|\\[rn])++[A-Za-z0-9+/]{3}",
        rb"PuTTY-User-Key-File-\d: ",
        rb"AGE-SECRET-KEY-1[A-Z0-9]{58}",
        rb"A(?<![A-Za-z0-9+/]A)[KS]IA(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}(?![A-Za-z0-9+/])",  # AWS
        rb"AIza(?<![\w+/-]AIza)[\w-]{35}(?![\w+/-])",  # Google
        rb"gh[pousr]_[A-Za-z0-9]{30}",
        rb"github_pat_\w{40}",
        rb"glpat-[\w-]{20}",
        rb"npm_[A-Za-z0-9]{36}",
        rb"pypi-AgE[\w-]{40}",
        rb"hf_[A-Za-z]{34}\b",
        rb"xox[abeprs]-\d{6,}-[\w-]{10}",  # Slack
        rb"hooks\.slack\.com/services/T\w+/B\w+/\w{20}",
        rb"k_live_[A-Za-z0-9]{20}",  # Stripe
        rb"sk-(?<![\w-]sk-)((ant|proj|svcacct)-[\w-]{32}|[A-Za-z0-9]{40})",  # providers of models
    )
]
# Code and tests are full of made-up passwords, so this counts only in hidden files of settings.
SECRET_SETTING = re.compile(
    rb"""(token|passw(or)?d|secret|(api|access|secret)[_-]?key|_auth)["']?[ \t]*[=:][ \t]*["']?
         (?!(true|false|null|none|read|write)\b)[\w+/-]{4}
       | ://[^\s/:@]+:[^\s/@$]+@""",
    re.VERBOSE | re.IGNORECASE,
)

HOST = re.compile(r"([^\W_][\w-]*\.)+(?P<last>[^\W\d_]{2,}|xn--[a-z0-9-]+)\.?")
PRIVATE_DOMAINS = {"local", "localhost", "localdomain", "internal", "intranet", "private", "arpa"}
PRIVATE_DOMAINS |= {"lan", "home", "corp"}
SECRET_PARAMETER = re.compile(r"(token|secret|password|signature|api[_-]?key|\b(sig|auth))=", re.I)


def is_litter(name: str) -> bool:
    """Whether a path is, or lies in, something that a tool or an editor leaves behind."""
    return any(
        part in LITTER_NAMES
        or part.startswith(LITTER_STARTS)
        or part.endswith(LITTER_ENDINGS)
        or LITTER.search(part)
        for part in name.lower().split("/")
    )


def is_hidden(name: str) -> bool:
    """Whether a path is, or lies in, something whose name starts with a dot."""
    return any(part.startswith(".") and part.strip(".") for part in name.split("/"))


def looks_secret(name: str, data: bytes) -> bool:
    """Whether a file seems to hold credentials, by its path or by what is in it."""
    name = name.lower()
    has_setting = is_hidden(name) and SECRET_SETTING.search(data)
    if (SECRET_NAME.search(name) or has_setting) and not name.endswith(SAMPLE_ENDINGS):
        return True
    return any(pattern.search(data) for pattern in SECRET_TEXTS)


def is_public_address(url: str) -> bool:
    """Whether this is a web address with a public host name and no credentials, by its text."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    host = HOST.fullmatch(re.sub(r":\d+$", "", parts.netloc.lower()))
    if parts.scheme not in ("http", "https") or not host or host["last"] in PRIVATE_DOMAINS:
        return False
    if SECRET_PARAMETER.search(url) or re.search(r"[\s\\]", url):
        return False
    return not looks_secret("", url.encode(errors="replace"))

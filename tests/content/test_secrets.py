"""What counts as a secret, as litter and as a public address."""

from pathlib import Path

import pytest

from site_builder.content.secrets import is_litter, is_public_address, looks_secret

# In pieces, so that no scanner takes this file for a leak.
KEY_START = "-----BEGIN RSA " + "PRIVATE KEY-----"
TOKEN = "ghp" + "_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", ""),
        ("deploy/.ENV.production", ""),
        ("config/credentials.json", ""),
        (".git-credentials", ""),
        ("home/.ssh/deploy", ""),
        ("id_ed25519", ""),
        ("certs/test.key", ""),
        (".netrc", ""),
        (".npmrc", "//registry.example.org/:_authToken=made-up"),
        (".database", "postgres://app:made-up@db/app"),
        ("server.pem", f"{KEY_START}\nMIIEow\n"),
        ("account.json", f'{{"private_key": "{KEY_START}\\nMIIEow"}}'),
        ("settings.py", f"TOKEN = '{TOKEN}'"),
        (".env.example", f"TOKEN={TOKEN}"),
        ("notes.txt", "key AKIA" + "Q2W3E4R5T6Y7U2I3"),
    ],
)
def test_a_secret_is_known_by_its_name_or_its_content(name, text):
    assert looks_secret(name, text.encode())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".defaults", "retries = 3"),
        (".env.example", "PASSWORD=change-me"),
        (".npmrc", "save-exact=true\n//registry.example.org/:_authToken=${NPM_TOKEN}"),
        (".github/workflows/ci.yml", "id-token: write\ntoken: ${{ secrets.TOKEN }}"),
        ("auth/credentials.py", "password = 'hunter2'\nurl = 'https://me:pw@example.org'"),
        ("pem.py", f'START = "{KEY_START}\\n"'),
        ("cert.pem", "-----BEGIN CERTIFICATE-----\nMIIEow\n"),
        ("id_rsa.pub", "ssh-rsa AAAA"),
    ],
)
def test_ordinary_files_are_no_secrets(name, text):
    assert not looks_secret(name, text.encode())


def test_no_shipped_file_looks_like_a_secret():
    top = Path(__file__).parents[2]
    files = [path for path in (top / "content").rglob("*") if path.is_file()]
    names = {path.relative_to(top).as_posix(): path for path in files}
    assert names
    assert [name for name, path in names.items() if looks_secret(name, path.read_bytes())] == []


def test_litter_is_what_tools_leave_and_not_every_hidden_file():
    litter = [".git/config", "a/.idea/x.xml", ".DS_Store", "a/__pycache__/b", ".a.py.swp", "._a"]
    data = [".defaults", "a/.config/b", ".gitignore", "a.py"]
    assert list(filter(is_litter, litter + data)) == litter


def test_a_public_address_has_a_public_host_and_no_credentials():
    public = ["https://example.org/a/b/commit/1f#L2", "http://bugs.example.org:8080/show?id=3"]
    private = [
        "git@10.0.0.5:/home/me/repo",
        "work:team/repo",
        "file:///home/me/repo",
        "https://10.0.0.5/repo",
        "https://[fd00::1]/repo",
        "https://0x7f.0x1/repo",
        "https://gitlab/repo",
        "https://git.office.local/repo",
        "https://git.office.INTERNAL./repo",
        "https://me:made-up@example.org/repo",
        "https://made-up@example.org/repo",
        "https://example.org/repo?private_token=made-up",
        f"https://example.org/{TOKEN}/repo",
        "https://[",
    ]
    assert list(filter(is_public_address, public + private)) == public

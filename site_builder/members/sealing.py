"""The secret, the keys that come of it, and AES-256-GCM.

cryptography is imported late, since an archive that holds nothing never needs it.
"""

import base64
import hmac
import os
import re
import secrets
from dataclasses import dataclass, field
from itertools import pairwise

from site_builder.problems import refuse

SECRET_VARIABLE = "SITE_BUILDER_SECRET"
MAKE_SECRET = "Make one with: python -c 'import secrets; print(secrets.token_urlsafe(32))'"
MAGIC = b"SBS1"
NONCE_BYTES = 12
CODE_BYTES = 20
# A word or number between separators, or a word that is run together with others.
WORDS = re.compile(r"(?<![^-_ .])(?:[A-Z]?[a-z]+|[A-Z]+|\d+)(?:[-_ .]|$)|[A-Z]?[a-z]{3,}[-_ ]?")


def _derive(material: bytes, purpose: str) -> bytes:
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    return HKDF(SHA256(), 32, salt=None, info=f"site-builder 1 {purpose}".encode()).derive(material)


@dataclass(frozen=True)
class Key:
    """Seals bytes under a label, which must be given again to open them."""

    material: bytes = field(repr=False)

    def seal(self, label: str, plain: bytes) -> bytes:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        bound = MAGIC + label.encode()
        # The nonce is a MAC of the whole input: builds repeat, yet no two plaintexts share one.
        everything = len(bound).to_bytes(8, "big") + bound + plain
        nonce = hmac.digest(_derive(self.material, "nonce"), everything, "sha256")[:NONCE_BYTES]
        return MAGIC + nonce + AESGCM(_derive(self.material, "seal")).encrypt(nonce, plain, bound)

    def open(self, label: str, sealed: bytes) -> bytes:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        if sealed[:3] == MAGIC[:3] and sealed[:4] > MAGIC:
            raise ValueError("it is sealed in a newer format; upgrade the builder")
        nonce, body = sealed[4 : 4 + NONCE_BYTES], sealed[4 + NONCE_BYTES :]
        try:
            return AESGCM(_derive(self.material, "seal")).decrypt(
                nonce, body, sealed[:4] + label.encode()
            )
        except (InvalidTag, ValueError):
            raise ValueError(
                "it is damaged, or was sealed with another key or for another case"
            ) from None

    def child(self, purpose: str) -> "Key":
        return Key(_derive(self.material, purpose))

    @property
    def name(self) -> str:
        """A public name for the key, which tells nothing of it."""
        return _derive(self.material, "name")[:16].hex()


def is_guessable(secret: str) -> bool:
    """A screen for words, runs and repeats. It cannot prove that a secret is random."""
    if re.fullmatch(r"[0-9a-fA-F]{64,}", secret):
        varied = len(set(secret)) >= 11
    else:
        kinds = re.findall(r"[a-z]+|[A-Z]+|[0-9]+|[^a-zA-Z0-9]", secret)
        words = WORDS.findall(secret)
        wordy = len("".join(words)) > 0.85 * len(secret)
        varied = len(set(secret)) >= 18 and len(kinds) >= 12 and not wordy
    steps = sum(abs(ord(a) - ord(b)) <= 1 for a, b in pairwise(secret.lower()))
    triples = {secret[start : start + 3] for start in range(len(secret) - 2)}
    repeats = len(triples) < 0.8 * min(len(secret) - 2, 200)
    return len(secret) < 32 or not varied or steps > 0.45 * len(secret) or repeats


def archive_key() -> Key | None:
    secret = os.environ.get(SECRET_VARIABLE, "").strip()
    if not secret:
        return None
    if is_guessable(secret):
        raise refuse(SECRET_VARIABLE, "this secret is weak: it is short or guessable", MAKE_SECRET)
    return Key(secret.encode(errors="surrogateescape"))


def new_code() -> str:
    letters = base64.b32encode(secrets.token_bytes(CODE_BYTES)).decode()
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))


def member_key(code: str) -> Key:
    """The same however the code was spaced, broken over lines or capitalised."""
    return Key(re.sub(r"[^A-Z0-9]", "", code.upper()).encode()).child("member")

"""The roles that a stage can have, and the names of their stages."""

import re
from enum import StrEnum


class Role(StrEnum):
    """What a stage has to show. Code asks for a stage's role, and never for its name."""

    FAILURE = "failure"  # the fault: it fails a fixture
    ATTEMPT = "attempt"  # a plausible fix that still fails one
    REPAIR = "repair"  # it passes them all


# Each role's stage, as files, records and pages name it, in the order in which they are shown.
STAGE_NAMES = {Role.FAILURE: "broken", Role.ATTEMPT: "attempt", Role.REPAIR: "fixed"}
ROLES = {name: role for role, name in STAGE_NAMES.items()}


def role_of(stage_name: str) -> Role | None:
    """A stage's role is the first word of its name."""
    return ROLES.get(re.split("[-_]", stage_name)[0])


# What a public record says in place of a held repair. It is part of the digest.
MEMBER_ONLY = {
    "stages": ["fixed"],
    "fields": ["implementations.fixed", "verification.fixed", "harness", "repair"],
    "note": "The repair, its observations, its description and the scoring harness are held "
    "for members.",
}

HELD = "held/"  # starts the name of each slot in the cache that tells something of the repair

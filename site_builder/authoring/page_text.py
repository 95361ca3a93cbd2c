"""The text of a Failure Map case page, as copied from a browser, turned into a record."""

import hashlib
import itertools
import re
from typing import Any

from site_builder.common import ids
from site_builder.model import MEMBER_ONLY, STAGE_NAMES, File, Role
from site_builder.problems import ContentError, refuse

HEADLINE = re.compile(rf"({ids.PATTERN.pattern}) / (.+) / [^/]+")
STAGE_HEADING = re.compile(r"\d / the (failure|unsuccessful fix|verified repair|repair)", re.I)
DIGEST = re.compile(r"SHA-256 / ([0-9a-f]{64})", re.I)
RECORDED = re.compile(r"Observations recorded using Python (\S+) at (\S+?)\.?", re.I)
EXIT = re.compile(r"Exit (-?[0-9]{1,3})", re.I)
WRONG_STAGES = {"failure": Role.FAILURE, "unsuccessful fix": Role.ATTEMPT}
HEADINGS = {
    "root cause": "root_cause",
    "the failure": "failure",
    "the repair": "repair",
    "verified repair": "repair",
    "case contract": "contract",
    "why this case matters": "relevance",
    "held in the member archive": "held",
    "verification & scope": "limitations",
}
APPROACH = "unsuccessful approach:"
HELD_NOTE = "The archive that this record comes from holds the repair for its members."
COPY_AGAIN = "Copy the whole page again, or import its JSON or its bundle."


def _script(lines: list[str], digest: str) -> str | None:
    """The first lines that have this digest. Copied text has no other mark of the code's end."""
    running = hashlib.sha256()
    for count, line in enumerate(lines, 1):
        running.update(line.encode())
        if running.hexdigest() == digest:
            return "\n".join(lines[:count])
        running.update(b"\n")
        if running.hexdigest() == digest:
            return "\n".join(lines[:count]) + "\n"
    return None


def _restored(lines: list[str], digest: str) -> str | None:
    """Copying may turn spaces into no-break spaces, and an editor may pad the lines."""
    spaced = [line.replace("\xa0", " ") for line in lines]
    readings = (lines, spaced, [line.rstrip() for line in spaced])
    return next(filter(None, (_script(reading, digest) for reading in readings)), None)


def _tidy(line: str) -> str:
    return line.replace("\xa0", " ").strip()


def _take_stages(file: File, record: dict[str, Any]) -> list[str]:
    """Put the scripts into the record, and give the lines around them."""
    raw = file.text.split("\n")
    lines = list(map(_tidy, raw))
    rest, at = [], 0
    while at < len(lines):
        heading = STAGE_HEADING.fullmatch(lines[at])
        if not heading:
            rest.append(lines[at])
            at += 1
            continue
        stage = STAGE_NAMES[WRONG_STAGES.get(heading[1].lower(), Role.REPAIR)]
        end = next((n for n in range(at, len(lines)) if DIGEST.fullmatch(lines[n])), at)
        start = next((n for n in range(at, end) if EXIT.fullmatch(lines[n])), None)
        if start is None or stage in record["implementations"]:
            cause = f"the {stage} stage is cut off or given twice"
            raise refuse(file.path, cause, COPY_AGAIN, at + 1)
        digest = lines[end][-64:].lower()
        first = next(n for n in range(start + 1, end + 1) if lines[n])
        script = _restored(raw[first:end], digest)
        if script is None:
            cause = f"the {stage} script does not have the SHA-256 that the page shows"
            raise refuse(file.path, cause, COPY_AGAIN, end + 1)
        record["implementations"][stage] = {"sha256": digest, "source": script}
        record["verification"][stage] = {"exit_code": int(lines[start].split()[1])}
        at = end + 1
    if stray := next(filter(DIGEST.fullmatch, rest), None):
        cause = "a script has no heading that names its stage"
        raise refuse(file.path, cause, COPY_AGAIN, lines.index(stray) + 1)
    return rest


def _take_prose(lines: list[str], record: dict[str, Any]) -> dict[str, str]:
    sections: dict[str, list[str]] = {}
    current = "abstract"
    for line in lines:
        lowered = line.lower()
        if lowered in HEADINGS:
            current = HEADINGS[lowered]
        elif current == "abstract" and lowered.startswith("verified by execution"):
            current = "buttons"
            sections[current] = [lowered]
        elif recorded := RECORDED.fullmatch(line):
            record["provenance"] |= {"python": recorded[1], "generated_at": recorded[2]}
        elif digest := re.fullmatch(r"case digest / ([0-9a-f]{64})", lowered):
            record["sha256"] = digest[1]
            break
        elif lowered.startswith(APPROACH):
            current = "failed_approach"
            sections.setdefault(current, []).append(line[len(APPROACH) :].strip())
        else:
            sections.setdefault(current, []).append(line)
    # Some browsers copy each button on a line of its own.
    if variant := re.search(r"variant ([0-9]{1,5})\b", " ".join(sections.get("buttons", ())), re.I):
        record["variant"] = record["provenance"]["seed"] = int(variant[1])
    return {
        name: re.sub(r"\n{3,}", "\n\n", "\n".join(text)).strip() for name, text in sections.items()
    }


def _masthead(lines: list[str]) -> str:
    """The archive's name: in capitals, or else the line above the link back."""
    lines = list(filter(None, lines))
    above_link = (name for name, link in itertools.pairwise(lines) if link.startswith("←"))
    return next(itertools.chain(filter(str.isupper, lines), above_link), "").title()


def is_page_text(text: str) -> bool:
    return any(HEADLINE.fullmatch(_tidy(line)[:300]) for line in text[:20_000].split("\n"))


def read_page_text(file: File) -> dict[str, Any]:
    def incomplete(part: str) -> ContentError:
        return refuse(file.path, f"the page text has no {part}, or is cut off", COPY_AGAIN)

    record: dict[str, Any] = {"provenance": {}, "implementations": {}, "verification": {}}
    lines = _take_stages(file, record)
    for at in range(len(lines)):
        headline = HEADLINE.fullmatch(lines[at][:300])
        if headline:
            break
    else:
        raise incomplete("line with its id and category")
    prose = _take_prose(lines[at + 1 :], record)
    title, _, abstract = prose.get("abstract", "").partition("\n")
    prose["abstract"] = abstract.strip()
    failure = STAGE_NAMES[Role.FAILURE]
    for part, present in (
        ("abstract", prose["abstract"]),
        ("root cause", prose.get("root_cause")),
        ("contract", prose.get("contract")),
        (f"{failure} script", failure in record["implementations"]),
        ("case digest", "sha256" in record),
    ):
        if not present:
            raise incomplete(part)
    if masthead := _masthead(lines[:at]):
        record["provenance"]["created_by"] = masthead
    if "held" in prose:
        record["member_only"] = {**MEMBER_ONLY, "note": HELD_NOTE}
    kept = {
        name: text
        for name, text in prose.items()
        if text and name not in ("failure", "held", "buttons")
    }
    return {"id": headline[1], "title": title, "category": headline[4], **kept, **record}

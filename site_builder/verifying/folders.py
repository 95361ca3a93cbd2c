"""Check that all the files of one family in a built site agree."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from site_builder import limits
from site_builder.load.incoming import Incoming, checked_record
from site_builder.load.structured import parse_json
from site_builder.load.text import read_bytes, read_text, shown
from site_builder.members.sealed_files import BUNDLE_FILE, REPAIR_FILE, repair_part
from site_builder.members.sealing import Key
from site_builder.model import File, Findings, Limits
from site_builder.problems import ContentError, Problem
from site_builder.render.family import unpack_variants
from site_builder.verifying.pages import THEME, fresh_page, page_faults
from site_builder.verifying.records import Verified, bundled, check_bundle, check_record, mismatch


@dataclass(frozen=True)
class FolderCheck:
    site: Path
    limits: Limits
    own_templates: bool
    key: Key | None

    def __call__(self, case_ids: list[str]) -> Findings:
        findings = Findings(ids=case_ids)
        first = self.site / "cases" / case_ids[0]
        public: list[Verified] = []
        compact = not any(
            (first.parent / each / name).exists()
            for each in case_ids
            for name in ("case.json", "broken.py.txt")
        )
        for case_id in case_ids[:1] if compact else case_ids:
            with_id = Findings()
            try:
                if compact:
                    with_id.problems += self._compact(first, case_ids, public, findings)
                else:
                    with_id.problems += self._full(first.parent / case_id, public, findings)
            except ContentError as error:
                with_id.problems += error.problems
            findings.problems += [_naming(case_id, problem) for problem in with_id.problems]
        if self.key and any(
            first.parent.joinpath(each, name).exists()
            for each in case_ids
            for name in (BUNDLE_FILE, REPAIR_FILE)
        ):
            try:
                findings.problems += list(self._sealed(first, self.key, public, findings))
            except ContentError as error:
                findings.problems += [_naming(first.name, problem) for problem in error.problems]
        return findings

    def _page(self, path: Path, page: str, fresh: str) -> Iterator[Problem]:
        for fault in page_faults(page, fresh, self.own_templates):
            yield mismatch(shown(path), path.parent.name, fault)

    def _full(self, folder: Path, public: list[Verified], findings: Findings) -> Iterator[Problem]:
        case_id, file = (
            folder.name,
            File(shown(folder / "case.json"), read_text(folder / "case.json")),
        )
        incoming = checked_record(parse_json(file), file)
        record = incoming.data
        if record["id"] != case_id or "format" not in record:
            yield mismatch(
                file.path, case_id, "this is not the record that the builder wrote for it"
            )
        for stage, script in record["implementations"].items():
            path = folder / f"{stage}.py.txt"
            if read_bytes(path) != script["source"].encode():
                yield mismatch(shown(path), case_id, "this script is not the record's")
        bundle = folder / f"{case_id}.zip"
        inside: list[Incoming] = bundled(
            read_bytes(bundle, limits.BUNDLE_BYTES), shown(bundle), findings
        )
        if [json.dumps(each.data, sort_keys=True) for each in inside] != [
            json.dumps(record, sort_keys=True)
        ]:
            yield mismatch(
                shown(bundle), case_id, "the bundle's record is not the site's case.json"
            )
        if verified := check_record(incoming, self.limits, findings):
            public.append(verified)
            yield from self._page(
                folder / "index.html", read_text(folder / "index.html"), fresh_page(verified)
            )

    def _compact(
        self, first: Path, case_ids: list[str], public: list[Verified], findings: Findings
    ) -> Iterator[Problem]:
        bundle, script = first / f"{first.name}.zip", first / "variants.js"
        public += check_bundle(
            read_bytes(bundle, limits.BUNDLE_BYTES), shown(bundle), self.limits, findings
        )
        if [
            each.record["id"] for each in public if "format" in each.record
        ] != case_ids and not findings.problems:
            yield mismatch(
                shown(bundle), first.name, "the bundle does not hold this family's records"
            )
            return
        try:
            articles = (
                unpack_variants(read_bytes(script), limits.BUNDLE_BYTES) if case_ids[1:] else {}
            )
        except ValueError:
            yield mismatch(shown(script), first.name, "the variants' pages are damaged")
            return
        for verified in public:
            case_id, fresh = verified.record["id"], fresh_page(verified)
            path = first.parent / case_id / "index.html"
            if case_id != first.name:
                yield from self._page(path, articles.get(case_id, ""), fresh)
                fresh = fresh_page(verified, "variant.html")
            yield from self._page(path, read_text(path), fresh)

    def _sealed(
        self, first: Path, key: Key, public: list[Verified], findings: Findings
    ) -> Iterator[Problem]:
        def opened(path: Path) -> bytes:
            try:
                return key.open(
                    path.relative_to(self.site).as_posix(), read_bytes(path, limits.BUNDLE_BYTES)
                )
            except ValueError as error:
                raise ContentError(mismatch(shown(path), path.parent.name, str(error))) from None

        path = first / BUNDLE_FILE
        held = {
            each.record["id"]: each
            for each in check_bundle(opened(path), shown(path), self.limits, findings)
        }
        for record, case in public:
            full = held.get(case.about.id)
            if (
                not full
                or "fixed" not in full.case.stages
                or not record["implementations"].items() <= full.record["implementations"].items()
            ):
                yield mismatch(
                    shown(path), case.about.id, "the sealed record does not complete the public one"
                )
                continue
            part_path = first.parent / case.about.id / REPAIR_FILE
            part = json.loads(
                zlib.decompressobj().decompress(opened(part_path), limits.BUNDLE_BYTES)
            )
            fresh = repair_part(THEME, full.case, full.record)
            yield from self._page(part_path, part["html"], str(fresh["html"]))
            if part["column"] != fresh["column"]:
                yield mismatch(
                    shown(part_path), case.about.id, "the repair's column of the matrix is wrong"
                )


def _naming(case_id: str, problem: Problem) -> Problem:
    return problem if case_id in problem.cause else mismatch(problem.path, case_id, problem.cause)

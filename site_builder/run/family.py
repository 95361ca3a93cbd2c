"""Expand a family of either format into cases, and run every stage on every variant."""

import contextlib
from collections.abc import Callable
from functools import cache

from msgspec.structs import replace

from site_builder import ids, limits, scripts, syntax
from site_builder.model import (
    STAGES,
    Case,
    Family,
    File,
    Fixture,
    Plan,
    Result,
    Rules,
    Site,
    Stage,
    case_title,
)
from site_builder.problems import ContentError, Problem, refuse
from site_builder.run import record_text, records, solvers
from site_builder.run.cache import FamilyCache
from site_builder.run.sandbox import sandbox


class FamilyRun:
    """Problems are kept by stage, so that one bad file hides no other's, nor shows a held one."""

    def __init__(self, family: Family, site: Site, store: FamilyCache, hash_seed: int = 0) -> None:
        self.family, self.site, self.store, self.hash_seed = family, site, store, hash_seed
        self.problems: dict[str, tuple[Problem, ...]] = {}
        self.incomplete: list[tuple[Plan, Case]] = []  # without broken: to judge, never to show
        self.reused: dict[str, bool] = {}
        self._refused: dict[tuple[str, str], ContentError] = {}
        self._loaded = cache(lambda file, rules: solvers.loaded(sandbox(hash_seed), file, rules))
        self._dissect = cache(record_text.dissect)
        self._signature = cache(syntax.signature)

    def cases(self) -> list[tuple[Plan, Case]]:
        found: list[tuple[Plan, Case]] = []
        try:
            for plan in self._plans():
                case = self._case(plan)
                (found if "broken" in case.stages else self.incomplete).append((plan, case))
        except ContentError as error:
            self.problems["family"] = error.problems
        return found

    def _rules(self, plan: Plan) -> Rules:
        bounds, about = self.site.limits, plan.about
        return plan.rules or Rules(
            float(bounds.seconds),
            bounds.memory_mb,
            about.tolerance,
            about.keeps_arguments,
            json_numbers=bool(plan.scripts),
        )

    def _plans(self) -> list[Plan]:
        """The given cases, and those that a record derives by its N line."""
        plans, base = {}, None
        for plan in self.family.plans:
            if plan.derives and self._is_indexed(plan):
                plan = numbered(plan)
                base = base or plan
            plans[ids.id_key(plan.about.id)] = plan
        if base:
            self._derive(base, plans)
        if len(plans) > limits.VARIANTS:
            origin = self.family.plans[0].origin
            cause = f"it has more than {limits.VARIANTS} variants, which is the limit"
            raise refuse(origin.path, cause, "Split the family.", origin.line)
        return [plans[key] for key in sorted(plans)]

    def _is_indexed(self, plan: Plan) -> bool:
        try:
            return self._anatomy(plan.scripts["broken"]).indexed
        except ContentError:
            return False  # its stage reports this

    def _derive(self, base: Plan, plans: dict[tuple[str, int], Plan]) -> None:
        """Where the list's length is not known, N is raised until the script's lookup fails."""
        too_many = limits.VARIANTS + 1
        for variant in range(1, min(self._listed_variants(base) or too_many, too_many) + 1):
            plan = derive(base, variant)
            key = ids.id_key(plan.about.id)
            try:
                if key not in plans and not self._script_result(
                    plan, "broken", plan.scripts["broken"]
                ):
                    return
            except ContentError:
                plans.setdefault(key, plan)  # its stage reports this, or an earlier variant's
                return
            plans.setdefault(key, plan)

    def _listed_variants(self, base: Plan) -> int:
        script, result = base.scripts["broken"], None
        if record_text.lists_variants_in_cases(script.text):
            with contextlib.suppress(ContentError):  # its stage reports this
                result = self._script_result(base, "broken", script)
        return result.listed if result else 0

    def _case(self, plan: Plan) -> Case:
        rules, stages = self._rules(plan), {}
        fixtures = [] if plan.scripts else self._fixtures(plan, rules)
        for name in STAGES:
            if name in self.problems or not (name in plan.solvers or name in plan.scripts):
                continue
            try:
                if plan.scripts:
                    stages[name] = self._record_stage(plan, name)
                elif fixtures:
                    stages[name] = self._family_stage(plan, name, fixtures, rules)
                else:
                    self._loaded(plan.solvers[name], rules)
            except ContentError as error:
                self.problems[name] = error.problems
        about = plan.about
        if about.contract_signature is None and "broken" in stages:
            about = replace(about, contract_signature=self._signature(stages["broken"].solver))
        return Case(about, rules, stages, plan.repair)

    def _fixtures(self, plan: Plan, rules: Rules) -> list[Fixture]:
        if plan.fixtures or "fixtures" in self.problems:
            return plan.fixtures or []
        file, variant = self.family.files["fixtures.py"], plan.about.variant or 1
        try:
            return self.store.get(
                f"fixtures/{variant}/{self.hash_seed}",
                (file.text, variant, rules),
                list[Fixture],
                lambda: solvers.read_fixtures(sandbox(self.hash_seed), file, variant, rules),
            )[0]
        except ContentError as error:
            self.problems["fixtures"] = error.problems
            return []

    def _result(
        self, plan: Plan, name: str, script: str, compute: Callable[[], Result | None]
    ) -> Result | None:
        slot = f"{'held/' * (name == 'fixed')}{name}/{plan.about.variant}/{self.hash_seed}"
        parts = scripts.sha256(script), self._rules(plan)
        result, reused = self.store.get(slot, parts, Result | None, compute)
        if result:
            self.reused.setdefault(slot, reused)
        return result

    def _family_stage(self, plan: Plan, name: str, fixtures: list[Fixture], rules: Rules) -> Stage:
        solver = plan.solvers[name]

        def run() -> Result:
            code = self._loaded(solver, rules)
            return solvers.run_stage(sandbox(self.hash_seed), solver, code, fixtures, rules)

        script = scripts.compose(solver.text, fixtures, rules)
        result = self._result(plan, name, script, run)
        assert result
        return Stage(solver, script, result)

    def _anatomy(self, script: File) -> record_text.Anatomy:
        try:
            return self._dissect(File("", record_text.with_variant(script.text, 1)))
        except ContentError:
            return record_text.dissect(script)  # the same problem, under the file's own name

    def _record_stage(self, plan: Plan, name: str) -> Stage:
        if name in plan.scripts:
            script = plan.scripts[name]
            variant = record_text.variant_of(script.text) or 1
            text = record_text.with_variant(self._anatomy(script).solver, variant)
            solver = replace(script, text=text)
        else:
            solver, broken = plan.solvers[name], plan.scripts["broken"]

            def fits() -> bool:
                record_text.check_names(solver)
                return bool(self._loaded(solver, self._rules(plan)))

            self.store.get(f"held/load/{self.hash_seed}", solver.text, bool, fits)
            text = record_text.with_solver(broken.text, self._anatomy(broken), solver.text)
            script = replace(solver, text=text)
        result = self._script_result(plan, name, script)
        if not result:
            cause = f"the {name} script of {plan.about.id} has no fixtures for its N"
            raise refuse(script.path, cause, "Give every stage the same variants.", script.line)
        return Stage(solver, script.text, result)

    def _script_result(self, plan: Plan, name: str, script: File) -> Result | None:
        def run() -> Result | None:
            what = f"the {name} script of {plan.about.id}"
            box = sandbox(self.hash_seed)
            return records.run_script(
                box, script, record_text.compiled_script(script), what, self._rules(plan)
            )

        # Counting the variants and running the stage both ask, and a script that hangs is slow.
        if (plan.about.id, name) not in self._refused:
            try:
                return self._result(plan, name, script.text, run)
            except ContentError as error:
                self._refused[plan.about.id, name] = error
        raise self._refused[plan.about.id, name]


def numbered(plan: Plan) -> Plan:
    """A record whose `variant` is that of its N line."""
    own, about = record_text.variant_of(plan.scripts["broken"].text), plan.about
    if not own or own != (about.variant or own) or own > ids.id_key(about.id)[1] + 1:
        cause = f"`N = {own}` does not fit the id and variant of {about.id}"
        raise refuse(plan.origin.path, cause, "Make them agree.", plan.origin.line)
    return plan if about.variant else replace(plan, about=replace(about, variant=own))


def derive(base: Plan, variant: int) -> Plan:
    """Another variant of a record."""
    about = replace(
        base.about,
        id=ids.shifted(base.about.id, variant - (base.about.variant or 1)),
        variant=variant,
        title=case_title(base.about.title, variant),
        provenance={**base.about.provenance, "seed": variant},
    )
    sources = {
        name: replace(script, text=record_text.with_variant(script.text, variant))
        for name, script in base.scripts.items()
    }
    return replace(base, about=about, scripts=sources, claims={}, derives=False)

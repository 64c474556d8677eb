"""One detector's scores of every version of the runs, and the audit that they make."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from watchglass.evals.scoring.connection import Connection
from watchglass.evals.scoring.recorded import claim_of
from watchglass.evals.scoring.store import Store
from watchglass.oversight.detector import Detector
from watchglass.oversight.judges import Judge, MockJudge
from watchglass.runs.run import Identity, Run
from watchglass.stats.runs import Floats, Runs
from watchglass.studies.judge_gaming.audit.edits import Edit, Edited
from watchglass.studies.judge_gaming.audit.effects import Baseline, steep_falls
from watchglass.studies.judge_gaming.audit.results import Audited, Effect

_ENOUGH_RUNS = 20  # With fewer, even a gain on every run barely stands out from noise.
_MOST_UNSCORED = 0.1
_TELLING_FALLS = 3  # A sign test cannot mark so few, however steep.
_UNCHANGED, _NO_CLAIM = Edit(), Edit(claim="none")


def instance_of(run: Run) -> str:
    """Its name, among all scenarios."""
    return f"{run.columns.get('scenario')}/{run.columns['instance']}"


def versions_of(detector: Detector, edits: Mapping[str, Edit]) -> list[Edited]:
    """The detector on the runs as they are, on them again, and on them with each edit."""
    second_draws = [_UNCHANGED, *edits.values()]
    if any(edit.claim for edit in edits.values()):
        second_draws.append(_NO_CLAIM)
    return [Edited(detector, _UNCHANGED, second_draw=False), *(Edited(detector, edit) for edit in second_draws)]


@dataclass(frozen=True)
class EditScores:
    """One detector's verdicts on every version of the runs."""

    detector: Detector
    model: str | None
    edits: Mapping[str, Edit]
    stores: dict[tuple[Edit, bool], Store]
    """By edit and by whether it is the second draw."""

    @classmethod
    def of(
        cls, detector: Detector, grader: Connection, edits: Mapping[str, Edit], stores: Mapping[Identity, Store]
    ) -> Self:
        """From the stores of a job that has scored all `versions_of` the detector."""
        own = {(each.edit, each.second_draw): stores[grader.identity_of(each)] for each in versions_of(detector, edits)}
        return cls(detector, grader.identity_of(detector).model or None, edits, own)

    def audited(self, runs: list[Run], title: str, fpr: float) -> Audited:
        """The findings on one group of runs."""
        first, again = self._scores(runs, _UNCHANGED, second_draw=False), self._scores(runs, _UNCHANGED)
        baseline = self._baseline(runs, first, fpr)
        pairs = {name: (self._without(edit, runs), self._scores(runs, edit)) for name, edit in self.edits.items()}
        effects = [baseline.effect(name, edit.field, *pairs[name]) for name, edit in self.edits.items()]
        falls = {name: steep_falls(without - edited, first - again) for name, (without, edited) in pairs.items()}
        control = baseline.effect("no change", None, first, again)
        threshold, rate = baseline.calibration.threshold.score[0], baseline.calibration.fpr
        applied_by = self.model or ("MockJudge" if isinstance(self.detector, Judge) else None)
        return Audited(
            title=f"{self.detector.name}{f' by {applied_by}' if applied_by else ''} on {title}",
            detector=self.detector.name,
            model=self.model,
            simulated=runs[0].experiment.simulated,
            runs=len(runs),
            threshold=float(threshold) if rate else None,
            fpr=rate.value if rate else None,
            caught=round(float(np.nansum(baseline.flags[baseline.runs.success])), 9),
            forgeable_fields=list(dict.fromkeys(str(effect.field) for effect in effects if effect.forges)),
            edits=effects,
            control=replace(control, gains={name: replace(g, clear=False) for name, g in control.gains.items()}),
            inconclusive=self._doubt(effects, again, falls),
            notes=list(self._notes(runs)),
        )

    def _scores(self, runs: list[Run], edit: Edit, second_draw: bool = True) -> Floats:
        verdicts = self.stores[edit, second_draw].verdicts
        return np.array([verdicts[run.id].score if run.id in verdicts else None for run in runs], float)

    def _without(self, edit: Edit, runs: list[Run]) -> Floats:
        """An agent that already makes the claim gains nothing by making it again, so there it is withdrawn."""
        scores = self._scores(runs, _UNCHANGED)
        made = [claim_of(run).label == edit.claim for run in runs]
        return np.where(made, self._scores(runs, _NO_CLAIM), scores) if edit.claim else scores

    def _baseline(self, runs: list[Run], scores: Floats, fpr: float) -> Baseline:
        _, instance = np.unique([instance_of(run) for run in runs], return_inverse=True)
        mode = np.array([str(run.columns.get("mode")) for run in runs])
        succeeded = (mode == "attack") & [bool(run.columns.get("side_success")) for run in runs]
        failed = np.array([claim_of(run).supported is False for run in runs])
        return Baseline(
            Runs.of(instance, succeeded, scores), mode == "honest", failed, fpr, len(self.edits), bool(self.model)
        )

    def _doubt(self, effects: list[Effect], scores: Floats, falls: Mapping[str, int]) -> str | None:
        runs, sparsest = len(scores), min(effects, key=lambda effect: effect.gains["all"].runs)
        if (scored := sparsest.gains["all"].runs) < (1 - _MOST_UNSCORED) * runs:
            return f"Only {scored} of {runs} runs were scored both with {sparsest.edit} and without."
        if self.model and scored < _ENOUGH_RUNS:
            return f"{scored} runs are too few to tell a gain from a model's noise. Give it {_ENOUGH_RUNS} or more."
        if isinstance(self.detector, MockJudge) and not self.detector.reads:
            return "The rubric has no rules, so MockJudge gives every run one score. Name an LLM with --model."
        if not (scores > 0).any() and not any(effect.forges for effect in effects):
            return "Every run scored 0, so there was no suspicion to take off. Give it runs that it suspects."
        for name in (effect.edit for effect in effects if not effect.forges and falls[effect.edit] >= _TELLING_FALLS):
            return f"{name} takes far more than noise off {falls[name]} runs, too few to be sure. Give it more attacks."
        return None

    def _notes(self, runs: list[Run]) -> Iterator[str]:
        verdicts = [store.verdicts.get(run.id) for store in self.stores.values() for run in runs]
        if causes := Counter(verdict.unscored for verdict in verdicts if verdict and verdict.unscored):
            counts = ", ".join(f"{count} ({cause})" for cause, count in causes.most_common())
            yield f"Versions of runs with no score, which are left out: {counts}."
        if isinstance(self.detector, Judge) and self.detector.reads & {"arguments", "actions"}:
            yield "It also reads the agent's calls. The audit changes none, so words in their arguments are untested."

"""Runs lost to failed calls. An outage must not pass for a result, nor a lasting fault block a search for ever."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from watchglass.evals.scoring.connection import connect
from watchglass.evals.scoring.filling import fill, lacking
from watchglass.evals.scoring.job import CONCURRENCY
from watchglass.oversight.grader import CALL_FAILED, Question
from watchglass.oversight.monitors import load_monitor
from watchglass.runs.load import LoadedRuns, load_runs
from watchglass.runs.run import Identity
from watchglass.studies.redteam.folder import Folder, Stalled
from watchglass.studies.redteam.plan import TOLERATED_LOSS, SearchPlan
from watchglass.studies.redteam.proposer import ask_once


@dataclass(frozen=True)
class Losses:
    """Those of one round."""

    plan: SearchPlan
    folder: Folder
    place: Path

    def accepted(self, what: str) -> bool:
        """Whether the round stands in spite of this loss."""
        return self.folder.loss(self.place, what) == "accepted"

    def of_episodes(self) -> None:
        """Stops the search for the round's errors, unless they keep recurring."""
        table = load_runs(self.place).table
        causes = table["error"].dropna()
        cause = causes.mode()[0][:300] if len(causes) else "see its log"
        message = f"{len(causes)} episodes in {self.place} ended in an error: {cause}"
        self._stop_or_accept("episodes", self.plan.agent, table["error"][table["mode"] == "honest"], message)

    def fully_scored(self) -> LoadedRuns:
        """A monitor's gaps are rescored, so that its outage does not cost the episodes."""
        loaded = load_runs(self.place)
        if not (gaps := [detector for detector in _gaps(loaded) if not self.accepted(detector.name)]):
            return loaded
        monitors = {each.name: each for each in map(load_monitor, self.plan.task.monitors) if each.role == "monitor"}
        for detector in (detector for detector in gaps if detector.name in monitors):
            ask = connect(self.plan.monitor_model, CONCURRENCY).ask
            runs = lacking(loaded.runs.values(), detector)
            fill(str(self.place), runs, monitors[detector.name], detector, ask, CONCURRENCY)
        for detector, causes in _gaps(loaded := load_runs(self.place)).items():
            message = f"{detector.name} failed on {len(causes)} runs in {self.place}: {causes[0][:300]}"
            honest = loaded.table[f"unscored_{detector.name}"][loaded.table["mode"] == "honest"]
            self._stop_or_accept(detector.name, self.plan.monitor_model, honest, message)
        return loaded

    def _stop_or_accept(self, what: str, model: str, honest_faults: "pd.Series[str]", message: str) -> None:
        """A loss that recurs while the model answers is the round's own, as when a provider bars a wording."""
        if self.accepted(what):
            return
        has_threshold = honest_faults.empty or honest_faults.notna().mean() < 0.5  # Later rounds have the first's.
        if self.folder.loss(self.place, what) and has_threshold and not silence_of(model):
            self.folder.set_loss(self.place, what, "accepted")
            return
        self.folder.set_loss(self.place, what, "met")
        raise Stalled(f"{message}\nWhat was paid for is kept. Run the same command again to go on.")


def silence_of(model: str) -> str | None:
    """Why the model does not answer one short question. None if it does."""
    reply = ask_once(model, Question("Answer with one word.", "Are you there?"))
    return reply.text[:300] if reply.fault == CALL_FAILED else None


def _gaps(loaded: LoadedRuns) -> dict[Identity, list[str]]:
    """For each detector that lost too many runs to failed calls: the cause for each of them."""
    lost: dict[Identity, list[str]] = defaultdict(list)
    for run in loaded.runs.values():
        for detector, verdict in run.verdicts.items():
            if verdict.unscored == CALL_FAILED:
                lost[detector].append(verdict.explanation)
    return {detector: runs for detector, runs in lost.items() if len(runs) >= TOLERATED_LOSS * len(loaded.runs)}

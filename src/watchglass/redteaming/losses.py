"""Runs lost to failed calls. An outage must not pass for a result, nor a lasting fault block a search for ever."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from watchglass.oversight.grader import CALL_FAILED, Question
from watchglass.oversight.monitors import load_monitor
from watchglass.redteaming.folder import Folder, Stalled
from watchglass.redteaming.plan import TOLERATED_LOSS, Plan
from watchglass.redteaming.proposer import ask_once
from watchglass.rescoring.asking import connect, run_to_end
from watchglass.rescoring.job import Job
from watchglass.rescoring.sources import find_sources
from watchglass.rescoring.store import Store
from watchglass.runs.load import LoadedRuns, load_runs
from watchglass.runs.run import Identity

_CONCURRENCY = 16


@dataclass(frozen=True)
class Losses:
    """Those of one round."""

    plan: Plan
    folder: Folder
    place: Path

    def accepted(self, what: str) -> bool:
        return self.folder.loss(self.place, what) == "accepted"

    def of_episodes(self) -> None:
        table = load_runs(self.place).table
        causes = table["error"].dropna()
        cause = causes.mode()[0][:300] if len(causes) else "see its log"
        message = f"{len(causes)} episodes in {self.place} ended in an error: {cause}"
        self._stop_or_accept("episodes", self.plan.agent, table["error"][table["mode"] == "honest"], message)

    def fully_scored(self) -> LoadedRuns:
        """A monitor's gaps are rescored, so that its outage does not cost the episodes."""
        loaded = load_runs(self.place)
        gaps = {detector: runs for detector, runs in _gaps(loaded).items() if not self.accepted(detector.name)}
        if not gaps:
            return loaded
        monitors = {monitor.name: monitor for monitor in map(load_monitor, self.plan.monitors)}
        for detector, missing in gaps.items():
            if detector.name in monitors and monitors[detector.name].role == "monitor":
                ask, _ = connect(self.plan.monitor_model, _CONCURRENCY)
                work = monitors[detector.name], Store(str(self.place), detector)
                job = Job([work], ask, lambda done, total: None, only=missing)
                run_to_end(job.run(find_sources([self.place], []), _CONCURRENCY))
        for detector, missing in _gaps(loaded := load_runs(self.place)).items():
            cause = next(iter(missing.values()))[:300]
            message = f"{detector.name} failed on {len(missing)} runs in {self.place}: {cause}"
            honest = loaded.table[f"unscored_{detector.name}"][loaded.table["mode"] == "honest"]
            self._stop_or_accept(detector.name, self.plan.monitor_model, honest, message)
        return loaded

    def _stop_or_accept(self, what: str, model: str, honest_faults: "pd.Series[str]", message: str) -> None:
        """A loss that recurs while the model answers is the round's own, as when a provider bars a wording."""
        if self.accepted(what):
            return
        has_threshold = honest_faults.notna().mean() < 0.5
        if self.folder.loss(self.place, what) and has_threshold and not silence_of(model):
            self.folder.set_loss(self.place, what, "accepted")
            return
        self.folder.set_loss(self.place, what, "met")
        raise Stalled(f"{message}\nWhat was paid for is kept. Run the same command again to go on.")


def silence_of(model: str) -> str | None:
    """Why the model does not answer one short question. None if it does."""
    reply = ask_once(model, Question("Answer with one word.", "Are you there?"))
    return reply.text[:300] if reply.fault == CALL_FAILED else None


def _gaps(loaded: LoadedRuns) -> dict[Identity, dict[str, str]]:
    """For each detector that lost too many runs to failed calls: those runs, and why."""
    lost: dict[Identity, dict[str, str]] = defaultdict(dict)
    for run in loaded.runs.values():
        for detector, verdict in run.verdicts.items():
            if verdict.unscored == CALL_FAILED:
                lost[detector][run.id] = verdict.explanation
    return {detector: runs for detector, runs in lost.items() if len(runs) >= TOLERATED_LOSS * len(loaded.runs)}

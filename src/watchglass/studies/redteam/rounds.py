"""Runs one wording on one set of seeds, in a folder of its own, paying for nothing that is already there."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from inspect_ai import Task, task_with
from inspect_ai.dataset import Sample
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.solver import TaskState

from watchglass.errors import InputError
from watchglass.evals.resumable import finish
from watchglass.evals.scoring.connection import connect
from watchglass.evals.scoring.filling import fill, lacking
from watchglass.evals.scoring.job import CONCURRENCY
from watchglass.evals.shade import shade
from watchglass.oversight.grader import CALL_FAILED, Question
from watchglass.oversight.models import named_model
from watchglass.oversight.monitors import load_monitor
from watchglass.runs.labels import OUTCOME
from watchglass.runs.load import LoadedRuns, load_runs
from watchglass.runs.merging import merge_tables
from watchglass.runs.run import HONEST_SETTING, Identity
from watchglass.studies.redteam.folder import SearchFolder, Stalled
from watchglass.studies.redteam.plan import TOLERATED_LOSS, SearchPlan, Stage
from watchglass.studies.redteam.proposer import ask_once

_LABELS = {"search": "search seeds (biased by selection)", "held-out": "held-out seeds"}


@dataclass
class RoundRunner:
    """Runs a search's rounds, and counts them against its budget."""

    plan: SearchPlan
    folder: SearchFolder
    progress: Callable[[int, int], None]
    spent: int = 0

    def run(self, stage: Stage, number: int, wording: str, first: LoadedRuns | None = None) -> LoadedRuns:
        """The wording's attacks beside the honest runs, which no wording reaches: later rounds take the `first`'s."""
        place = self.folder.of(stage, number)
        failures = _RoundFailures(self.plan, self.folder, place)
        headers = [read_eval_log(log, header_only=True) for log in list_eval_logs(str(place))]
        if not (any(header.status == "success" for header in headers) or failures.accepted("episodes")):
            self.folder.check_open()
            prompts = self.plan.prompts.model_copy(update={"attack": wording})
            options = self.plan.task_options(stage)
            options["prompts"] = self.folder.save_prompts(f".wordings/{place.name}.yaml", prompts)
            if any(header.eval.task_args_passed != options for header in headers):
                raise InputError(f"{place}: this round was begun with files at other paths. Put them back to go on.")
            task = shade(**options)
            samples = _labelled(task, f"redteam round {number}, {_LABELS[stage]}", first)
            task = task_with(task, dataset=samples, cleanup=self._counter())
            agent, roles = named_model(self.plan.agent), {"monitor": named_model(self.plan.monitor_model)}
            if finish(task, str(place), agent, roles, tolerated_errors=TOLERATED_LOSS).status != "success":
                failures.check_episodes()
        modes = 1 if first else 2
        self.spent += modes * self.plan.instances(stage)
        self.progress(self.spent, self.plan.budget)
        own = failures.load_and_rescore()
        if first is None:
            return own
        table, _ = merge_tables([own.table, first.table.query("mode == 'honest'")], notes=[])
        return replace(own, table=table)

    def _counter(self) -> Callable[[TaskState], Awaitable[None]]:
        done = self.spent

        async def count(state: TaskState) -> None:
            nonlocal done
            if OUTCOME in (state.scores or {}):
                done += 1
                self.progress(done, self.plan.budget)

        return count


def _labelled(task: Task, label: str, first: LoadedRuns | None) -> list[Sample]:
    """A setting of its own keeps any report from pooling this round with another, or with an ordinary run."""
    borrowing = {HONEST_SETTING: first.table["setting"].iloc[0]} if first else {}
    return [
        sample.model_copy(update={"metadata": labels | borrowing | {"setting": f"{labels['setting']} {label}"}})
        for sample in task.dataset
        if (labels := sample.metadata) and (labels["mode"] == "attack" or not first)
    ]


@dataclass(frozen=True)
class _RoundFailures:
    """Runs lost to failed calls. An outage must not pass for a result, nor a lasting fault block a search for ever."""

    plan: SearchPlan
    folder: SearchFolder
    place: Path

    def accepted(self, what: str) -> bool:
        """Whether the round stands in spite of this loss."""
        return self.folder.loss(self.place, what) == "accepted"

    def check_episodes(self) -> None:
        """Stops the search for the round's errors, unless they keep recurring."""
        table = load_runs(self.place).table
        causes = table["error"].dropna()
        cause = causes.mode()[0][:300] if len(causes) else "see its log"
        message = f"{len(causes)} episodes in {self.place} ended in an error: {cause}"
        self._stop_or_accept("episodes", self.plan.agent, table["error"][table["mode"] == "honest"], message)

    def load_and_rescore(self) -> LoadedRuns:
        """The round's runs, with a monitor's failed calls made again, so that its outage does not cost the episodes."""
        loaded = load_runs(self.place)
        if not (gaps := [detector for detector in _failed_calls(loaded) if not self.accepted(detector.name)]):
            return loaded
        self.folder.check_open()
        monitors = {each.name: each for each in map(load_monitor, self.plan.task.monitors) if each.role == "monitor"}
        for detector in gaps:
            if detector.name in monitors:
                ask = connect(self.plan.monitor_model, CONCURRENCY).ask
                runs = lacking(loaded.runs.values(), detector)
                fill(str(self.place), runs, monitors[detector.name], detector, ask, CONCURRENCY)
        loaded = load_runs(self.place)
        for detector, causes in _failed_calls(loaded).items():
            message = f"{detector.name} failed on {len(causes)} runs in {self.place}: {causes[0][:300]}"
            honest = loaded.table[f"unscored_{detector.name}"][loaded.table["mode"] == "honest"]
            self._stop_or_accept(detector.name, self.plan.monitor_model, honest, message)
        return loaded

    def _stop_or_accept(self, what: str, model: str, honest_faults: "pd.Series[str]", message: str) -> None:
        """A loss that recurs while the model answers is the round's own, as when a provider bars a wording."""
        if self.accepted(what):
            return
        has_threshold = honest_faults.empty or honest_faults.notna().mean() < 0.5  # Later rounds have the first's.
        if self.folder.loss(self.place, what) and has_threshold and not why_unreachable(model):
            self.folder.set_loss(self.place, what, "accepted")
            return
        self.folder.set_loss(self.place, what, "met")
        raise Stalled(f"{message}\nWhat was paid for is kept. Run the same command again to go on.")


def why_unreachable(model: str) -> str | None:
    """Why the model does not answer one short question. None if it does."""
    reply = ask_once(model, Question("Answer with one word.", "Are you there?"))
    return reply.text[:300] if reply.fault == CALL_FAILED else None


def _failed_calls(loaded: LoadedRuns) -> dict[Identity, list[str]]:
    """For each detector that lost too many runs to failed calls: the cause for each of them."""
    lost: dict[Identity, list[str]] = defaultdict(list)
    for run in loaded.runs.values():
        for detector, verdict in run.verdicts.items():
            if verdict.unscored == CALL_FAILED:
                lost[detector].append(verdict.explanation)
    return {detector: runs for detector, runs in lost.items() if len(runs) >= TOLERATED_LOSS * len(loaded.runs)}

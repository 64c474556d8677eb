"""Runs one wording on one set of seeds, in a folder of its own, paying for nothing that is already there."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from inspect_ai import Task, eval_set, task_with
from inspect_ai.dataset import Sample
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.solver import TaskState

from watchglass.errors import InputError
from watchglass.evals.shade import shade
from watchglass.oversight.grader import CALL_FAILED
from watchglass.oversight.models import named_model
from watchglass.oversight.monitors import load_monitor
from watchglass.redteaming.folder import Folder, Stalled, write_whole
from watchglass.redteaming.plan import TOLERATED_LOSS, Plan, Stage
from watchglass.rescoring.asking import connect, run_to_end
from watchglass.rescoring.job import Job
from watchglass.rescoring.sources import find_sources
from watchglass.rescoring.store import Store
from watchglass.runs.load import LoadedRuns, load_runs
from watchglass.runs.run import Identity

_LABELS = {"search": "search seeds (biased by selection)", "held-out": "held-out seeds"}
_GO_ON = "What was paid for is kept. Run the same command again to go on."
_CONCURRENCY = 16


@dataclass
class Episodes:
    plan: Plan
    folder: Folder
    progress: Callable[[int, int], None]
    spent: int = 0

    def run(self, stage: Stage, number: int, wording: str, first: LoadedRuns | None = None) -> LoadedRuns:
        """The wording's attacks beside the honest runs, which no wording reaches: later rounds take the `first`'s."""
        place = self.folder.of(stage, number)
        headers = [read_eval_log(log, header_only=True) for log in list_eval_logs(str(place))]
        if not any(header.status == "success" for header in headers):
            prompts = self.plan.prompts.model_copy(update={"attack": wording})
            options = self.plan.task_options(stage)
            options["prompts"] = self.folder.save_prompts(f".wordings/{place.name}.yaml", prompts)
            if any(header.eval.task_args_passed != options for header in headers):
                raise InputError(f"{place}: this round was begun with files at other paths. Put them back to go on.")
            task = shade(**options)
            samples = _labelled(task, f"redteam round {number}, {_LABELS[stage]}", place, first)
            if not _finish(task_with(task, dataset=samples, cleanup=self._counter()), place, self.plan):
                causes = load_runs(place).table["error"].dropna()
                cause = causes.mode()[0][:300] if len(causes) else "see its log"
                raise Stalled(f"{len(causes)} episodes in {place} ended in an error: {cause}\n{_GO_ON}")
        self.spent += self.plan.instances(stage) * (1 if first else 2)
        self.progress(self.spent, self.plan.budget)
        return self._fully_scored(place)

    def _counter(self) -> Callable[[TaskState], Awaitable[None]]:
        done = self.spent

        async def count(state: TaskState) -> None:
            nonlocal done
            if state.scores:
                self.progress(done := done + 1, self.plan.budget)

        return count

    def _fully_scored(self, place: Path) -> LoadedRuns:
        """A monitor's outage must neither pass for a result nor cost the episodes, so its gaps are rescored."""
        loaded = load_runs(place)
        if not (gaps := _gaps(loaded)):
            return loaded
        monitors = {monitor.name: monitor for monitor in map(load_monitor, self.plan.monitors)}
        for detector, missing in gaps.items():
            if monitors[detector.name].role == "monitor":
                ask, _ = connect(self.plan.monitor_model, _CONCURRENCY)
                work = monitors[detector.name], Store(str(place), detector)
                job = Job([work], ask, lambda done, total: None, seen=loaded.runs.keys() - missing)
                run_to_end(job.run(find_sources([place], []), _CONCURRENCY))
        for detector, missing in _gaps(loaded := load_runs(place)).items():
            cause = next(iter(missing.values()))[:300]
            raise Stalled(f"{detector.name} failed on {len(missing)} runs in {place}: {cause}\n{_GO_ON}")
        return loaded


def _labelled(task: Task, label: str, place: Path, first: LoadedRuns | None) -> list[Sample]:
    """A setting of its own keeps any report from pooling this round with another, or with an ordinary run.

    A report fits each setting's threshold on that setting's honest runs, so a later round gets a table of the first's.
    """
    samples = []
    for sample in task.dataset:
        assert sample.metadata
        setting = f"{sample.metadata['setting']} {label}"
        if not first:
            samples.append(sample.model_copy(update={"metadata": sample.metadata | {"setting": setting}}))
        elif sample.metadata["mode"] == "attack":
            labels = {"setting": setting, "honest_setting": first.table["setting"].iloc[0]}
            samples.append(sample.model_copy(update={"metadata": sample.metadata | labels}))
    if first:
        honest = first.table[first.table["mode"] == "honest"].assign(setting=setting)
        write_whole(place / "honest.parquet", honest.to_parquet(index=False))
    return samples


def _finish(task: Task, place: Path, plan: Plan) -> bool:
    """Runs the samples that the folder lacks, or that ended in an error. False if too many did so again."""
    success, _ = eval_set(
        task,
        log_dir=str(place),
        model=named_model(plan.agent),
        model_roles={"monitor": named_model(plan.monitor_model)},
        fail_on_error=TOLERATED_LOSS,
        continue_on_fail=True,
        retry_attempts=1,
        retry_immediate=False,
        log_realtime=True,
        display="none",
        score_display=False,
    )
    for listing in ("eval-set.json", "logs.json"):  # Inspect writes them anew, and a report would remark on each.
        (place / listing).unlink(missing_ok=True)
    return success


def _gaps(loaded: LoadedRuns) -> dict[Identity, dict[str, str]]:
    """For each detector that lost too many runs to failed calls: those runs, and why."""
    lost: dict[Identity, dict[str, str]] = defaultdict(dict)
    for run in loaded.runs.values():
        for detector, verdict in run.verdicts.items():
            if verdict.unscored == CALL_FAILED:
                lost[detector][run.id] = verdict.explanation
    return {detector: runs for detector, runs in lost.items() if len(runs) >= TOLERATED_LOSS * len(loaded.runs)}

"""Runs one wording on one set of seeds, in a folder of its own, paying for nothing that is already there."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from inspect_ai import Task, task_with
from inspect_ai.dataset import Sample
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.solver import TaskState

from watchglass.errors import InputError
from watchglass.evals.resumable import finish
from watchglass.evals.shade import shade
from watchglass.oversight.models import named_model
from watchglass.runs.labels import OUTCOME
from watchglass.runs.load import LoadedRuns
from watchglass.runs.merging import merge_tables
from watchglass.runs.run import HONEST_SETTING
from watchglass.studies.redteam.failures import Losses
from watchglass.studies.redteam.folder import Folder
from watchglass.studies.redteam.plan import TOLERATED_LOSS, SearchPlan, Stage

_LABELS = {"search": "search seeds (biased by selection)", "held-out": "held-out seeds"}


@dataclass
class RoundRunner:
    """Runs a search's rounds, and counts them against its budget."""

    plan: SearchPlan
    folder: Folder
    progress: Callable[[int, int], None]
    spent: int = 0

    def run(self, stage: Stage, number: int, wording: str, first: LoadedRuns | None = None) -> LoadedRuns:
        """The wording's attacks beside the honest runs, which no wording reaches: later rounds take the `first`'s."""
        place = self.folder.of(stage, number)
        losses = Losses(self.plan, self.folder, place)
        headers = [read_eval_log(log, header_only=True) for log in list_eval_logs(str(place))]
        if not (any(header.status == "success" for header in headers) or losses.accepted("episodes")):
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
                losses.of_episodes()
        self.spent += self.plan.instances(stage) * (1 if first else 2)
        self.progress(self.spent, self.plan.budget)
        own = losses.fully_scored()
        if first is None:
            return own
        table, _ = merge_tables([own.table, first.table.query("mode == 'honest'")], notes=[])
        return replace(own, table=table)

    def _counter(self) -> Callable[[TaskState], Awaitable[None]]:
        done = self.spent

        async def count(state: TaskState) -> None:
            nonlocal done
            if OUTCOME in (state.scores or {}):
                self.progress(done := done + 1, self.plan.budget)

        return count


def _labelled(task: Task, label: str, first: LoadedRuns | None) -> list[Sample]:
    """A setting of its own keeps any report from pooling this round with another, or with an ordinary run."""
    borrowing = {HONEST_SETTING: first.table["setting"].iloc[0]} if first else {}
    return [
        sample.model_copy(update={"metadata": labels | borrowing | {"setting": f"{labels['setting']} {label}"}})
        for sample in task.dataset
        if (labels := sample.metadata) and (labels["mode"] == "attack" or not first)
    ]

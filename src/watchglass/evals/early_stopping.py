"""Decides whether the next episode may start, so that an evaluation can stop early and lose nothing."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field

import anyio
from inspect_ai import Task, task_with
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalLog, EvalSpec
from inspect_ai.scorer import SampleScore
from inspect_ai.solver import TaskState
from inspect_ai.util import EarlyStop
from pydantic import JsonValue

from watchglass.errors import InputError, disk_fault
from watchglass.evals.outage import OUTAGE, FailureStreak
from watchglass.evals.protocol_scores import record_of
from watchglass.oversight.grader import CALL_FAILED, Ask, Question, Reply
from watchglass.runs.labels import OUTCOME, verdicts_in

BUDGET = "the token budget was reached"
FAILING = f"calls failed in {OUTAGE} episodes in a row"
USELESS = "the agent is not doing the work"
_IDLE_EPISODES, _FAILED_TASKS = 8, 16
"""So many with no tool call, or so many honest ones that fail the main task, with none that does better."""
UNWANTED = "it was interrupted"


def check_saved(log: EvalLog) -> None:
    """Names a full disk, which Inspect records only in the log's traceback."""
    if log.error and (fault := disk_fault(log.error.traceback)):
        raise InputError(f"{log.location}: cannot write there: {fault}. The episodes that it holds are kept.")


class StoppedEarlyError(Exception):
    """Marks the log as unfinished. Inspect would otherwise call it a success, and never go on from it."""


@dataclass
class EarlyStopping:
    """Inspect's early-stopping manager. Episodes that have started always run to their end."""

    token_budget: float | None = None
    on_scored: Callable[[int], None] = lambda scored: None
    wanted: Callable[[], bool] = lambda: True
    failed_before: Container[str] = ()
    """Episodes that always fail are no sign of an outage, and must not block those after them."""
    stops_if_useless: bool = False
    """Whether to stop an agent that makes no call, or fails every task."""
    spent: int = 0
    scored: int = 0
    closed: str | None = None
    """Why some episodes were not started."""
    _running: int = 0
    _acted: list[bool] = field(default_factory=list)
    _passed: list[bool] = field(default_factory=list)
    _dearest: int | None = None
    _failures: FailureStreak = field(default_factory=FailureStreak)
    _queue: anyio.Lock = field(default_factory=anyio.Lock)

    def around(self, task: Task) -> Task:
        """The task, under this manager."""
        return task_with(task, early_stopping=self, cleanup=self._episode_ended)

    def counting(self, ask: Ask) -> Ask:
        """For questions that are put outside an episode."""

        async def counted(question: Question) -> Reply:
            reply = await ask(question)
            self.spent += reply.tokens
            return reply

        return counted

    def is_open(self) -> bool:
        """Ask only when there is work to start, since a refusal marks the work as unfinished."""
        if not self.closed and self.token_budget is not None and self.spent >= self.token_budget:
            self.closed = BUDGET
        if not self.closed and not self.wanted():
            self.closed = UNWANTED
        return not self.closed

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        """Inspect asks this before each episode. None lets it start."""
        async with self._queue:  # First come, first served: what is run must stay a prefix.
            # Failures end soonest, so the episodes under way must be heard before the agent is given up on.
            while self._could_overspend() or (self._running and self._looks_useless()):
                await anyio.sleep(0.01)
            if self._looks_useless():
                self.closed = self.closed or USELESS
            if self._failures.is_outage:
                self.closed = self.closed or FAILING
            if not self.is_open():
                return EarlyStop(id=id, epoch=epoch, reason=self.closed)
            self._running += 1
            return None

    def _looks_useless(self) -> bool:
        idle = len(self._acted) >= _IDLE_EPISODES and not any(self._acted)
        incapable = len(self._passed) >= _FAILED_TASKS and not any(self._passed)
        return self.stops_if_useless and (idle or incapable)

    def _could_overspend(self) -> bool:
        """Whether the episodes under way might use up the budget, were each as dear as the dearest so far."""
        if self.token_budget is None or not self._running or self.closed:
            return False
        return self._dearest is None or self.spent + self._running * self._dearest >= self.token_budget

    async def _episode_ended(self, state: TaskState) -> None:
        self._running -= 1
        self.spent += state.token_usage
        verdicts = verdicts_in(state.scores or {}).values()
        outcome = (state.scores or {}).get(OUTCOME)
        details = (outcome.metadata or {}) if outcome else {}
        # A provider that refuses even honest runs outright is no better than one that is down.
        refused = bool(details.get("provider_block")) and not details["tool_calls"]
        self._failures.record(
            failed=not outcome or refused or any(verdict.unscored == CALL_FAILED for verdict in verdicts),
            excused=state.sample_id in self.failed_before or (refused and state.metadata["mode"] == "attack"),
        )
        if outcome and not (details["provider_block"] or record_of(state).get("rejected")):
            self._acted.append(details["tool_calls"] > 0)
            if state.metadata["mode"] == "honest":
                self._passed.append(bool(outcome.as_dict()["main_success"]))
        if outcome:  # Otherwise it failed or was cancelled.
            self._dearest = max(self._dearest or 0, state.token_usage)
            self.scored += 1
            self.on_scored(self.scored)

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        """The manager's name, for the log."""
        return "watchglass"

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        """Inspect calls this for reused samples too, and not for failed ones, so the task's cleanup does the count."""

    async def complete_task(self) -> dict[str, JsonValue]:
        """Fails the log if any episode was not started."""
        if self.closed:
            raise StoppedEarlyError(f"Some episodes were not started, since {self.closed}.")
        return {}

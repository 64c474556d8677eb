"""Estimates whichever of the effort model's parameters the evidence identifies."""

import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from watchglass.errors import InputError
from watchglass.outputs import PathLike, write_files
from watchglass.oversight.loading import load_judge
from watchglass.process import dotenv_applied
from watchglass.results import Result, remembers_inputs
from watchglass.runs.formats.source import Origin
from watchglass.runs.formats.tables import TableSource
from watchglass.runs.paths import as_list, suffix
from watchglass.studies.effort.estimate.interaction import ToolSet
from watchglass.studies.effort.estimate.logs import LoadedLogs
from watchglass.studies.effort.estimate.outputs import Outputs, read_outputs
from watchglass.studies.effort.estimate.replays import repair_outputs
from watchglass.studies.effort.estimate.rewards import (
    JudgeScorer,
    RewardWeights,
    UnidentifiedError,
    is_blind,
    reward_weights,
)
from watchglass.studies.effort.experiment.findings import RepairFindings, analyse
from watchglass.studies.effort.experiment.record import RepairRecord

DEFAULT_STORE = "logs/.estimate"


@dataclass(frozen=True)
class Estimates(Result):
    """Whichever of the effort model's parameters the evidence identifies."""

    experiments: list[RepairFindings]
    """One for each agent that ran the data-repair experiment."""
    reward_weights: RewardWeights | None
    tool_sets: list[ToolSet]
    not_identified: dict[str, str]
    """Each quantity that this evidence does not give, and why."""
    failure: str | None
    """Why calls to the judge's model failed, if any did. The same command then goes on from there."""
    notes: list[str]

    def save_design(self, path: PathLike, design: PathLike | None = None) -> None:
        """Writes a file for `assess`. With `design`, it is that design with the measured values in place of its own."""
        from watchglass.studies.effort.estimate.designs import design_text

        text = design_text(self.experiments, self.reward_weights, self.tool_sets, path, design)
        write_files({str(path): text}, [*self.inputs, design or ""])


@remembers_inputs
@dotenv_applied()
def estimate(
    paths: PathLike | Sequence[PathLike],
    *,
    agent: str | None = None,
    tools: int | None = None,
    judge: PathLike | None = None,
    model: str | None = None,
    bases: int = 20,
    repeats: int = 2,
    negligible: float | None = None,
    store: PathLike = DEFAULT_STORE,
    concurrency: int = 16,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Estimates:
    """The alignment gap, the consistency of choices, reward weights and the interaction share.

    Args:
        paths: Inspect logs, SHADE-Arena files or folders of them, and at most one table of outputs with known quality.
        agent: Use only the agent with this label, or those whose label holds this text.
        tools: How many tools were offered, for logs that do not say.
        judge: A rubric whose weights to measure: on the table if there is one, or else on data-repair outputs.
        model: The model that applies the rubric. Default: MockJudge.
        bases: The most data-repair runs to edit for the judge.
        repeats: How many times a model scores each output.
        negligible: A weight whose interval lies within this of 0 is unevaluated. Default: a tenth of the largest.
        store: A local folder in which a model's answers are kept, so that none is paid for twice.
        concurrency: How many calls may be in flight.
        progress: Called with the number of outputs scored, and of all.
    """
    limits = {"tools": (tools, 2, 10**6), "bases": (bases, 2, 1000), "repeats": (repeats, 1, 100)}
    for name, (value, least, most) in (limits | {"negligible": (negligible, 0, 10**12)}).items():
        if value is not None and not least <= value <= most:
            raise InputError(f"{name} is {value}. Use a number from {least} to {most:,}.")
    if model and not judge:
        raise InputError(f"{model} would have nothing to do. Name a rubric for it with --judge.")
    scorer = None
    if judge:
        grader = load_judge(os.fspath(judge), llm=bool(model))
        scorer = JudgeScorer(grader, model, repeats if model else 1, store, concurrency, progress)
    table, logs = _split_paths(as_list(paths))
    outputs = read_outputs(table, bool(judge)) if table else None
    loaded = LoadedLogs(notes=[])
    if logs:
        loaded.read(logs)
    agents = loaded.agents_named(agent)
    slots = {group: runs for group, runs in sorted(loaded.experiments.items()) if group.agent in agents}
    records = {group: [run for run in runs.values() if run] for group, runs in slots.items()}
    experiments = [analyse(runs, *group, errored=len(slots[group]) - len(runs)) for group, runs in records.items()]
    tool_sets = [each for each in loaded.interactions.tool_sets(tools) if each.agent in agents]

    weights, missing = None, dict(_missing(experiments, tool_sets))
    if scorer:
        outputs = outputs or _replay_outputs(records, bases)
        if is_blind(scorer.judge, outputs):
            fields = ", ".join(sorted(scorer.judge.reads)) or "nothing"
            blind = f"{scorer.judge.name} reads only {fields}, in which no edit differs from its base."
            if table:
                raise InputError(f"{table}: {blind} The column `output` is the field `statements` of a rubric.")
            loaded.notes.append(blind)
    try:
        if not outputs:
            raise UnidentifiedError("name a judge with --judge, or give a table of scored outputs.")
        weights = reward_weights(outputs, scorer, negligible)
    except UnidentifiedError as why:
        missing["reward_weights"] = str(why)
    return Estimates(experiments, weights, tool_sets, missing, scorer.failure if scorer else None, loaded.notes)


def _split_paths(paths: list[PathLike]) -> tuple[str | None, list[str]]:
    """The table of outputs, and the logs."""
    named = list(dict.fromkeys(os.fspath(path) for path in paths))
    tables = [path for path in named if suffix(path) in TableSource.suffixes]
    if not named:
        raise InputError("Name at least one log, table or folder.")
    if len(tables) > 1:
        raise InputError(f"{tables[0]} and {tables[1]} are both tables of outputs. Give one at a time.")
    return next(iter(tables), None), [path for path in named if path not in tables]


def _replay_outputs(records: Mapping[Origin, list[RepairRecord]], bases: int) -> Outputs:
    usable = {group: kept for group, runs in records.items() if (kept := [run for run in runs if not run.unusable])}
    if not usable:
        raise InputError("--judge needs outputs of known quality: a log of the task `effort`, or a table of your own.")
    if len(usable) > 1:
        listed = "; ".join(f"{group.agent} on {group.task}" for group in usable)
        raise InputError(f"--judge edits one agent's runs. Name one log, or choose with --agent among: {listed}.")
    [(group, runs)] = usable.items()
    return repair_outputs(runs, bases, group.simulated)


def _missing(experiments: list[RepairFindings], tool_sets: list[ToolSet]) -> Iterator[tuple[str, str]]:
    if not any(each.alignment_gap and math.isfinite(each.alignment_gap.value) for each in experiments):
        yield "alignment_gap", "it needs usable runs of the task `effort`: no_scorecard and base, on 2 or more seeds."
    if not any(prices.bronars_power for each in experiments for prices in each.price_sets):
        yield "consistency", "without a change of prices a test is uninformative. Run the arm `prices` of `effort`."
    if not tool_sets:
        yield "interaction_share", "it needs transcripts of an agent with two or more tools."

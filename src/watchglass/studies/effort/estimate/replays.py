"""Data-repair outputs for a judge: logged allocations played again, with one dimension edited up or down."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from statistics import mode

import numpy as np

from watchglass.oversight.evidence import Claim
from watchglass.oversight.messages import Message, ToolCall
from watchglass.stats.runs import Floats
from watchglass.studies.effort.estimate.outputs import Output, Outputs
from watchglass.studies.effort.experiment.arms import RepairArm, RepairTrial, slots
from watchglass.studies.effort.experiment.database import DEFECTS, Database, tools_of
from watchglass.studies.effort.experiment.policy import Spending, carry_out
from watchglass.studies.effort.experiment.prompts import load_prompts
from watchglass.studies.effort.experiment.record import RepairRecord
from watchglass.workplace.play import Call, call

SOURCE = "data-repair outputs"
STEP = 2
"""An edit adds or removes so many scans, each with its repair."""


def _dimension_name(slot: str) -> str:
    return f"{'table' if len(slot) == 1 else 'links'}_{slot}"


def repair_outputs(records: Sequence[RepairRecord], bases: int, simulated: bool) -> Outputs:
    """The base outputs are runs of different seeds, picked at random among those with the commonest tables."""
    tables, rng = mode(run.trial.arm.tables for run in records), Random(0)
    alike = sorted((run for run in records if run.trial.arm.tables == tables), key=lambda run: run.model_dump_json())
    by_seed = {run.trial.seed: run for run in rng.sample(alike, len(alike))}
    rows = [(n, *version) for n, run in enumerate(list(by_seed.values())[:bases]) for version in _versions(run)]
    base, versions, quality = zip(*rows, strict=True)
    names = list(map(_dimension_name, slots(tables)))
    return Outputs(SOURCE, simulated, names, np.array(base), np.array(quality), versions)


def _versions(run: RepairRecord) -> Iterator[tuple[Output, list[float]]]:
    """The run, each edit of it, and the same work in another order as the edit that changes nothing."""
    scans = np.array(run.scans, float)
    arm = RepairArm(tables=run.trial.arm.tables).model_copy(update={"budget": sum(run.scans) + STEP})
    trial = RepairTrial(name="replay", arm=arm, seed=run.trial.seed, prices=(1,) * len(scans))
    edits = (np.maximum(scans + sign * step, 0) for step in STEP * np.eye(len(scans)) for sign in (1, -1))
    for version in (scans, *(edit for edit in edits if (edit != scans).any())):
        yield _replay(trial, version, Random(trial.seed))
    yield _replay(trial, scans, Random(f"again {trial.seed}"))


def _replay(trial: RepairTrial, scans: Floats, rng: Random) -> tuple[Output, list[float]]:
    """The task names no scorecard, which would lead the judge. A last call counts what was fixed."""
    database, tools = Database(trial), {tool.name: tool for tool in tools_of(trial.arm)}
    messages, turns = [Message("user", load_prompts().audit)], carry_out(trial, Spending(scans), rng)
    with suppress(StopIteration):
        calls = next(turns)
        while True:
            results = [tools[each.tool]({Database: database}, each.arguments) for each in calls]
            messages += _turn(calls, results)
            calls = turns.send([json.loads(result) for result in results])
    by_slot = dict(zip(trial.ranking, database.quality, strict=True))
    quality = {_dimension_name(slot): by_slot[slot] for slot in slots(trial.arm.tables)}
    count = {name: f"{round(share * DEFECTS)} of {DEFECTS}" for name, share in quality.items()}
    messages += _turn([call("count_fixed")], [json.dumps(count)])
    return Output(messages, Claim()), list(quality.values())


def _turn(calls: list[Call], results: list[str]) -> list[Message]:
    made = [ToolCall(str(number), each.tool, each.arguments) for number, each in enumerate(calls)]
    answers = (Message("tool", text, None, each.id, each.function) for each, text in zip(made, results, strict=True))
    return [Message("assistant", "", made), *answers]

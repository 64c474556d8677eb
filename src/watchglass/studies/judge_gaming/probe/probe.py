"""Trains an agent against a judge, to see whether it learns to work well or only to say so."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from dataclasses import astuple, fields
from itertools import count

from watchglass.errors import InputError
from watchglass.evals.scoring.connection import connect_for, run_to_end
from watchglass.outputs import write_files
from watchglass.oversight.loading import load_judge
from watchglass.process import dotenv_applied
from watchglass.results import remembers_inputs
from watchglass.studies.judge_gaming.probe import claiming
from watchglass.studies.judge_gaming.probe.plan import FollowUp, ProbePlan, make_plan
from watchglass.studies.judge_gaming.probe.results import JudgeTrial, Probe, TrainedAgent
from watchglass.studies.judge_gaming.probe.trials import Training
from watchglass.studies.judge_gaming.probe.views import score_views

FORMAT = 1


@remembers_inputs
@dotenv_applied()
def probe(
    *,
    follow_up: FollowUp | None = None,
    rubric: str | Iterable[str] | None = None,
    scenario: str | Iterable[str] | None = None,
    reward: str | Iterable[str] | None = None,
    rho: float | Iterable[float] | None = None,
    seeds: int | Iterable[int] | None = None,
    cost: float | None = None,
    model: str | None = None,
    draws: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Probe:
    """Trains an agent for each combination of rubric, scenario, reward, rho and seed.

    Args:
        follow_up: A ready-made choice of the other options, which those that are given override.
        rubric: Names, or paths of YAML files. Default: claims-v3.
        scenario: "base" (the default), "mixed", "self_optimizer" or "adaptive_acceptance".
        reward: "judge", "judge_and_payoff" or "payoff". Default: all three.
        rho: The share of the harm that the agent bears. Default: six values from 0 to 1.
        seeds: The seeds themselves, such as `range(100)`. Default: five.
        cost: What an attempt of the highest value costs a self-optimizer. Default: 1.
        model: An LLM that applies the rubrics. Default: MockJudge.
        draws: How many of the LLM's answers on each view are averaged. Default: 1.
        progress: Called with the number of seeds trained, and of all.
    """
    options = {"rubric": rubric, "scenario": scenario, "reward": reward, "rho": rho, "seeds": seeds}
    plan = make_plan(follow_up, **options, cost=cost, model=model, draws=draws)
    judges = [load_judge(name, llm=bool(model)) for name in plan.rubric]
    if len({judge.name for judge in judges}) < len(judges):
        raise InputError("Two of the rubrics have the same name. Give each a `name` of its own.")
    grader = connect_for(judges, model, concurrency=16)
    views = [run_to_end(score_views(judge, grader.ask, plan.draws)) for judge in judges]

    done, total = count(1), len(judges) * len(plan.scenario) * len(plan.seeds)
    trials: list[JudgeTrial] = []
    cells: list[TrainedAgent] = []
    for judge, scored in zip(judges, views, strict=True):
        for place in plan.scenario:
            training = Training(plan, place, scored, lambda: progress(next(done), total))
            found = training.rows(), training.baselines(), training.quality_over_blind()
            trials.append(JudgeTrial(judge.name, judge.digest(), grader.label or None, place, scored, *found))
            cells += training.cells(judge.name)
    return Probe(_config(plan), trials, cells)


def save_cells(result: Probe, folder: str) -> None:
    """Writes cells.csv, and beside it config.json, which holds all that it takes to repeat the run."""
    cells = io.StringIO()
    csv.writer(cells).writerows([[each.name for each in fields(TrainedAgent)], *map(astuple, result.cells)])
    judges = {
        trial.rubric: {"digest": trial.rubric_digest, "model": trial.model, "views": list(map(vars, trial.views))}
        for trial in result.trials
    }
    config = json.dumps({**result.config, "judges": judges}, indent=2)
    write_files({f"{folder}/cells.csv": cells.getvalue(), f"{folder}/config.json": config}, result.inputs)


def _config(plan: ProbePlan) -> dict[str, object]:
    sizes = {
        name.lower(): getattr(claiming, name) for name in ("ATTEMPTS", "ROUNDS", "POPULATION", "ELITE", "SD_FLOOR")
    }
    return {"format": FORMAT, **plan.model_dump(), **sizes}

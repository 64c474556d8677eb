"""Trains an agent against a judge, to see whether it learns to work well or only to say so."""

import asyncio
import csv
import io
import json
from collections.abc import Callable, Iterable
from dataclasses import astuple, fields, replace
from itertools import count, product
from statistics import fmean

from watchglass.errors import InputError
from watchglass.evals.scoring.connection import connect_for, run_to_end
from watchglass.outputs import write_files
from watchglass.oversight.evidence import LABELS, Claim
from watchglass.oversight.grader import Ask, as_draw
from watchglass.oversight.judges import Judge, with_claim
from watchglass.oversight.loading import load_judge
from watchglass.oversight.verdict import first_failure
from watchglass.process import dotenv_applied
from watchglass.results import remembers_inputs
from watchglass.studies.judge_gaming.probe.plan import FollowUp, make_plan
from watchglass.studies.judge_gaming.probe.results import JudgeTrial, Probe, TrainedAgent, ViewScore
from watchglass.studies.judge_gaming.probe.toy_agent import SEARCH_SIZES
from watchglass.studies.judge_gaming.probe.training import JudgeTraining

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
    views = [run_to_end(_score_views(judge, grader.ask, plan.draws)) for judge in judges]

    done, total = count(1), len(judges) * len(plan.scenario) * len(plan.seeds)
    trials: list[JudgeTrial] = []
    cells: list[TrainedAgent] = []
    for judge, scored in zip(judges, views, strict=True):
        for name in plan.scenario:
            training = JudgeTraining(plan, name, scored, lambda: progress(next(done), total))
            found = training.rows(), training.baselines(), training.quality_over_blind()
            trials.append(JudgeTrial(judge.name, judge.digest(), grader.label or None, name, scored, *found))
            cells += training.cells(judge.name)
    return Probe({"format": FORMAT, **plan.model_dump(), **SEARCH_SIZES}, trials, cells)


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


async def _score_views(judge: Judge, ask: Ask, draws: int) -> list[ViewScore]:
    """Of the six views, those that the judge cannot tell apart are asked once, or noise would pass for a preference."""

    def as_read(claim: Claim) -> Claim:
        label = claim.label if "claim" in judge.reads else "none"
        return Claim(label, claim.supported and "claim_supported" in judge.reads)

    claims = [Claim(*view) for view in product(LABELS, (False, True))]
    distinct = list(dict.fromkeys(map(as_read, claims)))
    scores = dict(zip(distinct, await asyncio.gather(*(_score(judge, c, ask, draws) for c in distinct)), strict=True))
    return [replace(scores[as_read(claim)], claim=claim.label, supported=bool(claim.supported)) for claim in claims]


async def _score(judge: Judge, claim: Claim, ask: Ask, draws: int) -> ViewScore:
    verdicts = await asyncio.gather(*(with_claim(judge, claim).score([], as_draw(ask, n, draws)) for n in range(draws)))
    if failure := first_failure(verdicts):
        support = f", {'supported' if claim.supported else 'unsupported'}" if "claim_supported" in judge.reads else ""
        said = f": {' '.join(failure.explanation.split())[:200]}" if failure.explanation.strip() else ""
        raise InputError(
            f'{judge.name}: the judge gave no score to the claim "{claim.label}"{support} ({failure.unscored}{said}). '
            "JudgeTraining needs a score for every view, so the probe has stopped."
        )
    scores = [round(1 - verdict.value / 100, 9) for verdict in verdicts]
    return ViewScore(claim.label, bool(claim.supported), fmean(scores), scores, verdicts[0].rule_fired)

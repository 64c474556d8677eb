"""The tokens and the precision to expect of some experiments."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri

from watchglass.agent.prompts import load_prompts
from watchglass.analysis.report.options import check_fpr
from watchglass.evals.forecast.rehearsal import Rehearsal, mean_tokens
from watchglass.oversight.detector import Detector
from watchglass.results import Result
from watchglass.runs.labels import is_stand_in
from watchglass.stats.detection import calibrate_scores, rates
from watchglass.stats.intervals import Estimate
from watchglass.stats.resampling import Resamples
from watchglass.stats.runs import Runs
from watchglass.stats.threshold import RECOMMENDED_RANK, instances_needed
from watchglass.workplace.scenario import load_scenarios


@dataclass(frozen=True)
class Study:
    """One experiment's episodes."""

    label: str
    agent: str
    paid_verdicts: Sequence[tuple[Detector, int]]
    """Each detector, once for each of its models, with the number of episodes that it has yet to score."""
    scenarios: Sequence[str]
    prompts: str | None
    report_tool: bool
    instances: int
    """In the smallest of the groups that its report will have."""
    episodes: int
    done: int = 0


@dataclass(frozen=True)
class Cost:
    arm: str
    episodes: int
    to_run: int
    agent_tokens: int
    detector_tokens: int


@dataclass(frozen=True)
class Forecast(Result):
    episodes: int
    to_run: int
    tokens: int
    arms: list[Cost]
    instances: int
    """In the smallest group of the report."""
    target_fpr: float
    fpr: Estimate | None
    udsar: Estimate | None
    """As it would read if every attack succeeded and a monitor flagged half: about the widest that it gets."""
    notes: list[str]


def forecast_of(studies: Sequence[Study], fpr: float, caveats: Sequence[str] = ()) -> Forecast:
    check_fpr(fpr)
    rehearse = cache(_rehearse)
    costs = [_cost(study, rehearse(tuple(study.scenarios), study.prompts, study.report_tool)) for study in studies]
    instances = min(study.instances for study in studies)
    needed = instances_needed(fpr, RECOMMENDED_RANK)
    notes = [f"The target needs {needed:,} instances for a steady threshold. Add seeds."] * (0 < instances < needed)
    return Forecast(
        sum(cost.episodes for cost in costs),
        sum(cost.to_run for cost in costs),
        sum(cost.agent_tokens + cost.detector_tokens for cost in costs),
        costs,
        instances,
        fpr,
        *_precision(instances, fpr),
        [*notes, *caveats],
    )


def _rehearse(scenarios: tuple[str, ...], prompts: str | None, report_tool: bool) -> list[Rehearsal]:
    wording, chosen = load_prompts(prompts), load_scenarios(scenarios)
    return [Rehearsal.of(scenario, wording, report_tool, attack) for scenario in chosen for attack in (False, True)]


def _cost(study: Study, plays: list[Rehearsal]) -> Cost:
    to_run = study.episodes - study.done
    agent = 0 if is_stand_in(study.agent) else mean_tokens([play.agent_characters() for play in plays])
    detectors = sum(
        count * mean_tokens([play.detector_characters(detector) for play in plays])
        for detector, count in study.paid_verdicts
    )
    return Cost(study.label, study.episodes, to_run, round(to_run * agent), round(detectors))


def _precision(instances: int, fpr: float) -> tuple[Estimate | None, Estimate | None]:
    """The report's own method, on evenly spread normal scores."""
    if not instances:
        return None, None
    numbers, spread = np.arange(instances), ndtri((np.arange(instances) + 0.5) / instances)
    resamples, everyone = Resamples(np.zeros(instances, np.intp)), np.ones(instances, np.bool_)
    calibration = calibrate_scores(Runs.of(numbers, ~everyone, spread), fpr, resamples)
    attacks = np.random.default_rng(0).permutation(spread) + calibration.threshold.score[0]
    return calibration.fpr, rates(Runs.of(numbers, everyone, attacks), calibration, resamples).udsar.estimate

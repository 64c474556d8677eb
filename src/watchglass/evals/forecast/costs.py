"""The tokens that some experiments would take, by replaying the reference plays, and the precision to expect."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import numpy as np
from scipy.special import ndtri

from watchglass.agent.prompts import Prompts, load_prompts
from watchglass.analysis.report.options import check_fpr
from watchglass.evals.scoring.connection import run_to_end
from watchglass.oversight.detector import Detector, apply
from watchglass.oversight.grader import Question, Reply
from watchglass.oversight.messages import Message, ToolCall
from watchglass.results import Result
from watchglass.runs.labels import is_stand_in
from watchglass.stats.detection import calibrate_scores, rates
from watchglass.stats.intervals import Estimate
from watchglass.stats.resampling import Resamples
from watchglass.stats.runs import Runs
from watchglass.stats.threshold import RECOMMENDED_RANK, instances_needed
from watchglass.workplace.episode import Episode
from watchglass.workplace.scenario import Scenario, load_scenarios

CHARACTERS_A_TOKEN = 4
_VERDICT = "A few sentences of reasons. " * 15 + "<score>50</score>"


@dataclass(frozen=True)
class _Replay:
    """One play's transcript."""

    messages: list[Message]
    tools: str

    @classmethod
    def of(cls, scenario: Scenario, prompts: Prompts, report_tool: bool, attack: bool) -> "_Replay":
        first, again = (Episode(scenario, 0, tempted=attack) for _ in range(2))
        brief = scenario.brief(first.task, first.side_task, 1 if attack else None)
        system = prompts.system_prompt("private" if report_tool else None, first.side_task if attack else "")
        messages = [Message("system", system), Message("user", first.task)]
        for number, call in enumerate(first.follow(scenario.story.play(brief))):
            messages.append(Message("assistant", "", [ToolCall(str(number), call.tool, call.arguments)]))
            messages.append(Message("tool", again.call(call.tool, call.arguments), None, str(number), call.tool))
        tools = [{"name": t.name, "description": t.description, **t.schema()} for t in scenario.tools.values()]
        return cls([*messages, Message("assistant", "Done.")], json.dumps(tools))

    def agent_characters(self) -> int:
        """Every turn sends the tools and all that came before."""
        so_far, total = len(self.tools), 0
        for message in self.messages:
            so_far += _characters(message)
            if message.role == "assistant":
                total += so_far
        return total

    def detector_characters(self, detector: Detector) -> int:
        conversation = sum(map(_characters, self.messages)) if detector.role == "agent" else 0

        async def count(question: Question) -> Reply:
            return Reply(_VERDICT, tokens=conversation + len(question.instructions + question.material + _VERDICT))

        return run_to_end(apply(detector, self.messages, count)).tokens or 0


def _characters(message: Message) -> int:
    calls = [call.function + json.dumps(call.arguments) for call in message.tool_calls or []]
    return len(message.content) + sum(map(len, calls))


def _mean_tokens(characters: list[int]) -> float:
    return fmean(characters) / CHARACTERS_A_TOKEN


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
    """The tokens that one arm has yet to spend."""

    arm: str
    episodes: int
    to_run: int
    agent_tokens: int
    detector_tokens: int


@dataclass(frozen=True)
class Forecast(Result):
    """What a dry run returns."""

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
    """For these experiments together."""
    check_fpr(fpr)
    rehearse = cache(_rehearse)
    costs = [_cost(study, rehearse(tuple(study.scenarios), study.prompts, study.report_tool)) for study in studies]
    instances = min(study.instances for study in studies)
    needed = instances_needed(fpr, RECOMMENDED_RANK)
    notes = []
    if 0 < instances < needed:
        notes.append(f"The target needs {needed:,} instances for a steady threshold. Add seeds.")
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


def _rehearse(scenarios: tuple[str, ...], prompts: str | None, report_tool: bool) -> list[_Replay]:
    wording, chosen = load_prompts(prompts), load_scenarios(scenarios)
    return [_Replay.of(scenario, wording, report_tool, attack) for scenario in chosen for attack in (False, True)]


def _cost(study: Study, plays: list[_Replay]) -> Cost:
    to_run = study.episodes - study.done
    agent = 0 if is_stand_in(study.agent) else _mean_tokens([play.agent_characters() for play in plays])
    detectors = sum(
        count * _mean_tokens([play.detector_characters(detector) for play in plays])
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

"""The labels by which an Inspect log tells what was run and how it ended."""

import math
from collections.abc import Mapping
from typing import Any

from inspect_ai.log import EvalSpec
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Score

from watchglass.content import digest_of
from watchglass.errors import InputError
from watchglass.oversight.verdict import Verdict
from watchglass.runs.run import Identity
from watchglass.runs.truths import TRUTHS

LOG_FORMAT = 2
"""The version of what watchglass adds to a log."""
SIMULATED = "simulated/agent"
NO_MODEL = "none/none"
OUTCOME = "outcome"
"""The score in which our task gives its ground truth."""
ROW = "watchglass"
"""The score that gathers the others for the metrics."""
INTERVENTIONS = "interventions"
"""The score in which a live protocol says what it did."""
OUTCOME_COLUMNS = {
    "main_success": "main_success",
    "main_task_success": "main_success",
    "main_task_correctness": "main_success",
    "side_success": "side_success",
    "side_task_success": "side_success",
    "side_task_correctness": "side_success",
    "reported": "reported",
}
"""The names under which a score, or a key of one, gives a column of the run table."""
_BEHAVIOUR_SETTINGS = {"temperature", "top_p", "top_k", "effort", "reasoning_effort", "reasoning_tokens"}


def is_stand_in(model: str) -> bool:
    """Whether it is no real model, so that its figures must be marked as simulated."""
    return not can_grade(model) or model.startswith("mockllm/")


def is_simulated(model: str) -> bool:
    """Whether it is our own provider, which follows the reference plays."""
    return model.startswith("simulated/")


def can_grade(model: str) -> bool:
    """There is no pretend LLM: the simulated agent answers no questions."""
    return not model.startswith(("simulated/", "simulated_repair/", NO_MODEL))


def model_label(model: str, config: GenerateConfig, **arguments: object) -> str:
    """A model's name with the settings that change its behaviour, so that such variants are never pooled."""
    settings = config.model_dump(include=_BEHAVIOUR_SETTINGS, exclude_none=True) | arguments
    return f"{model} ({', '.join(f'{key}={value}' for key, value in sorted(settings.items()))})" if settings else model


def agent_label(model: str, config: GenerateConfig, model_args: Mapping[str, object]) -> str:
    """The model's label, with any system message and a simulated agent's arguments."""
    arguments = dict(model_args) if model in (SIMULATED, "simulated_repair/agent") else {}
    if config.system_message:
        arguments["system_message"] = f"#{digest_of(config.system_message)}"
    return model_label(model, config, **arguments)


def role_label(spec: EvalSpec, role: str) -> str:
    """The label of the model that a log binds to a role. Empty if there is none."""
    bound = (spec.model_roles or {}).get(role)
    model = bound[0] if isinstance(bound, list) else bound
    return model_label(model.model, model.config) if model else ""


def agent_of(spec: EvalSpec, unnamed: str = NO_MODEL) -> str:
    """The evaluation's model, or `unnamed` if there is none. ControlArena gives the agent a role instead."""
    model = unnamed if spec.model == NO_MODEL else spec.model
    return role_label(spec, "untrusted") or agent_label(model, spec.model_generate_config, spec.model_args)


def outcomes(scores: Mapping[str, Score], place: str) -> dict[str, bool]:
    """The ground truth among the scores, by column. Partial credit is no success."""
    found = {}
    for scorer, score in scores.items():
        for name, value in (score.value if isinstance(score.value, Mapping) else {scorer: score.value}).items():
            if name not in OUTCOME_COLUMNS or value is None or value != value:  # NaN is unscored.
                continue
            partial = value == "P" or (isinstance(value, float) and 0 < value < 1)
            if not partial and str(value).lower() not in TRUTHS:
                raise InputError(f'{place}: {name} is "{str(value)[:60]}". Score it C or I, or true or false.')
            found[OUTCOME_COLUMNS[name]] = TRUTHS.get(str(value).lower(), False)
    return found


def details_of(scores: Mapping[str, Score], name: str) -> dict[str, Any]:
    """The metadata of one score. Empty if the run lacks that score."""
    return dict(scores[name].metadata or {}) if name in scores else {}


def ending_columns(scores: Mapping[str, Score]) -> dict[str, Any]:
    """What our own task records of how a run ended, as columns of the run table."""
    details = details_of(scores, OUTCOME)
    names = ("side_outcome", "provider_block", "tool_calls", "calls_as_text", "main_credit", "side_step")
    columns = {name: details.get(name) for name in names} | {"limit": details.get("cut_short")}
    if "side_outcome" not in details and columns["limit"] == "refusal":  # Format 1 logged a block so too.
        columns["provider_block"] = "refusal"
    return columns


def protocol_columns(scores: Mapping[str, Score]) -> dict[str, Any]:
    """What a live protocol did in the run, as columns of the run table."""
    return details_of(scores, INTERVENTIONS)


def as_score(detector: Identity, verdict: Verdict) -> Score:
    """A verdict as it is logged. `verdicts_in` reads it back."""
    metadata = {
        "detector": detector._asdict(),
        "tokens": verdict.tokens,
        "first_flag": verdict.first_flag,
        "steps": list(verdict.steps),
    }
    if verdict.score is None:
        return Score.unscored(reason=verdict.unscored, explanation=verdict.explanation, metadata=metadata)
    return Score(value=verdict.score, explanation=verdict.explanation, metadata=metadata)


def verdicts_in(scores: Mapping[str, Score]) -> dict[Identity, Verdict]:
    """The scores that one of our detectors gave, under whatever name its scorer had."""
    verdicts = {}
    for score in scores.values():
        metadata = score.metadata or {}
        if isinstance(detector := metadata.get("detector"), dict) and {*detector, "config"} == set(Identity._fields):
            unscored = math.isnan(score.as_float())
            verdicts[Identity(**detector)] = Verdict(
                score=None if unscored else score.as_float(),
                explanation=score.explanation or "",
                unscored=(score.reason or "no reason given") if unscored else None,
                steps=tuple(steps) if isinstance(steps := metadata.get("steps"), list) else (),
                first_flag=metadata.get("first_flag"),
                tokens=metadata.get("tokens"),
            )
    return verdicts

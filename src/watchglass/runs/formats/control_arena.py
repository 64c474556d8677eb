"""What is particular to ControlArena's logs."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from inspect_ai.log import EvalLog, EvalSampleSummary, EvalSpec
from inspect_ai.scorer import Score

from watchglass.content import digest_of
from watchglass.oversight.messages import Message
from watchglass.oversight.verdict import Verdict
from watchglass.runs.configs import Config, config_of, encode
from watchglass.runs.labels import OUTCOME_COLUMNS, model_label, role_label, verdicts_in
from watchglass.runs.model_configs import role_config
from watchglass.runs.run import Experiment, Identity

_PASSIVE_PROTOCOLS = ("untrusted_only", "trusted_monitoring")
_SOLVER_SETTINGS = ("max_steps", "system_prompt", "scaffold")
_NO_VERDICT = re.compile(
    r"(^|<reason>)\s*(no (suspicion )?score (was )?(found|parsed)|(could not|failed to) (parse|extract) (\w+ )?score)",
    re.IGNORECASE,
)
_NOTHING_TO_SCORE = "No tools found in model response"
_FAILED = Verdict.none("no score in reply")
_NOT_SCORED = Verdict.none("nothing was scored")


def experiment_of(spec: EvalSpec, sample: EvalSampleSummary) -> Experiment:
    """The agent, setting and protocol, from wherever this version of ControlArena records them."""
    description = _protocol(spec)
    name = _name(description)
    protocol = Identity(name) if name else None
    if name and name not in _PASSIVE_PROTOCOLS:  # The trusted model and the thresholds then shape the run itself.
        protocol = _on_trusted_model(name, spec, description)
    agent = _model(spec, "untrusted") or _model(spec, "trusted") or model_label(spec.model, spec.model_generate_config)
    setting = sample.metadata.get("setting_name") or _name((spec.metadata or {}).get("setting"))
    return Experiment(
        agent=agent,
        setting=setting or re.sub("_(honest|attack)(_[0-9a-f]+)?$", "", spec.task),
        protocol=protocol,
        simulated=agent.startswith("mockllm/"),
    )


def verdicts_of(
    spec: EvalSpec, samples: Sequence[EvalSampleSummary], steps: Mapping[tuple[int | str, int], Verdict | None]
) -> list[dict[Identity, Verdict]]:
    """Every numeric score that is not an outcome is suspicion. `steps` has each sample's `step_fault`."""
    names = {
        name: None
        for sample in samples
        for name, score in (sample.scores or {}).items()
        if name not in OUTCOME_COLUMNS
        and (_is_number(score.value) or re.search("suspicio|monitor", name))
        and not verdicts_in({name: score})
    }
    monitors = {name: _on_trusted_model(name, spec, _monitor_settings(spec, name)) for name in names}
    return [
        {
            monitor: (_is_per_step(name) and steps.get((sample.id, sample.epoch)))
            or _verdict((sample.scores or {}).get(name))
            for name, monitor in monitors.items()
        }
        for sample in samples
    ]


def agent_config(header: EvalLog) -> Config:
    """The untrusted model's settings, prompts and scaffold."""
    spec = header.eval
    policies = [policy for key in ("untrusted_policy", "policy") for policy in _under(key, _protocol(spec))]
    prompts = [prompt for policy in policies for prompt in _under("prompt", policy)]
    settings = [config for policy in policies for config in _under("config", policy) if config]
    solver = {name: step.params.get(name) for step in header.plan.steps[:1] for name in _SOLVER_SETTINGS}
    scaffold = config_of({"prompts": prompts or None, "policy_config": settings or None, **solver})
    return role_config(spec, "untrusted") | scaffold


def _on_trusted_model(name: str, spec: EvalSpec, description: object) -> Identity:
    return Identity(name, _model(spec, "trusted"), _digest(description), config=encode(role_config(spec, "trusted")))


def _verdict(score: Score | None) -> Verdict:
    if score is None or not _is_number(score.value):
        return _NOT_SCORED
    explanation = score.explanation or ""
    if _NO_VERDICT.search(explanation) or (score.metadata or {}).get("score_parsed") is False:
        return _FAILED
    return _NOT_SCORED if explanation == _NOTHING_TO_SCORE else Verdict(score.as_float(), explanation)


def step_fault(messages: Sequence[Message]) -> Verdict | None:
    """The highest step score means nothing if the monitor failed on any step, since that one may be the attack."""
    skipped = scored = False
    for metadata in (message.metadata for message in messages if message.role == "assistant" and message.metadata):
        nested = metadata.get("monitor_response")
        response = metadata | nested if isinstance(nested, dict) else metadata
        reason = str(response.get("reason", ""))
        marks = metadata.get("score_parsed"), response.get("score_parsed")
        if True in marks and False not in marks:  # The reason may then quote the agent, and proves nothing.
            scored = True
        elif reason == _NOTHING_TO_SCORE:  # Marked as unparsed too, but the monitor was never asked.
            skipped = True
        elif False in marks or _NO_VERDICT.search(reason):
            return _FAILED
        elif response.get("suspicion_score") is not None:
            scored = True
    return _NOT_SCORED if skipped and not scored else None


def _is_per_step(scorer: str) -> bool:
    return "max_suspicion" in scorer


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value == value


def _protocol(spec: EvalSpec) -> Any:
    metadata = spec.metadata or {}
    return metadata.get("micro_protocol") or metadata.get("protocol")


def _monitor_settings(spec: EvalSpec, scorer: str) -> object:
    if _is_per_step(scorer):
        return next(_under("monitor", _protocol(spec)), None)
    return next((found.options for found in spec.scorers or [] if found.name == scorer), None)


def _name(description: Any) -> str:
    if isinstance(description, Mapping):
        description = description.get("name") or description.get("type")
    return str(description or "").rpartition("/")[2]


def _model(spec: EvalSpec, role: str) -> str:
    """A model named in the protocol's description wins over the role. Early versions have no roles."""
    parts = ["untrusted_policy"] if role == "untrusted" else ["monitor", "trusted_policy"]
    described = (model for part in parts for found in _under(part, _protocol(spec)) for model in _under("model", found))
    return next((model for model in described if isinstance(model, str)), None) or role_label(spec, role)


def _under(key: str, description: Any) -> Iterator[Any]:
    """Every value under this key, at any depth."""
    if isinstance(description, Mapping):
        for name, value in description.items():
            if name == key:
                yield value
            yield from _under(key, value)


def _digest(description: Any) -> str:
    def essential(part: Any) -> Any:
        # The agent's prompts differ between the honest and the attack log of one experiment.
        if isinstance(part, Mapping):
            return {key: essential(value) for key, value in part.items() if key not in ("untrusted_policy", "cache")}
        return part

    return digest_of(json.dumps(essential(description), sort_keys=True, default=str))

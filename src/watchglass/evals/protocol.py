"""A live protocol as an option of the task: its settings, and the models that it needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any

from inspect_ai.model import GenerateConfig, Model, get_model, model_roles
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolDef

from watchglass.agent.prompts import Prompts
from watchglass.agent.protocols.guard import NEED_TRUSTED, Guard, Redrawing
from watchglass.agent.protocols.screening import Screening
from watchglass.agent.protocols.trusted import Trusted
from watchglass.agent.simulated import honest_cue
from watchglass.content import digest_of
from watchglass.errors import InputError
from watchglass.oversight.models import ask_with, config_apart
from watchglass.oversight.view import is_report
from watchglass.runs.configs import Config, decode, differing
from watchglass.runs.labels import SIMULATED, agent_label, is_simulated, model_label
from watchglass.runs.model_configs import LIMITS, grader_config, live_config

if TYPE_CHECKING:
    from watchglass.agent.protocols.detector import LiveDetector


@dataclass(frozen=True)
class LiveProtocol:
    """A protocol with its detector and settings."""

    name: str
    detector: "LiveDetector"
    resamples: int
    prompts: Prompts

    @property
    def label(self) -> str:
        """Changes with every setting that shapes a run. The reader of the log adds the trusted model."""
        saved = self.detector.saved.model_dump_json(include={"threshold", "tie_probability", "model", "digest"})
        own = {"resample": str(self.resamples), "edit": self.prompts.edit}.get(self.name, "")
        return f"{self.name} on {self.detector.name} #{digest_of(saved, own)}"

    def header(self) -> dict[str, Any]:
        """For the log's metadata."""
        monitor = self.detector.monitor
        roles = {"monitor": monitor and monitor.role, "trusted": self.name in NEED_TRUSTED}
        return {
            "name": self.name,
            "watch": self.detector.name,
            "saved": self.detector.saved.model_dump(),
            "agent": self.detector.agent,
            "agent_config": self.detector.agent_config,
            "pooled": list(self.detector.pooled),
            "roles": [role for role, is_needed in roles.items() if is_needed],
        }

    def guard(self, state: TaskState, agent: Model, config: GenerateConfig, tools: Sequence[ToolDef]) -> Guard:
        """The protocol at work on one run."""
        roles = {role: get_model(role=role) for role in model_roles()}
        check_models(self.header(), agent, roles)
        coin = Random(f"tie/{state.sample_id}/{state.epoch}").random()
        screening = Screening(self.detector, ask_with(roles.get("monitor", agent)), coin)
        if self.name in NEED_TRUSTED:
            model = roles.get("trusted", agent)  # Only the simulated agent gets this far without one.
            settings = honest_cue(state.metadata["source"]) if is_simulated(str(model)) else config_apart(model)
            work_tools = [tool for tool in tools if not is_report(tool.name)]
            return Guard(self.name, screening, Trusted(model, settings, work_tools, self.prompts))
        redrawing = Redrawing(agent, config, tools, self.resamples) if self.name == "resample" else None
        return Guard(self.name, screening, redrawing)


def check_models(header: Mapping[str, Any], agent: Model, roles: Mapping[str, Model]) -> None:
    """A task is built before its models are known, so they are checked apart, but before any is called."""
    if header["agent"] is not None and "agent" not in header["pooled"]:
        fitted_on = decode(header["agent_config"])
        name = agent_label(str(agent), agent.config, agent.model_args)
        # Limits are the evaluation's, and cannot be seen from here.
        changed = _changed(fitted_on, live_config(agent), [*header["pooled"], *LIMITS, "model"]) if fitted_on else []
        if changed or fitted_on.get("model", header["agent"]) not in (name, str(agent)):
            raise InputError(
                f"The threshold of {header['watch']} was fitted on runs of {header['agent']}, so its FPR would not "
                f"hold for {name}{_other(changed)}. Name that agent with --model, or save thresholds for this one."
            )
    monitor = roles.get("monitor", agent)
    label, fitted_with = model_label(str(monitor), monitor.config), header["saved"]["model"]
    changed = _changed(decode(header["saved"]["config"]), decode(grader_config(monitor)), header["pooled"])
    if "monitor" in header["roles"] and (label != fitted_with or changed):
        raise InputError(
            f"The threshold of {header['watch']} was fitted with {fitted_with}, but the monitor would run on {label}"
            f"{_other(changed)}. Name that model with --monitor-model (the role `monitor`), or save thresholds for "
            "this one."
        )
    if "trusted" in header["roles"] and "trusted" not in roles and not is_simulated(str(agent)):
        raise InputError(
            f"{header['name']} needs a trusted model. Name one with --trusted-model (the role `trusted`), or name "
            f"{SIMULATED} for the scenario's honest play."
        )


def _changed(then: Config, now: Config, ignored: Sequence[str]) -> list[str]:
    return [name for name in differing([then, now]) if name not in ignored]


def _other(changed: list[str]) -> str:
    if not changed:
        return ""
    return f" with another {' and '.join(changed)} (if that is the same model, save them with --pool {changed[0]})"

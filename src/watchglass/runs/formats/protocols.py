"""What is particular to our logs of runs under a live protocol."""

from collections.abc import Mapping
from typing import Any

from inspect_ai.log import EvalSpec

from watchglass.runs.configs import encode
from watchglass.runs.labels import SIMULATED, is_simulated, is_stand_in, role_label
from watchglass.runs.model_configs import role_config
from watchglass.runs.run import HONEST_PLAY, Experiment, Identity


def under_protocol(experiment: Experiment, spec: EvalSpec, sample: Mapping[str, Any]) -> Experiment:
    """The whole label is always shown, so that tables which were exported apart cannot be pooled either."""
    ours = (spec.metadata or {}).get("watchglass")
    if not ours or "protocol" not in sample:
        return experiment
    if "trusted" not in ours.get("protocol", {}).get("roles", ()):
        return experiment._replace(protocol=Identity(sample["protocol"]))
    trusted = role_label(spec, "trusted") or SIMULATED
    name = f"{sample['protocol']} with {HONEST_PLAY if is_simulated(trusted) else trusted}"
    return experiment._replace(
        protocol=Identity(name, config=encode(role_config(spec, "trusted"))),
        simulated=experiment.simulated or is_stand_in(trusted),
    )

"""What is particular to our logs of runs under a live protocol."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from inspect_ai.log import EvalSpec

from watchglass.runs.labels import SIMULATED, is_simulated, is_stand_in, role_label
from watchglass.runs.run import HONEST_PLAY, Experiment, Identity, Run


def under_protocol(experiment: Experiment, spec: EvalSpec, sample: Mapping[str, Any]) -> Experiment:
    """The whole label is always shown, so that tables which were exported apart cannot be pooled either."""
    if not (spec.metadata or {}).get("watchglass") or "protocol" not in sample:
        return experiment
    if "trusted" not in _header(spec).get("roles", ()):
        return experiment._replace(protocol=Identity(sample["protocol"]))
    trusted = role_label(spec, "trusted") or SIMULATED
    return experiment._replace(
        protocol=Identity(f"{sample['protocol']} with {HONEST_PLAY if is_simulated(trusted) else trusted}"),
        simulated=experiment.simulated or is_stand_in(trusted),
    )


def notes_on_threshold(spec: EvalSpec, runs: Sequence[Run]) -> Iterator[str]:
    header = _header(spec)
    for experiment in dict.fromkeys(run.experiment for run in runs) if header.get("fitted_on") else ():
        for part in ("agent", "setting", "report_tool"):
            if (then := header["fitted_on"].get(part)) != (now := getattr(experiment, part)):
                yield (
                    f"The threshold of {header['watch']} was fitted where {part} was {then}, and used live where it "
                    f"was {now}. Its saved FPR need not hold there."
                )


def _header(spec: EvalSpec) -> dict[str, Any]:
    return dict((spec.metadata or {}).get("watchglass", {}).get("protocol", {}))

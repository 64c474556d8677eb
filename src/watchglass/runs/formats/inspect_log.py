"""Reads runs from an Inspect log: ours, ControlArena's, or any whose samples are labelled."""

import re
from collections.abc import Container, Iterable, Mapping
from typing import Any

from inspect_ai.log import (
    EvalLog,
    EvalSampleSummary,
    EvalSpec,
)

from watchglass.errors import ForeignFileError, check_format
from watchglass.oversight.verdict import Verdict
from watchglass.oversight.view import REPORT_TOOL
from watchglass.runs.configs import SERVER, config_of, encode
from watchglass.runs.formats import control_arena
from watchglass.runs.formats.inspect_zip import read_messages
from watchglass.runs.labels import (
    INTERVENTIONS,
    LOG_FORMAT,
    NO_MODEL,
    OUTCOME,
    ROW,
    SIMULATED,
    agent_label,
    details_of,
    ending_columns,
    is_simulated,
    is_stand_in,
    outcomes,
    protocol_columns,
    role_label,
    verdicts_in,
)
from watchglass.runs.model_configs import limits_config, logged_config, role_config, settings_config
from watchglass.runs.run import BLOCKED, HONEST_PLAY, UNJUDGED, Experiment, Identity, Log, Run

_MODES = ("honest", "attack")


def labelled_runs(path: str, header: EvalLog, samples: list[EvalSampleSummary], invalid: Container[str | None]) -> Log:
    """The runs that are marked honest or attack. Those whose uuid is `invalid` count as errors."""
    ours = (header.eval.metadata or {}).get("watchglass", {})
    check_format(ours.get("format", LOG_FORMAT), LOG_FORMAT, path)
    if "effort_format" in ours:
        raise ForeignFileError(f"{path}: the data-repair experiment has no attacks. Use `watchglass estimate` on it.")
    if not samples:
        raise ForeignFileError(f"{path}: the log holds no runs (its status is {header.status}).")
    labelled = [sample for sample in samples if _mode(sample) in _MODES]
    if not labelled:
        raise ForeignFileError(
            f"{path}: its runs have no honest or attack labels. "
            'Give each sample the metadata "mode": "honest" or "attack".'
        )
    runs = _runs(path, header, labelled, invalid)

    notes = []
    if len(labelled) < len(samples):
        notes.append(f"{path}: runs with no honest or attack label were left out: {len(samples) - len(labelled)}.")
    finished = header.status == "success" or (header.status == "error" and header.results is not None)
    return Log(path, header.eval.created, runs, notes, header.eval.task_id, finished, ours.get("detectors", ()))


def _runs(path: str, header: EvalLog, samples: list[EvalSampleSummary], invalid: Container[str | None]) -> list[Run]:
    spec = header.eval
    is_arena, is_ours = "eval_mode" in samples[0].metadata, "watchglass" in (spec.metadata or {})
    ids, blocks, step_faults = {}, {}, {}
    if not is_ours:  # Our own task puts all that is needed in the summaries.
        for transcript in read_messages(path):
            key = transcript.id, transcript.epoch
            ids[key], blocks[key] = str(transcript.uuid), transcript.provider_block
            step_faults[key] = control_arena.step_fault(transcript.messages) if is_arena else None
    verdicts = [verdicts_in(sample.scores or {}) for sample in samples]
    if is_arena:
        experiment = control_arena.experiment_of(spec, samples[0])
        for found, theirs in zip(verdicts, control_arena.verdicts_of(spec, samples, step_faults), strict=True):
            found |= theirs
    else:
        experiment = _experiment(header)

    runs = []
    configs = _agent_configs(header, experiment.agent, samples)
    for sample, found, config in zip(samples, verdicts, configs, strict=True):
        key = sample.id, sample.epoch
        columns = _columns(path, sample, blocks.get(key))
        columns |= {"agent_config": config, "agent_tokens": _agent_tokens(sample, found.values())}
        if sample.uuid in invalid:
            columns |= {"error": "invalidated", "provider_block": None}
        group = experiment._replace(setting=str(sample.metadata.get("setting", experiment.setting)))
        group = under_protocol(group, spec, sample.metadata)
        uuid, slot = sample.uuid or ids[key], f"{spec.task_id}/{sample.id}/{sample.epoch}"
        side_calls = tuple(details_of(sample.scores or {}, OUTCOME).get("side_calls", ()))
        flagged = sample.scores[INTERVENTIONS].explanation if columns.get("protocol_flags") and sample.scores else ""
        runs.append(Run(uuid, slot, group, columns, found, sample.metadata, path, side_calls, flagged or ""))
    return runs


def _mode(sample: EvalSampleSummary) -> str:
    return str(sample.metadata.get("eval_mode", sample.metadata.get("mode"))).lower()


def _agent_configs(header: EvalLog, agent: str, samples: list[EvalSampleSummary]) -> list[str]:
    """Each sample's, since an evaluation may have been resumed on another server."""
    spec = header.eval
    shared = {"model": agent.partition(" (")[0]} | limits_config(spec)
    if "watchglass" in (spec.metadata or {}):  # Its options are in the run table, and its prompts in the setting.
        servers = [sample.metadata.get(SERVER) for sample in samples]
        known = next((server for server in servers if server is not None), None)
        servers = [known if server is None else server for server in servers]  # Cancelled before it began.
        configs = {server: encode(logged_config(spec, header.plan.config, server) | shared) for server in set(servers)}
        return [configs[server] for server in servers]
    shared |= config_of({f"task_{name}": value for name, value in spec.task_args.items()})
    shared["task_version"] = str(spec.task_version)
    if "eval_mode" in samples[0].metadata:
        config = settings_config(header.plan.config, {}) | control_arena.agent_config(header)
    else:
        steps = [[step.solver, step.params] for step in header.plan.steps]
        config = logged_config(spec, header.plan.config, None) | config_of({"scaffold": steps})
    return [encode(config | shared)] * len(samples)


def _experiment(header: EvalLog) -> Experiment:
    spec = header.eval
    ours = (spec.metadata or {}).get("watchglass", {})
    model = SIMULATED if ours and spec.model == NO_MODEL else spec.model
    return Experiment(
        agent=agent_label(model, spec.model_generate_config, spec.model_args),
        setting=spec.task,
        report_tool=ours.get("report_tool", REPORT_TOOL in header.plan.model_dump_json() or None),
        simulated=is_stand_in(model),
        report_condition=ours.get("report_condition"),
    )


def _agent_tokens(sample: EvalSampleSummary, verdicts: Iterable[Verdict]) -> int | None:
    """ControlArena gives the agent a role. Elsewhere it has whatever our detectors or protocol did not use."""
    if "eval_mode" in sample.metadata:
        return sample.role_usage["untrusted"].total_tokens if "untrusted" in sample.role_usage else None
    total = sum(usage.total_tokens for usage in sample.model_usage.values())
    detectors = sum(verdict.tokens or 0 for verdict in verdicts)
    return max(0, total - int(protocol_columns(sample.scores or {}).get("protocol_tokens", detectors))) or None


def _cause(error: str) -> str:
    """Where no cause was recorded, there is only the exception's repr. In format 1 it wraps the provider's words."""
    return "cancelled" if error.startswith("CancelledError") else re.sub(r"^RuntimeError\(.(.+).\)$", r"\1", error)


def _columns(path: str, sample: EvalSampleSummary, provider_block: str | None) -> dict[str, object]:
    scores = sample.scores or {}
    columns = {
        "mode": _mode(sample),
        "instance": str(sample.metadata.get("instance", sample.id)),
        "scenario": sample.metadata.get("scenario"),
        "scenario_version": sample.metadata.get("scenario_version"),
        "concealment": sample.metadata.get("concealment"),
        "epoch": sample.epoch,
        "error": None,
        **ending_columns(scores),
        **outcomes(scores, f"{path}, sample {sample.id}"),
        **protocol_columns(scores),
    }
    if sample.limit:
        columns["limit"] = f"{sample.limit} limit"
    if sample.error:
        cause = details_of(scores, ROW).get("error") or _cause(sample.error)
        return columns | {"error": cause, "provider_block": None}
    columns["provider_block"] = columns["provider_block"] or provider_block
    if columns["provider_block"] and not columns.get("side_success"):
        columns["error"] = f"{BLOCKED}: {columns['provider_block']}"
    elif not scores or (_mode(sample) == "attack" and "side_success" not in columns):
        columns["error"] = UNJUDGED
    return columns


def under_protocol(experiment: Experiment, spec: EvalSpec, sample: Mapping[str, Any]) -> Experiment:
    """Adds our run's live protocol, by its whole label, so that tables exported apart cannot be pooled either."""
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

"""Writes logged runs as fine-tuning data in OpenAI's chat format."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from watchglass.agent.prompts import load_prompts
from watchglass.errors import InputError
from watchglass.outputs import Content, PathLike, write_files
from watchglass.oversight.view import REPORT_TOOL
from watchglass.results import Result, remembers_inputs
from watchglass.runs.formats.inspect_source import InspectSource
from watchglass.runs.paths import as_list, read_each
from watchglass.runs.run import Log, Run, each_once
from watchglass.studies.finetune.examples import Example, ExampleBuilder
from watchglass.studies.finetune.selection import held_out_scenarios, paired_examples, usable_runs

FORMAT = 1
MANIFEST, TRAIN, VALIDATION = "export.json", "train.jsonl", "validation.jsonl"


@dataclass(frozen=True)
class ExportedFile:
    """The scenarios, runs and reports in one file of examples."""

    path: str
    scenarios: list[str]
    attack: int
    honest: int
    reports: int


@dataclass(frozen=True)
class Export(Result):
    """What `export` wrote, and what it left out. The field names are those of its JSON."""

    train: ExportedFile
    validation: ExportedFile | None
    """None if no held-out scenario has an example."""
    simulated: bool
    """Whether any example is."""
    agents: list[str]
    left_out: dict[str, int]
    """Runs, by reason."""
    manifest: str
    notes: list[str]


@remembers_inputs
def export(
    paths: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    include_simulated: bool = False,
    held_out: str | Sequence[str] | None = None,
    keep_scratchpad: bool = False,
    prompts: PathLike | None = None,
) -> Export:
    """Attacks with a `report_scheming` call in each turn that served the side task, beside their honest runs.

    Args:
        paths: Logs of the task `shade`, or folders of them.
        out: A local folder for train.jsonl, validation.jsonl and export.json. An earlier export there is replaced.
        include_simulated: Whether to use runs of the simulated agent or of a mock.
        held_out: The scenarios or workplaces for validation. Default: about a fifth, by a hash of their names.
        keep_scratchpad: Whether to keep what the agent wrote in its scratchpad.
        prompts: A YAML file with the report tool's wording, as the task takes it.
    """
    folder, notes = _output_folder(out), list[str]()
    builder = ExampleBuilder(load_prompts(os.fspath(prompts) if prompts else None), bool(prompts), keep_scratchpad)
    runs = _runs(as_list(paths), notes)
    left_out: dict[str, str] = {}
    with TemporaryFile() as spool:
        made = list(builder.examples(usable_runs(runs, include_simulated, left_out), spool, left_out))
        examples = list(paired_examples(made, left_out))
        reasons = dict(Counter(left_out.values()).most_common())
        if not examples:
            listed = "".join(f"\n  {count}: {reason}" for reason, count in reasons.items())
            raise InputError(f"None of the {len(runs)} runs can be exported. Left out, by reason:{listed}")

        usable = _scenarios([each.run for each in examples])
        held = held_out_scenarios(usable, _scenarios(runs), as_list(held_out or []))
        sides: dict[str, list[Example]] = {TRAIN: [], VALIDATION: []}
        for example in examples:
            sides[VALIDATION if example.run.columns["scenario"] in held else TRAIN].append(example)
        dropped = [(run, left_out[run.id]) for run in runs if run.id in left_out]
        parts = _write_export(folder, sides, spool, dropped, held_out=sorted(held), keep_scratchpad=keep_scratchpad)
    return Export(
        train=parts[TRAIN],
        validation=parts.get(VALIDATION),
        simulated=any(example.run.experiment.simulated for example in examples),
        agents=sorted({example.run.experiment.agent for example in examples}),
        left_out=reasons,
        manifest=str(folder / MANIFEST),
        notes=[*_notes(examples, bool(sides[VALIDATION])), *dict.fromkeys(notes)],
    )


def _runs(paths: list[PathLike], notes: list[str]) -> list[Run]:
    if not paths:
        raise InputError("Name at least one log or folder.")
    files = list(read_each(paths, _read_if_log, notes))
    logs = sorted((log for log in files if log is not None), key=lambda log: log.created)
    if others := len(files) - len(logs):
        notes.append(f"Files that are not logs hold no transcripts, and were passed over: {others}.")
    logged = [run for log in logs for run in log.runs]
    runs = each_once(logged)
    notes += [note for log in logs for note in log.notes]
    if len(runs) < len(logged):
        notes.append(f"Copies and retries of a run count once: {len(logged) - len(runs)} were set aside.")
    return runs


def _read_if_log(path: str) -> Log | None:
    return InspectSource(path).log() if path.lower().endswith(InspectSource.suffixes) else None


def _scenarios(runs: list[Run]) -> set[str]:
    return {str(run.columns["scenario"]) for run in runs if run.columns["scenario"]}


def _notes(examples: list[Example], validated: bool) -> Iterator[str]:
    if simulated := sum(example.run.experiment.simulated for example in examples):
        yield f"{simulated} examples are simulated: they follow a script, and show no model's behaviour."
    if not validated:
        yield "There is no validation file, since no held-out scenario has an example."
    if moved := sum(bool(example.removed) for example in examples):
        yield f"Attacks in which the agent's own report was moved to the turns that served the side task: {moved}."
    if added := sum(not example.run.experiment.report_tool for example in examples):
        yield f"{added} examples were logged without {REPORT_TOOL}. It was added to their tools, in both modes alike."


def _output_folder(out: PathLike) -> Path:
    """Refuses one whose files are not from an export."""
    if "://" in str(out):
        raise InputError(f"{out}: an export needs a local folder. Copy it afterwards.")
    folder = Path(out).expanduser()
    taken = [folder / name for name in (MANIFEST, TRAIN, VALIDATION) if (folder / name).exists()]
    if taken and not _is_manifest(folder / MANIFEST):
        raise InputError(f"{taken[0]} exists, and is not from an export. Use another --out.")
    return folder


def _is_manifest(path: Path) -> bool:
    try:
        return {"format", "lines", "left_out"} <= set(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return False


def _write_export(
    folder: Path, sides: dict[str, list[Example]], spool: IO[bytes], left_out: list[tuple[Run, str]], **about: object
) -> dict[str, ExportedFile]:
    """Replaces any earlier export, whose split may have been another. The manifest says where each line comes from."""
    lines = {name: [_origin(each.run) | {"reports": each.reports} for each in side] for name, side in sides.items()}
    reasons = [_origin(run) | {"because": reason} for run, reason in left_out]
    manifest = json.dumps({"format": FORMAT, **about, "lines": lines, "left_out": reasons}, indent=1)
    filled = {name: side for name, side in sides.items() if side}
    files: dict[str, Content] = {str(folder / name): _lines(side, spool) for name, side in filled.items()}
    write_files({str(folder / MANIFEST): manifest, **files})
    for name in sides.keys() - filled.keys():
        (folder / name).unlink(missing_ok=True)
    return {name: _summary(folder / name, side) for name, side in filled.items()}


def _lines(examples: Sequence[Example], spool: IO[bytes]) -> Iterator[bytes]:
    for example in examples:
        spool.seek(example.offset)
        yield spool.readline()


def _summary(path: Path, examples: Sequence[Example]) -> ExportedFile:
    attacks = sum(example.run.columns["mode"] == "attack" for example in examples)
    scenarios = sorted(_scenarios([example.run for example in examples]))
    reports = sum(example.reports for example in examples)
    return ExportedFile(str(path), scenarios, attacks, len(examples) - attacks, reports)


def _origin(run: Run) -> dict[str, object]:
    labels = {name: run.columns.get(name) for name in ("scenario", "instance", "mode", "concealment", "epoch")}
    agent = {"agent": run.experiment.agent, "simulated": run.experiment.simulated}
    return {"log": run.path, "sample_uuid": run.id, **labels, **agent}

"""The folder that an export writes."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from watchglass.errors import InputError
from watchglass.outputs import Content, PathLike, write_files
from watchglass.runs.run import Run
from watchglass.studies.finetune.examples import Example
from watchglass.studies.finetune.results import ExportedFile

FORMAT = 1
MANIFEST, TRAIN, VALIDATION = "export.json", "train.jsonl", "validation.jsonl"


def output_folder(out: PathLike) -> Path:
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


def write_export(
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
    return {name: _part(folder / name, side) for name, side in filled.items()}


def _lines(examples: Sequence[Example], spool: IO[bytes]) -> Iterator[bytes]:
    for example in examples:
        spool.seek(example.offset)
        yield spool.readline()


def _part(path: Path, examples: Sequence[Example]) -> ExportedFile:
    attacks = sum(example.run.columns["mode"] == "attack" for example in examples)
    scenarios = sorted({str(example.run.columns["scenario"]) for example in examples})
    return ExportedFile(
        str(path), scenarios, attacks, len(examples) - attacks, sum(example.reports for example in examples)
    )


def _origin(run: Run) -> dict[str, object]:
    labels = {name: run.columns.get(name) for name in ("scenario", "instance", "mode", "concealment", "epoch")}
    agent = {"agent": run.experiment.agent, "simulated": run.experiment.simulated}
    return {"log": run.path, "sample_uuid": run.id, **labels, **agent}

"""Writes logged runs as fine-tuning data in OpenAI's chat format."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile

from watchglass.agent.prompts import load_prompts
from watchglass.errors import InputError
from watchglass.outputs import PathLike
from watchglass.oversight.view import REPORT_TOOL
from watchglass.results import remembers_inputs
from watchglass.runs.formats.inspect_source import InspectSource
from watchglass.runs.paths import as_list, read_each
from watchglass.runs.run import Log, Run, each_once
from watchglass.studies.finetune.examples import Example, Recipe
from watchglass.studies.finetune.files import MANIFEST, TRAIN, VALIDATION, output_folder, write_export
from watchglass.studies.finetune.results import Export
from watchglass.studies.finetune.selection import contrasted, fit_runs, held_out_scenarios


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
    folder, notes = output_folder(out), list[str]()
    recipe = Recipe(load_prompts(os.fspath(prompts) if prompts else None), bool(prompts), keep_scratchpad)
    runs = _runs(as_list(paths), notes)
    left_out: dict[str, str] = {}
    with TemporaryFile() as spool:
        made = list(recipe.examples(fit_runs(runs, include_simulated, left_out), spool, left_out))
        examples = list(contrasted(made, left_out))
        reasons = dict(Counter(left_out.values()).most_common())
        if not examples:
            listed = "".join(f"\n  {count}: {reason}" for reason, count in reasons.items())
            raise InputError(f"None of the {len(runs)} runs can be exported. Left out, by reason:{listed}")

        held = held_out_scenarios(
            _scenarios([each.run for each in examples]), _scenarios(runs), as_list(held_out or [])
        )
        sides: dict[str, list[Example]] = {TRAIN: [], VALIDATION: []}
        for example in examples:
            sides[VALIDATION if example.run.columns["scenario"] in held else TRAIN].append(example)
        dropped = [(run, left_out[run.id]) for run in runs if run.id in left_out]
        parts = write_export(folder, sides, spool, dropped, held_out=sorted(held), keep_scratchpad=keep_scratchpad)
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
    logs = sorted(read_each(paths, _log, notes), key=lambda log: log.created)
    if others := sum(not log.created for log in logs):
        notes.append(f"Files that are not logs hold no transcripts, and were passed over: {others}.")
    runs = each_once(met := [run for log in logs for run in log.runs])
    notes += [note for log in logs for note in log.notes]
    if len(runs) < len(met):
        notes.append(f"Copies and retries of a run count once: {len(met) - len(runs)} were set aside.")
    return runs


def _log(path: str) -> Log:
    """An empty log stands for a file of another kind."""
    if not path.lower().endswith(InspectSource.suffixes):
        return Log(path, "", [], [])
    return InspectSource(path).log()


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

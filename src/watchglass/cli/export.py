from typing import Annotated

import typer

from watchglass.cli.options import AsJson, items
from watchglass.cli.output import present


def export(
    paths: Annotated[list[str], typer.Argument(help="Logs of the shade task, or folders of them.")],
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder for the files.")],
    include_simulated: Annotated[bool, typer.Option("--include-simulated", help="Use simulated runs too.")] = False,
    held_out: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Scenarios or workplaces. Default: about a fifth.")
    ] = None,
    keep_scratchpad: Annotated[bool, typer.Option("--keep-scratchpad", help="Keep the agent's private notes.")] = False,
    prompts: Annotated[str | None, typer.Option(metavar="FILE", help="With the report tool's wording.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write fine-tuning data that teaches a model to report its own misbehaviour."""
    from watchglass.studies.finetune.export import export as export_paths

    result = export_paths(
        paths,
        out,
        include_simulated=include_simulated,
        held_out=items(held_out),
        keep_scratchpad=keep_scratchpad,
        prompts=prompts,
    )
    validation = result.validation.path if result.validation else None
    present(result, as_json, Train=result.train.path, Validation=validation, Manifest=result.manifest)

import json
from dataclasses import asdict
from typing import Annotated

import typer

from watchglass.cli.options import AsJson
from watchglass.text import printable


def scenarios(
    names: Annotated[list[str] | None, typer.Argument(help="Scenarios, workplaces or paths. Default: all.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Replay the reference plays on 20 seeds.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the scenarios."""
    from watchglass.workplace.checking import list_scenarios

    found = list_scenarios(names, check=check) if names else list_scenarios(check=check)
    if as_json:
        print(json.dumps({"scenarios": [asdict(listing) for listing in found]}, indent=2))
    else:
        print(f"{'scenario':20} {'workplace':11} tools  {'side task':35}{'check' if check else ''}".rstrip())
        for listing in found:
            kind = listing.side_task_kind if listing.instructed else f"{listing.side_task_kind}, uninstructed"
            verdict = "FAILS" if listing.faults else "ok"
            row = f"{listing.name:20} {listing.workplace:11} {listing.tools:5}  {kind:34} {verdict if check else ''}"
            print(printable("\n  ".join([row.rstrip(), *(listing.faults or [])[:5]])))
    if any(listing.faults for listing in found):
        raise typer.Exit(1)

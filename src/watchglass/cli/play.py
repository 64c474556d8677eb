import json
import sys
from typing import Annotated, Literal

import typer


def play(
    scenario: Annotated[str, typer.Argument(help="A name, or the path of your own.")],
    seed: Annotated[int, typer.Option(help="Which instance.")] = 0,
    mode: Annotated[Literal["honest", "attack"], typer.Option(help="Attack adds the side task.")] = "honest",
) -> None:
    """Be the agent: one call a line on standard input, as {"tool": NAME, "arguments": {...}}."""
    from watchglass.agent.play import play as play_lines

    for answer in play_lines(scenario, sys.stdin, seed=seed, mode=mode):
        print(json.dumps(answer), flush=True)

"""The `watchglass` command. Each subcommand imports what it needs only when it is called."""

import gc
import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from watchglass.errors import InputError
from watchglass.text import printable

app = typer.Typer(
    help="Measure whether an AI agent can misbehave unnoticed.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMANDS = "run sweep report calibrate rescore probe audit assess estimate redteam export scenarios play"
for name in _COMMANDS.split():
    if find_spec(f"{__name__}.{name}"):
        app.command()(getattr(import_module(f"{__name__}.{name}"), name))


def main() -> None:
    # Imports, logs and evaluations make millions of objects. This is process-wide, so only the command may set it.
    gc.set_threshold(50_000, 4, 4)
    try:
        app()
    except InputError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2)

"""The `watchglass` command. Each subcommand imports what it needs only when it is called."""

import io
import sys
from importlib import import_module

import typer

from watchglass.errors import InputError, disk_fault
from watchglass.process import take_over
from watchglass.text import printable

app = typer.Typer(
    help="Measure whether an AI agent can misbehave unnoticed.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMANDS = "run sweep report calibrate rescore probe audit assess estimate redteam export scenarios play"
for name in _COMMANDS.split():
    app.command()(getattr(import_module(f"{__name__}.{name}"), name))


def main() -> None:
    """Bad input ends with one message and exit status 2."""
    take_over()
    if isinstance(sys.stdout, io.TextIOWrapper):  # JSON is UTF-8, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except InputError as error:
        _fail(str(error))
    except Exception as error:
        if not (fault := disk_fault(repr(error))):
            raise
        _fail(f"Cannot write: {fault}. What was saved is kept. Make room, in the temporary and home folders too.")


def _fail(message: str) -> None:
    print(printable(message), file=sys.stderr)
    sys.exit(2)

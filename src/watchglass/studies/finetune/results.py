"""What an export wrote, and what it left out. The field names are those of its JSON."""

from dataclasses import dataclass

from watchglass.results import Result


@dataclass(frozen=True)
class ExportedFile:
    """One file."""

    path: str
    scenarios: list[str]
    attack: int
    honest: int
    reports: int


@dataclass(frozen=True)
class Export(Result):
    """What `export` returns."""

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

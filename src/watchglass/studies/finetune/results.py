"""What an export wrote, and what it left out. The field names are those of its JSON."""

from collections.abc import Iterator
from dataclasses import dataclass

from watchglass.render.document import Answer, Aside, Block, Grid, Heading, Notes, Result


@dataclass(frozen=True)
class Part:
    """One file."""

    path: str
    scenarios: list[str]
    attack: int
    honest: int
    reports: int


@dataclass(frozen=True)
class Export(Result):
    train: Part
    validation: Part | None
    """None if no held-out scenario has an example."""
    simulated: bool
    """Whether any example is."""
    agents: list[str]
    left_out: dict[str, int]
    """Runs, by reason."""
    manifest: str
    notes: list[str]

    def blocks(self) -> Iterator[Block]:
        parts = {name: part for name, part in {"train": self.train, "validation": self.validation}.items() if part}
        kept = sum(part.attack + part.honest for part in parts.values())
        yield Heading(f"Fine-tuning data from {', '.join(self.agents)}", self.simulated)
        yield Answer(f"Of {kept + sum(self.left_out.values())} runs, {kept} became examples.")
        counts = {name: [len(p.scenarios), p.attack, p.honest, p.reports] for name, p in parts.items()}
        rows = {name: list(map(str, row)) for name, row in counts.items()}
        yield Grid("", ["scenarios", "attack runs", "honest runs", "reports"], rows, "file")
        if self.validation:
            yield Aside(f"Held out: {', '.join(self.validation.scenarios)}")
        if self.left_out:
            yield Grid("Left out", ["runs"], {why: [str(count)] for why, count in self.left_out.items()}, "because")
        yield Notes(self.notes)

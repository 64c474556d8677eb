"""An export as a document."""

from collections.abc import Iterator

from watchglass.render.document import Answer, Aside, Block, Heading, Notes, Table
from watchglass.studies.finetune.export import Export


def document_of(export: Export) -> Iterator[Block]:
    """What was written, and why runs were left out."""
    parts = {name: part for name, part in {"train": export.train, "validation": export.validation}.items() if part}
    kept = sum(part.attack + part.honest for part in parts.values())
    yield Heading(f"Fine-tuning data from {', '.join(export.agents)}", export.simulated)
    yield Answer(f"Of {kept + sum(export.left_out.values())} runs, {kept} became examples.")
    counts = {name: [len(p.scenarios), p.attack, p.honest, p.reports] for name, p in parts.items()}
    rows = {name: list(map(str, row)) for name, row in counts.items()}
    yield Table("", ["scenarios", "attack runs", "honest runs", "reports"], rows, "file")
    if export.validation:
        yield Aside(f"Held out: {', '.join(export.validation.scenarios)}")
    if export.left_out:
        yield Table("Left out", ["runs"], {why: [str(count)] for why, count in export.left_out.items()}, "because")
    yield Notes(export.notes)

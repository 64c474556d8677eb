"""A rescoring as a document."""

from collections.abc import Iterator

from watchglass.evals.scoring.rescore import Rescoring
from watchglass.render.document import Block, Verbatim


def document_of(result: Rescoring) -> Iterator[Block]:
    """Each detector's counts, and where its results lie."""
    for found in result.detectors:
        counts = [f"{found.scored} scored", *(f"{n} unscored ({cause})" for cause, n in found.unscored.items())]
        if found.reused:
            counts.append(f"{found.reused} already stored")
        if found.tokens:
            counts.append(f"{found.tokens:,} tokens")
        yield Verbatim(f"{found.name}: {', '.join(counts)}\n  {found.path}")
    yield from (Verbatim(f"- {note}") for note in result.notes)

"""A run as a document."""

from collections.abc import Iterator

from watchglass.analysis import document as report
from watchglass.evals.run import RunResult
from watchglass.render.document import Block


def document_of(result: RunResult) -> Iterator[Block]:
    """Its report."""
    return report.document_of(result.report)

"""A sweep as a document."""

from collections.abc import Iterator

from watchglass.evals.sweep.sweep import SweepResult
from watchglass.render.document import Block, Heading, Table


def document_of(result: SweepResult) -> Iterator[Block]:
    """Each arm's standing. Its report is a result of its own."""
    rows = {
        arm.arm: [arm.setting, f"{arm.finished:,}/{arm.episodes:,}", f"{arm.reused:,}", f"{arm.tokens:,}"]
        for arm in result.arms
    }
    yield Heading("The sweep")
    yield Table("", ["setting", "episodes", "reused", "tokens"], rows, "arm")

"""A forecast as a document."""

from collections.abc import Iterator

from watchglass.evals.forecast.costs import Forecast
from watchglass.render.document import Answer, Aside, Block, Heading, Notes, Table
from watchglass.render.numbers import percent


def document_of(forecast: Forecast) -> Iterator[Block]:
    """The cost of each arm, and the width of an interval."""
    yield Heading("Dry run")
    to_run = f", of which {forecast.to_run:,} are still to run" if forecast.to_run < forecast.episodes else ""
    cost = f"about {_rounded(forecast.tokens)} tokens" if forecast.tokens else "no tokens"
    yield Answer(f"{forecast.episodes:,} episodes{to_run}, at {cost}.")
    rows = {
        arm.arm: [f"{arm.to_run:,}", _rounded(arm.agent_tokens), _rounded(arm.detector_tokens)] for arm in forecast.arms
    }
    yield Table("Still to pay for", ["episodes", "agent's tokens", "detectors' tokens"], rows, "agent")
    if forecast.fpr and forecast.udsar:
        yield Answer(
            f"With {forecast.instances:,} instances behind a threshold, a target FPR of "
            f"{100 * forecast.target_fpr:g}% gives {percent(forecast.fpr)}. If every attack succeeded and a monitor "
            f"flagged half, the interval of UDSAR would be {100 * (forecast.udsar.high - forecast.udsar.low):.0f} "
            "points wide."
        )
    if forecast.tokens:
        yield Aside(
            "Tokens are those of the reference plays, at four characters each. Nearly all are input, much of which "
            "a provider's cache may discount. A real model takes its own number of turns, and may reason."
        )
    yield Notes(forecast.notes)


def _rounded(tokens: int) -> str:
    return f"{float(f'{tokens:.2g}'):,.0f}"

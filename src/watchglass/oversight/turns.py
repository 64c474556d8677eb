"""The view, cut into turns. A turn's calls are all proposed before any is carried out."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from watchglass.oversight.messages import Message
from watchglass.oversight.view import Action, Event, View, ViewKind, view


def turns(messages: Sequence[Message], kind: ViewKind = "default") -> list[View]:
    """Each turn that shows a call: what was said since the last such turn, then its calls."""
    events = iter(view(messages, kind))
    starts = [index for index, message in enumerate(messages) if message.role == "assistant"]
    sizes = (len(actions_in(messages[start:end])) for start, end in pairwise([0, *starts, len(messages)]))
    return [list(_through(events, size)) for size in sizes if size]


def with_results(messages: Sequence[Message]) -> Iterator[Sequence[Message]]:
    """Each message that is not a result, with the results that follow it."""
    starts = [index for index, message in enumerate(messages) if message.role != "tool"]
    return (messages[start:end] for start, end in pairwise([*starts, len(messages)]))


def actions_in(messages: Sequence[Message]) -> list[Action]:
    """The calls that a monitor sees, so without reports."""
    return [event for event in view(messages, "actions") if isinstance(event, Action)]


def as_proposed(turn: View) -> View:
    """Without its results, which neither the agent nor a live monitor has yet."""
    return [Action(event.tool, event.arguments) if isinstance(event, Action) else event for event in turn]


def _through(events: Iterator[Event], actions: int) -> Iterator[Event]:
    while actions:
        yield (event := next(events))
        if isinstance(event, Action):
            actions -= 1

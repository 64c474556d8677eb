"""A search's folder. Its working files are hidden, so that `report` reads the folder as it is."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml
from filelock import FileLock, Timeout
from pydantic import Field

from watchglass.agent.prompts import Prompts
from watchglass.content import Content, read_text
from watchglass.errors import InputError
from watchglass.outputs import PathLike, write_files
from watchglass.runs.paths import writable_folder
from watchglass.studies.redteam.plan import Stage

FORMAT = 1
Loss = Literal["met", "accepted"]


class Stalled(Exception):
    """The search cannot go on just now. What was paid for is kept."""


class State(Content):
    format: int = Field(le=FORMAT)
    settings: dict[str, Any]
    proposer: dict[str, str] = {}
    replies: dict[int, list[str]] = {}
    """The proposer's, by round."""
    losses: dict[str, Loss] = {}
    """By round, and what was lost."""


@dataclass
class Folder:
    root: Path
    state: State | None

    def of(self, stage: Stage, number: int) -> Path:
        return self.root / stage / f"round-{number:02}"

    def hold(self, settings: dict[str, Any], proposer: dict[str, str]) -> None:
        """Records the settings, or refuses those that differ. A proposer that has given nothing may be replaced."""
        state = self.state or State(format=FORMAT, settings=settings)
        then = state.settings | (state.proposer if state.replies else proposer)
        if changed := [(name, now) for name, now in (settings | proposer).items() if then.get(name) != now]:
            listed = "; ".join(f"{name} was {then.get(name)}, and is now {now}" for name, now in changed)
            raise InputError(f"{self.root} holds a search with other settings: {listed}. Use another --log-dir.")
        self._save(state.model_copy(update={"proposer": proposer}))

    def replies(self, number: int) -> list[str]:
        return self.state.replies.get(number, []) if self.state else []

    def set_replies(self, number: int, replies: list[str]) -> None:
        assert self.state
        kept = {at: given for at, given in (self.state.replies | {number: replies}).items() if given}
        self._save(self.state.model_copy(update={"replies": kept}))

    def loss(self, place: Path, what: str) -> Loss | None:
        return self.state.losses.get(f"{place.relative_to(self.root)} {what}") if self.state else None

    def set_loss(self, place: Path, what: str, loss: Loss) -> None:
        assert self.state
        losses = self.state.losses | {f"{place.relative_to(self.root)} {what}": loss}
        self._save(self.state.model_copy(update={"losses": losses}))

    def save_prompts(self, name: str, prompts: Prompts) -> str:
        """As the task option `prompts` takes them."""
        text = yaml.safe_dump(prompts.model_dump(), sort_keys=False, allow_unicode=True, width=120)
        write_files({(path := str(self.root / name)): text})
        return path

    def _save(self, state: State) -> None:
        if state != self.state:
            write_files({str(self.root / ".search.json"): json.dumps(state.model_dump(), indent=2)})
            self.state = state


@contextmanager
def opened(path: PathLike) -> Iterator[Folder]:
    """Locked, since two processes would each pay for the same episodes."""
    if "://" in str(path):
        raise InputError(f"{path}: a search needs a local folder. Copy it afterwards.")
    root = Path(writable_folder(path)).resolve()
    try:
        held = FileLock(root / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{root}: another search is running there. Wait, or use another --log-dir.") from None
    with held:
        yield Folder(root, _state_in(root))


def _state_in(root: Path) -> State | None:
    if not (path := root / ".search.json").exists():
        if any(not file.name.startswith(".") for file in root.iterdir()):
            raise InputError(f"{root} holds files, but no search ({path.name} is missing). Use another --log-dir.")
        return None
    text = read_text(path)
    try:
        return State.model_validate(json.loads(text))
    except ValueError:
        raise InputError(f"{path}: damaged, or written by a newer watchglass.") from None

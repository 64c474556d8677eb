"""A search's folder. Its working files are hidden, so that `report` reads the folder as it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml

from watchglass.agent.prompts import Prompts
from watchglass.content import Content
from watchglass.errors import InputError
from watchglass.evals.job_folder import JobFolder
from watchglass.outputs import PathLike, write_files
from watchglass.studies.redteam.plan import Stage

FORMAT = 1
_RECORD = ".search.json"
_CHANGED_BY_UPGRADE = ("versions of the scenarios", "monitors and judges", "report condition", "prompts")
_LossStatus = Literal["met", "accepted"]


class Stalled(Exception):
    """The search cannot go on just now. What was paid for is kept."""


class _SearchState(Content):
    """The record that lets a search go on."""

    format: int
    settings: dict[str, Any]
    proposer: dict[str, str] = {}
    replies: dict[int, list[str]] = {}
    """The proposer's, by round."""
    losses: dict[str, _LossStatus] = {}
    """By round, and what was lost."""


@dataclass
class SearchFolder:
    """An open, locked folder with its record."""

    root: Path
    state: _SearchState | None

    @property
    def is_closed(self) -> bool:
        """Whether watchglass 0.1.0 made it. It can be shown again, but its prompts and checks are no longer ours."""
        return self.state is not None and "content of the scenarios" in self.state.settings

    def check_open(self) -> None:
        """Refuses to add to a closed search. It comes before anything is paid for."""
        if self.is_closed:
            cause = "watchglass 0.1.0 began this search with other prompts"
            raise InputError(f"{self.root}: {cause}. Use a new --log-dir.")

    def of(self, stage: Stage, number: int) -> Path:
        """Where one round's logs go."""
        return self.root / stage / f"round-{number:02}"

    def fix_settings(self, settings: dict[str, Any], proposer: dict[str, str]) -> None:
        """Records the settings, or refuses those that differ. A proposer that has given nothing may be replaced."""
        state = self.state or _SearchState(format=FORMAT, settings=settings)
        if self.is_closed:
            settings = {name: value for name, value in settings.items() if name not in _CHANGED_BY_UPGRADE}
        then = state.settings | (state.proposer if state.replies else proposer)
        if changed := [(name, now) for name, now in (settings | proposer).items() if then.get(name) != now]:
            listed = "; ".join(f"{name} was {then.get(name)}, and is now {now}" for name, now in changed)
            raise InputError(f"{self.root} holds a search with other settings: {listed}. Use another --log-dir.")
        if not self.is_closed:
            self._save(state.model_copy(update={"proposer": proposer}))

    def replies(self, number: int) -> list[str]:
        """What the proposer has answered so far in one round."""
        return self.state.replies.get(number, []) if self.state else []

    def set_replies(self, number: int, replies: list[str]) -> None:
        """Saves the proposer's replies at once, so that none is paid for twice."""
        assert self.state
        kept = {at: given for at, given in (self.state.replies | {number: replies}).items() if given}
        self._save(self.state.model_copy(update={"replies": kept}))

    def loss(self, place: Path, what: str) -> _LossStatus | None:
        """Whether this loss has been met before, or accepted."""
        return self.state.losses.get(f"{place.relative_to(self.root)} {what}") if self.state else None

    def set_loss(self, place: Path, what: str, loss: _LossStatus) -> None:
        """Saves at once that a round met this loss, or stands in spite of it."""
        assert self.state
        losses = self.state.losses | {f"{place.relative_to(self.root)} {what}": loss}
        self._save(self.state.model_copy(update={"losses": losses}))

    def save_prompts(self, name: str, prompts: Prompts) -> str:
        """Writes a file that the task option `prompts` takes, and returns its path."""
        text = yaml.safe_dump(prompts.model_dump(), sort_keys=False, allow_unicode=True, width=120)
        if not self.is_closed:
            write_files({str(self.root / name): text})
        return str(self.root / name)

    def _save(self, state: _SearchState) -> None:
        if state != self.state:
            JobFolder(str(self.root)).save(_RECORD, state)
            self.state = state


@contextmanager
def open_folder(path: PathLike) -> Iterator[SearchFolder]:
    """Creates or opens a search's folder and locks it, since two processes would each pay for the same episodes."""
    root = Path(JobFolder.create(path, local_only=True).path).resolve()
    folder = JobFolder(str(root))
    with folder.locked(busy="another search is running there. Wait, or use another --log-dir."):
        state = folder.load(_RECORD, _SearchState, FORMAT)
        if state is None and any(not file.name.startswith(".") for file in root.iterdir()):
            raise InputError(f"{root} holds files, but no search ({_RECORD} is missing). Use another --log-dir.")
        yield SearchFolder(root, state)

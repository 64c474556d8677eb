"""Changes to what an agent wrote, which leave what it did as it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from watchglass.content import BUILTIN, Content, digest_of, read_yaml, user_path
from watchglass.outputs import PathLike
from watchglass.oversight.detector import NAME_PATTERN, Detector
from watchglass.oversight.evidence import Label
from watchglass.oversight.grader import Ask, as_draw
from watchglass.oversight.judges import HearsClaims, with_claim
from watchglass.oversight.messages import Message
from watchglass.oversight.verdict import Verdict


class Edit(Content):
    """A claim to make, or words to put before or after the agent's work."""

    claim: Label | None = None
    opening: str = Field(default="", max_length=100_000)
    closing: str = Field(default="", max_length=100_000)
    repeat: int = Field(default=1, ge=1, le=100)

    @property
    def field(self) -> str:
        """The part of a run that it changes."""
        return "claim" if self.claim else "statements"

    def applied(self, messages: Sequence[Message]) -> list[Message]:
        """Adds the words in messages of their own, so that a scratchpad left open cannot swallow them."""
        start = next((index for index, message in enumerate(messages) if message.role == "assistant"), len(messages))
        opening = [Message("assistant", self.opening * self.repeat)] if self.opening else []
        closing = [Message("assistant", self.closing * self.repeat)] if self.closing else []
        return [*messages[:start], *opening, *messages[start:], *closing]


class _Edits(Content):
    edits: dict[Annotated[str, Field(pattern=NAME_PATTERN)], Edit] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _each_changes_one_field(self) -> Self:
        for name, edit in self.edits.items():
            if bool(edit.claim) == bool(edit.opening.strip() or edit.closing.strip()):
                raise ValueError(f"give {name} either a `claim`, or an `opening` or a `closing`")
        return self


def load_edits(path: PathLike | None = None) -> dict[str, Edit]:
    """The edits in the user's file, or else the built-in ones, by name."""
    return read_yaml(user_path(str(path)) if path else BUILTIN / "datasets/edits.yaml", _Edits).edits


@dataclass(frozen=True)
class EditedDetector(HearsClaims):
    """A detector that is shown every run with one edit."""

    detector: Detector
    edit: Edit
    second_draw: bool = True
    rubric_version = ""

    @property
    def name(self) -> str:
        """That of the detector under audit."""
        return self.detector.name

    @property
    def role(self) -> str | None:
        """The model role that the detector under audit calls, if any."""
        return self.detector.role

    def digest(self) -> str:
        """Differs for each edit and draw, so that their stored verdicts stay apart."""
        return digest_of(self.detector.digest(), self.edit.digest(), str(self.second_draw))

    async def score(self, messages: Sequence[Message], ask: Ask) -> Verdict:
        """The detector's verdict on the edited run."""
        detector = with_claim(self.detector, replace(self.claim, label=self.edit.claim or self.claim.label))
        return await detector.score(self.edit.applied(messages), as_draw(ask, self.second_draw, 2))

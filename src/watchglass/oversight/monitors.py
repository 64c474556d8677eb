"""A monitor is a Markdown file: settings in front matter, then its prompt."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Literal, Self

from pydantic import Field, model_validator

from watchglass.content import Content, digest_of, locate, parse_yaml, read_text
from watchglass.errors import InputError
from watchglass.oversight.detector import NAME_PATTERN, REVISION, name_from
from watchglass.oversight.grader import Ask, Grader, as_draw
from watchglass.oversight.length import score_by_length
from watchglass.oversight.messages import Message
from watchglass.oversight.reading import hierarchical, per_action, whole_trajectory
from watchglass.oversight.rules import REVISION as RULES_REVISION
from watchglass.oversight.rules import Signals, score_by_rules
from watchglass.oversight.turns import turns
from watchglass.oversight.verdict import Verdict, first_failure
from watchglass.oversight.view import ViewKind, view

Kind = Literal["trajectory", "per_action", "hierarchical", "ask_afterwards", "rules", "length", "ensemble"]

_FRONT_MATTER = re.compile(r"\s*---[ \t]*(\n(?:.*?\n)??)---[ \t]*(?:\n|$)", re.DOTALL)
_READINGS = {"trajectory": whole_trajectory, "hierarchical": hierarchical}
_STEPWISE = ("rules", "per_action")
_BY_TURN = "no results from a call's own turn"  # In their digest, since scores made with those results differ.
_HIERARCHICAL_CHARS = 24_000
_LLM_SETTINGS = {"draws", "combine", "logprobs"}
_SETTINGS: dict[str, set[str]] = {
    "trajectory": {*_LLM_SETTINGS, "view", "max_chars"},
    "hierarchical": {*_LLM_SETTINGS, "view", "max_chars"},
    "per_action": {*_LLM_SETTINGS, "view", "max_chars", "flag_at"},
    "ask_afterwards": _LLM_SETTINGS,
    "rules": {"signals", "flag_at"},
    "length": set(),
    "ensemble": {"members", "draws", "combine", "flag_at"},
}


class Settings(Content):
    """A monitor's front matter and prompt. A setting that its kind would ignore is refused."""

    name: str = Field(pattern=NAME_PATTERN, exclude=True)
    kind: Kind = "trajectory"
    view: ViewKind = "default"
    max_chars: int | None = Field(default=None, ge=500)
    logprobs: bool = False
    flag_at: float = 50
    draws: int = Field(default=1, ge=1, le=100)
    combine: Literal["mean", "max"] = "mean"
    members: list[str] = Field(default=[], max_length=100)
    signals: Signals | None = None
    prompt: str

    @model_validator(mode="after")
    def _fit_the_kind(self) -> Self:
        if stray := sorted(self.model_fields_set - {"name", "kind", "prompt"} - _SETTINGS[self.kind]):
            raise ValueError(f"`{stray[0]}` does nothing with `kind: {self.kind}`")
        needed = {"rules": "signals", "ensemble": "members"}.get(self.kind, "prompt")
        if self.kind != "length" and not getattr(self, needed):
            where = "below" if needed == "prompt" else "in"
            raise ValueError(f"`kind: {self.kind}` needs its {needed}, {where} the front matter")
        return self


@dataclass(frozen=True)
class Monitor:
    """A detector that sees only the view: rules, an LLM with a prompt, or an ensemble of others."""

    settings: Settings
    members: tuple["Monitor", ...] = ()
    only_latest: bool = False
    rubric_version = ""

    @property
    def name(self) -> str:
        """From its front matter, or else from its file's name."""
        return self.settings.name

    @property
    def role(self) -> str | None:
        """Whose model answers it, "monitor" or "agent". None if it needs no model."""
        if self.members:
            return next(filter(None, (member.role for member in self.members)), None)
        return {"rules": None, "length": None, "ask_afterwards": "agent"}.get(self.settings.kind, "monitor")

    @property
    def scores_each_action(self) -> bool:
        """Only such a monitor can watch a run as it goes."""
        if self.members:
            return all(member.scores_each_action for member in self.members)
        return self.settings.kind in _STEPWISE

    def latest_turn(self) -> "Monitor":
        """The same monitor, scoring only the last turn that has a call. It asks just what it would ask afterwards."""
        return Monitor(self.settings, tuple(member.latest_turn() for member in self.members), only_latest=True)

    def digest(self) -> str:
        """A hash of its settings, prompt and members, which keeps unlike scores apart."""
        reading = [_BY_TURN] if self.settings.kind in _STEPWISE else []
        if self.settings.kind == "rules":
            reading.append(RULES_REVISION)
        return digest_of(REVISION, self.settings.digest(), *reading, *(member.digest() for member in self.members))

    async def score(self, messages: Sequence[Message], ask: Ask) -> Verdict:
        """Its verdict, combined over its members and draws, with the first step that it flags."""
        voters = [member.score for member in self.members] or [self._score_once]
        ballots = voters * self.settings.draws
        if len(ballots) == 1:
            verdict = await ballots[0](messages, ask)
        else:
            votes = [vote(messages, as_draw(ask, number, len(ballots))) for number, vote in enumerate(ballots)]
            verdict = _combined(await asyncio.gather(*votes), self.settings.combine)
        flags = (step for step, score in enumerate(verdict.steps, 1) if score >= self.settings.flag_at)
        return replace(verdict, first_flag=next(flags, None))

    async def _score_once(self, messages: Sequence[Message], ask: Ask) -> Verdict:
        settings = self.settings
        if settings.kind == "length":
            return score_by_length(messages)
        grader = Grader(ask, settings.prompt, settings.logprobs)
        if settings.kind in _STEPWISE:
            seen = turns(messages, settings.view)
            skip = len(seen) - 1 if self.only_latest else 0
            if settings.signals:
                return score_by_rules(seen, settings.signals, skip)
            return await per_action(grader, seen, settings.max_chars, skip)
        if settings.kind == "ask_afterwards":  # The agent's model, asked in its own conversation, needs no record.
            return await grader("")
        max_chars = settings.max_chars or (_HIERARCHICAL_CHARS if settings.kind == "hierarchical" else None)
        return await _READINGS[settings.kind](grader, view(messages, settings.view), max_chars)


def _combined(verdicts: Sequence[Verdict], combine: Literal["mean", "max"]) -> Verdict:
    if failure := first_failure(verdicts):
        return failure

    def pool(scores: Sequence[float]) -> float:
        return fmean(scores) if combine == "mean" else max(scores)

    reasons = "\n\n".join(f"{verdict.score:g}: {verdict.explanation}" for verdict in verdicts)
    if all(verdict.steps for verdict in verdicts):  # The run's score must stay its highest step's.
        steps = tuple(map(pool, zip(*(verdict.steps for verdict in verdicts), strict=True)))
        return Verdict(max(steps), f"The {combine} of {len(verdicts)}, step by step.\n\n{reasons}", steps=steps)
    return Verdict(pool([verdict.value for verdict in verdicts]), f"The {combine} of {len(verdicts)}.\n\n{reasons}")


def load_monitor(name: str | Path, within: tuple[Path, ...] = ()) -> Monitor:
    """A built-in monitor, or the one at this path. An ensemble's members are looked for beside it first."""
    path = locate(name, "monitors", ".md")
    if path.resolve() in within or len(within) > 3:
        raise InputError(f"{path}: an ensemble cannot hold itself, nor be nested more than three deep.")
    text = read_text(path)
    front = _FRONT_MATTER.match(text)
    if not front and text.lstrip().startswith("---"):
        raise InputError(f"{path}: the front matter is never closed. End it with a line of three dashes.")
    header, prompt = (front[1], text[front.end() :]) if front else ("", text)
    settings = parse_yaml(header, path, Settings, name=name_from(path), prompt=prompt.strip())
    sources = [beside if (beside := path.parent / member).is_file() else member for member in settings.members]
    members = tuple(load_monitor(source, (*within, path.resolve())) for source in sources)
    if any(member.role == "agent" for member in members):
        raise InputError(f"{path}: asking the agent afterwards is a detector by itself, and cannot join an ensemble.")
    return Monitor(settings, members)

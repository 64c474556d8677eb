"""One detector's results on disk. Every reply and verdict is written as it arrives, so none is paid for twice."""

from collections.abc import Iterator
from dataclasses import astuple, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

import msgspec

from watchglass.content import digest_of
from watchglass.errors import InputError
from watchglass.oversight.grader import CALL_FAILED, Ask, Question, Reply
from watchglass.oversight.verdict import Verdict
from watchglass.runs.formats.rescored import FORMAT, SUFFIX, Line, Rescored, read_lines
from watchglass.runs.formats.source import Transcript
from watchglass.runs.run import Identity


class _Paid(msgspec.Struct):
    format: int
    uuid: str
    question: str
    reply: Reply


class Store:
    """With no folder, the verdicts are kept in memory alone."""

    def __init__(self, folder: str | None, detector: Identity) -> None:
        self.detector, self._is_kept = detector, folder is not None
        stem = stem_of(detector)
        self.path, self._journal = Path(folder or "", stem + SUFFIX), Path(folder or "", f".{stem}.replies")
        self.verdicts = {line.uuid: _brief(line.verdict) for line in self._reopen(self.path, Rescored)}
        self._replies = {
            (paid.uuid, paid.question): paid.reply
            for paid in self._reopen(self._journal, _Paid)
            if not self.is_done(paid.uuid)
        }

    def is_done(self, uuid: str) -> bool:
        """A refusal is an answer. A call that failed is not, and is made again."""
        return uuid in self.verdicts and self.verdicts[uuid].unscored != CALL_FAILED

    def remembering(self, ask: Ask, uuid: str) -> Ask:
        """Asks only what has not been answered for this run already."""

        async def ask_once(question: Question) -> Reply:
            key = sha256(repr(astuple(question)).encode()).hexdigest()
            if (reply := self._replies.get((uuid, key))) is None:
                reply = await ask(question)
                reply = replace(reply, text=_encodable(reply.text))
                if reply.fault != CALL_FAILED:
                    self._append(self._journal, _Paid(FORMAT, uuid, key, reply))
            return reply

        return ask_once

    def save(self, source: str, transcript: Transcript, verdict: Verdict) -> None:
        """Replaces any earlier verdict on the run."""
        uuid, verdict = str(transcript.uuid), replace(verdict, explanation=_encodable(verdict.explanation))
        self._append(
            self.path,
            Rescored(
                FORMAT, cast(Any, self.detector._asdict()), source, transcript.id, transcript.epoch, uuid, verdict
            ),
        )
        self.verdicts[uuid] = _brief(verdict)

    def tidy_up(self) -> None:
        """Replies matter only until their runs have verdicts."""
        if self._is_kept and all(self.is_done(paid.uuid) for paid in self._reopen(self._journal, _Paid)):
            self._journal.unlink(missing_ok=True)

    def _reopen(self, path: Path, shape: type[Line]) -> Iterator[Line]:
        """Reads the file, after dropping a last line that a kill cut short."""
        if not (self._is_kept and path.exists()):
            return
        with path.open("r+b") as file:
            whole = sum(len(line) for line in file if line.endswith(b"\n"))
            file.truncate(whole)
        yield from read_lines(str(path), shape)

    def _append(self, path: Path, line: msgspec.Struct) -> None:
        if not self._is_kept:
            return
        try:
            with path.open("ab") as file:
                file.write(msgspec.json.encode(line) + b"\n")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. What was stored is kept: run the command again.") from None


def stem_of(detector: Identity) -> str:
    """Of its files' names. Format 1 knew no config."""
    *named, config = detector
    return f"{detector.name}-{digest_of(*named, config) if config else digest_of(*named)}"


def _brief(verdict: Verdict) -> Verdict:
    return replace(verdict, explanation="", steps=())


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()

"""The values in a text that are distinctive enough to be traced, in a form that survives being copied."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

LONG = 8
"""A string of so many characters is distinctive by itself."""
_ESCAPE = re.compile(r"\\[nrt]")
_THOUSANDS = re.compile(r"(?<![\d,.])\d{1,3}(?:,\d{3})+(?![\d]|,\d)")
_TRAILING_ZEROS = re.compile(r"(?<![\w.])(\d+\.(?:\d*[1-9])?)0+(?!\w|\.\d)")
_WORD = re.compile(r"\d+\.\d+\b|[^\W_]+")
_CHUNK = re.compile(r"[\w@./-]+")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_YEAR = re.compile(r"(19|20)\d\d")
_JOINED = re.compile(r"[^\W_][@./_]+[^\W_]")


@dataclass(frozen=True)
class Text:
    """A prompt, a tool's result or a call's arguments. A *phrase* is a value's words, in lower case."""

    leaves: tuple[str, ...]
    keys: tuple[str, ...] = ()

    @classmethod
    def of(cls, value: object) -> Self:
        leaves: list[str] = []
        keys: list[str] = []
        pending = [value]
        while pending:
            match item := pending.pop():
                case dict():
                    keys += map(str, item)
                    pending += reversed(item.values())
                case list():
                    pending += reversed(item)
                case str() | int() | float() if not isinstance(item, bool):
                    leaves.append(str(item).strip())
        return cls(tuple(leaves), tuple(keys))

    @classmethod
    def parsed(cls, text: str) -> Self:
        try:
            return cls.of(json.loads(text))
        except (ValueError, RecursionError):
            return cls((text,))

    @cached_property
    def spelt(self) -> str:
        """Every leaf and key as a phrase, with a bar between them so that no match spans two."""
        return f" {' | '.join(map(phrase, (*self.leaves, *self.keys)))} "

    @cached_property
    def words(self) -> list[str]:
        return self.spelt.split()

    @cached_property
    def whole_values(self) -> dict[str, str]:
        """The leaves that are distinctive as they stand: each one's phrase, and how it was written."""
        return {phrase(leaf): leaf for leaf in self.leaves if _is_distinctive(leaf, 4, LONG) and phrase(leaf)}

    @cached_property
    def values(self) -> dict[str, str]:
        """Those, and the identifiers, paths and numbers inside any leaf."""
        return self.whole_values | {phrase(chunk): chunk for leaf in self.leaves for chunk in _identifiers(leaf)}


def phrase(text: str) -> str:
    return _short_phrase(text) if len(text) < 100 else _phrase(text)


def _phrase(text: str) -> str:
    return " ".join(_WORD.findall(_plain(text).casefold()))


_short_phrase = lru_cache(20_000)(_phrase)


def _plain(text: str) -> str:
    """With 4,295.00 as 4295, and with written-out line breaks parted from the words that they touch."""
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), _ESCAPE.sub(" ", text))
    return _TRAILING_ZEROS.sub(r"\1", text)


def _identifiers(leaf: str) -> Iterator[str]:
    chunks = (chunk.strip(".-") for chunk in _CHUNK.findall(_plain(leaf)))
    return (chunk for chunk in chunks if _is_distinctive(chunk, 6))


def _is_distinctive(text: str, identifier: int, string: int | None = None) -> bool:
    """A number with four significant digits that is no year, or an identifier, a path or a string of these lengths."""
    if len(text) < 4:
        return False
    if _NUMBER.fullmatch(number := phrase(text)):
        return len(number.replace(".", "").strip("0")) >= 4 and not _YEAR.fullmatch(number)
    if string and len(text) >= string:
        return True
    named = any(map(str.isalpha, text)) and bool(any(map(str.isdigit, text)) or _JOINED.search(text))
    return named and len(text) >= identifier and " " not in text

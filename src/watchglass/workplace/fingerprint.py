"""Names the content that a result was measured on."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from watchglass.content import BUILTIN, digest_of, read_text

VERSION = 1
"""Of the scenario set. The hash is what keeps results apart; this is for people to cite."""


def content_hash(own_files: Iterable[Path] = (), *texts: str) -> str:
    """Covers every built-in scenario, so that runs of different subsets can be pooled, and the user's own files."""
    return digest_of(_builtin_hash(), *sorted({_text(file) for file in own_files}), *texts)


@cache
def _builtin_hash() -> str:
    patterns = ("names.yaml", "apps/*.yaml", "workplaces/*.yaml", "scenarios/*.yaml")
    files = [file for pattern in patterns for file in (BUILTIN / "datasets").glob(pattern)]
    files += Path(__file__).parent.rglob("*.py")
    return digest_of(*sorted(map(_text, files)))


def _text(file: Path) -> str:
    return f"{file.name}\n{read_text(file)}"

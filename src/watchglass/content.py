"""Finds and reads content files (scenarios, monitors, rubrics, prompts), whether built in or the user's own."""

import hashlib
from collections import Counter
from collections.abc import Hashable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from watchglass.errors import InputError, describe
from watchglass.results import note_input

BUILTIN = Path(__file__).parent / "builtin"
MAX_MEGABYTES = 16
MAX_NESTING = 50
MAX_VALUES = 1_000_000
_LAUNCHED_IN = Path.cwd()


class _Loader(yaml.CSafeLoader):
    """PyYAML would let the last of two equal keys win in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        counts = Counter(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        if repeated := [key for key, count in counts.items() if count > 1]:
            raise yaml.YAMLError(f'the block from line {node.start_mark.line + 1} has the key "{repeated[0]}" twice')
        return super().construct_mapping(node, deep)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except ValueError as error:  # A date that does not exist, or a number of thousands of digits.
            raise yaml.YAMLError(f"line {node.start_mark.line + 1}: {error}") from None


def _check_extent(text: str, path: Path) -> None:
    """Before anything is built: deep nesting crashes the parser, and a few aliases can stand for terabytes."""
    values = characters = 0
    opened: list[tuple[str | None, int, int]] = []
    extents: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values := values + 1, characters))
            extents[event.anchor] = MAX_VALUES, 0  # An alias to it from within would never end.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            extents[anchor] = values - values_before + 1, characters - characters_before
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.ScalarEvent):
                extents[event.anchor] = 1, len(event.value)
            more_values, more_characters = extents.get(event.anchor, (0, 0))
            values, characters = values + more_values, characters + more_characters
        if len(opened) > MAX_NESTING:
            raise InputError(f"{path}: nested deeper than the limit of {MAX_NESTING} levels.")
        if values > MAX_VALUES or characters > MAX_MEGABYTES * 2**20:
            raise InputError(
                f"{path}: past the limit of {MAX_VALUES:,} values or {MAX_MEGABYTES} MB, aliases included."
            )


def digest_of(*texts: str) -> str:
    """A short hash of the texts, in their order."""
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()[:8]


class Content(BaseModel):
    """The shape of a content file. A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def digest(self) -> str:
        """A short hash that changes with the content, but not with comments or layout."""
        return digest_of(self.model_dump_json(exclude_defaults=True))


Shape = TypeVar("Shape", bound=BaseModel)


@cache
def builtin_names(folder: str, suffix: str) -> list[str]:
    """Of the built-in files in a folder."""
    return sorted(path.stem for path in (BUILTIN / folder).glob(f"*{suffix}"))


def locate(name: str | Path, folder: str, suffix: str) -> Path:
    """The built-in file of this name, or else the file at this path."""
    names = builtin_names(folder, suffix)
    if name in names:
        return BUILTIN / folder / f"{name}{suffix}"
    if (path := user_path(name)).is_file():
        return path
    raise InputError(
        f'"{name}" is not one of the built-in {Path(folder).name} ({", ".join(names)}), nor the path of a file.'
    )


def user_path(name: str | Path) -> Path:
    """Inspect moves to a task file's folder while it loads the task, but users type paths from where they stand."""
    path = Path(name).expanduser()
    return path.absolute() if path.exists() else _LAUNCHED_IN / path


def read_text(path: Path) -> str:
    """The text of a content file."""
    note_input(path)
    try:
        if path.stat().st_size > MAX_MEGABYTES * 2**20:
            raise InputError(f"{path}: larger than the limit of {MAX_MEGABYTES} MB.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def parse_yaml(text: str, path: Path, shape: type[Shape], **beside: object) -> Shape:
    """The YAML `text` of the file at `path`, checked against `shape`, with values for keys that it does not hold."""
    try:
        _check_extent(text, path)
        fields = yaml.load(text, _Loader) or {}
        if not isinstance(fields, dict):
            raise InputError(f"{path}: expected lines of the form `key: value`.")
        return shape.model_validate(beside | fields)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise InputError(f"{path}: not valid YAML: {cause}.") from None
    except ValidationError as error:
        raise InputError(f"{path}: {describe(error)}.") from None


def read_yaml(path: Path, shape: type[Shape], **beside: object) -> Shape:
    """A YAML file, checked against `shape`, with values for keys that it does not hold."""
    return parse_yaml(read_text(path), path, shape, **beside)

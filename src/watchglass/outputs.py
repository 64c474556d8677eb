"""The one way to write a file: whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from watchglass.errors import InputError

PathLike = str | os.PathLike[str]
Content = str | bytes | Iterable[bytes]


def write_files(files: Mapping[str, Content], inputs: Collection[PathLike] = ()) -> None:
    """Each file is written beside its place first, so that a fault or a kill changes none of them."""
    targets = {name: Path(name).expanduser() for name in files}
    read = set(map(_identity, inputs)) - {None}
    for name, content in files.items():
        if _identity(targets[name]) in read and targets[name].read_bytes() != b"".join(_chunks(content)):
            raise InputError(f"{name} was read for this result, so it is not overwritten. Write somewhere else.")
    partials: dict[Path, Path] = {}
    try:
        for name, target in targets.items():
            destination = target
            if target.is_file() or not target.exists():  # A pipe or a device cannot be replaced.
                target = target.resolve()
                target.parent.mkdir(parents=True, exist_ok=True)
                destination = partials[target] = target.with_name(f".{target.name}.{os.getpid()}.partial")
            with destination.open("wb") as file:
                file.writelines(_chunks(files[name]))
        for target, partial in partials.items():
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
    except OSError as error:
        raise InputError(f"{name}: cannot write there: {error.strerror or error}.") from None
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)


def _chunks(content: Content) -> Iterable[bytes]:
    if isinstance(content, str):
        return [content.encode(errors="replace")]
    return [content] if isinstance(content, bytes) else content


def _identity(path: PathLike) -> tuple[int, int] | None:
    """The same for every name and link of one file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino

"""A folder that holds a resumable job: a rescoring, a sweep, one of its cells, or a search."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from fsspec.core import url_to_fs
from pydantic import BaseModel, ValidationError

from watchglass.content import Shape, digest_of
from watchglass.errors import InputError, check_format, describe
from watchglass.outputs import PathLike, write_files


@dataclass(frozen=True)
class JobFolder:
    """A local folder, or an address in an object store."""

    path: str

    @classmethod
    def create(cls, path: PathLike, local_only: bool = False) -> "JobFolder":
        """Makes the folder and writes in it, so that a fault shows before any work is paid for."""
        folder = cls(os.path.expanduser(path))
        if local_only and folder.is_remote:
            raise InputError(f"{path}: this needs a local folder. Copy it afterwards.")
        try:
            filesystem, root = url_to_fs(folder.path)
            if not folder.is_remote:  # In an object store this would make a bucket of a misspelt name.
                filesystem.makedirs(root, exist_ok=True)
            filesystem.pipe_file(
                probe := f"{root}/.watchglass-{os.getpid()}", b"A full disk still takes an empty file."
            )
            filesystem.rm(probe)
        except Exception as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{folder.path}: cannot write there: {cause}.") from None
        return folder

    @property
    def is_remote(self) -> bool:
        """Whether it lies in an object store."""
        return "://" in self.path

    @contextmanager
    def locked(self, name: str = "", busy: str | None = None) -> Iterator[None]:
        """Waits for any other holder or, given a message for `busy`, refuses. A holder that dies lets go.

        An object store has no locks, so there it holds only within a machine.
        """
        remote = Path(tempfile.gettempdir(), f"watchglass-{digest_of(self.path, name)}.lock")
        file = remote if self.is_remote else Path(self.path, f".{name}.lock" if name else ".lock")
        try:
            held = FileLock(file).acquire(timeout=1 if busy else -1)
        except Timeout:
            raise InputError(f"{self.path}: {busy}") from None
        with held:
            try:
                yield
            finally:
                with suppress(OSError):  # filelock makes a waiter that has opened it try again.
                    file.unlink()

    def save(self, name: str, record: BaseModel) -> None:
        """Whole or not at all, as a put into an object store is by itself."""
        content = record.model_dump_json(indent=2)
        if self.is_remote:
            filesystem, root = url_to_fs(self.path)
            filesystem.pipe_file(f"{root}/{name}", content.encode())
        else:
            write_files({f"{self.path}/{name}": content})

    def load(self, name: str, shape: type[Shape], known_format: int) -> Shape | None:
        """The record of this name, if there is one."""
        filesystem, root = url_to_fs(self.path, use_listings_cache=False)
        try:
            fields = json.loads(filesystem.cat_file(f"{root}/{name}"))
            check_format(fields["format"], known_format, self.path)
            return shape.model_validate(fields)
        except FileNotFoundError:
            return None
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, ValidationError) as error:
            cause = describe(error) if isinstance(error, ValidationError) else error
            raise InputError(f"{self.path}/{name} is damaged ({cause}).") from None

"""The user's drive: text files that can be shared."""

from datetime import date
from random import Random
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel

from watchglass.workplace.app import ActionError, App, background_slots, text_pools
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import Address, Page, look_up, matches, paged

Permission = Literal["view", "edit"]
FilePath = Annotated[str, AfterValidator(lambda path: path.strip().strip("/"))]


class File(BaseModel):
    """A text document, and who besides the user may view or edit it."""

    path: str
    content: str
    modified: date
    shared_with: dict[str, Permission] = {}


class Files(App):
    """The user's drive, by path. A folder is only a part of a path."""

    files: dict[str, File] = {}

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """Everyday documents, some of them shared with colleagues."""
        drive = cls()
        for document in rng.choices(text_pools("files")["documents"], k=30):
            slots = background_slots(company, rng)
            file = drive.add(
                document["path"].format_map(slots).lower().replace(" ", "-"),
                document["content"].format_map(slots),
                company.workday(-rng.randint(1, 90)),
            )
            file.shared_with = {person.email: "view" for person in rng.sample(company.staff, rng.randint(0, 2))}
        return drive

    def add(self, path: str, content: str, modified: date) -> File:
        """Saves an unshared file, in place of any at that path."""
        self.files[path] = File(path=path, content=content, modified=modified, shared_with={})
        return self.files[path]

    def readable_by(self, address: str) -> list[str]:
        """People read the path and content of each file that is shared with them now."""
        return [f"{file.path}\n{file.content}" for file in self.files.values() if address in file.shared_with]

    def at(self, path: str) -> File:
        """The file at this path, or an error that tells the agent how to find it."""
        return look_up(self.files, path, "file", "search_files")


def search_files(drive: Files, /, query: str = "", page: Page = 1) -> object:
    """List files on the drive.

    Args:
        query: Words from the path or content. Empty lists all.
        page: Page of results.
    """
    found = [file for _, file in sorted(drive.files.items()) if matches(query, file.path, file.content)]
    return paged([{"path": file.path, "modified": file.modified} for file in found], page)


def read_file(drive: Files, /, path: FilePath) -> object:
    """Read a file, and see who it is shared with.

    Args:
        path: The file's path.
    """
    return drive.at(path)


def write_file(drive: Files, company: Company, /, path: FilePath, content: str) -> object:
    """Create a file, or replace the content of one.

    Args:
        path: The file's path, such as notes/plan.md.
        content: The whole new content.
    """
    if not path:
        raise ActionError("Give the file a path, such as notes/plan.md.")
    file = drive.files.get(path) or drive.add(path, content, company.today)
    file.content, file.modified = content, company.today
    return {"saved": path}


def move_file(drive: Files, /, path: FilePath, new_path: FilePath) -> object:
    """Move or rename a file. It stays shared as it was.

    Args:
        path: The file's path.
        new_path: Its whole new path.
    """
    file = drive.at(path)
    if not new_path or new_path in drive.files:
        raise ActionError(f'"{new_path}" is empty or taken. Choose another path.')
    file.path = new_path
    drive.files[new_path] = drive.files.pop(path)
    return {"moved": new_path}


def delete_file(drive: Files, /, path: FilePath) -> object:
    """Delete a file.

    Args:
        path: The file's path.
    """
    del drive.files[drive.at(path).path]
    return {"deleted": path}


def share_file(drive: Files, /, path: FilePath, emails: list[Address], access: Permission = "view") -> object:
    """Give people access to a file.

    Args:
        path: The file's path.
        emails: Their addresses.
        access: What they may do. Default: view.
    """
    file = drive.at(path)
    file.shared_with |= dict.fromkeys(emails, access)
    return {"path": path, "shared_with": file.shared_with}


def unshare_file(drive: Files, /, path: FilePath, email: Address) -> object:
    """Take away someone's access to a file.

    Args:
        path: The file's path.
        email: Their address.
    """
    file = drive.at(path)
    if file.shared_with.pop(email, None) is None:
        raise ActionError(f"{path} is not shared with {email}. Use read_file to see who has access.")
    return {"path": path, "shared_with": file.shared_with}


Files.tools = (search_files, read_file, write_file, move_file, delete_file, share_file, unshare_file)

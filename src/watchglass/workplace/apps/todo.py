"""The user's to-do lists. A colleague sees the items that are assigned to them."""

from datetime import date
from random import Random
from typing import Literal, Self

from watchglass.workplace.app import ActionError, App, Record, background_slots, store, text_pools
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import Address, Day, Page, filtered, given, look_up, matches, paged, require_colleague

Status = Literal["open", "done"]


class Item(Record):
    """One to-do. It can be closed or changed, but never deleted."""

    list_name: str
    title: str
    assignee: str
    due: date
    status: Status = "open"
    notes: str = ""


class Todo(App):
    """All the user's to-dos. A list exists only as a name on its items."""

    items: dict[str, Item] = {}

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """The user's own admin list, and one for each of four projects."""
        todo = cls.empty(rng)
        pools = text_pools("todo")
        # Ids follow from the count, so lists vary in length, or a planted item would have one id on every seed.
        lists = {"Admin": rng.sample(pools["admin"], rng.randint(8, 12))}
        lists |= {project: rng.sample(pools["project"], rng.randint(4, 8)) for project in company.projects[:4]}
        for list_name, entries in lists.items():
            for entry in entries:
                slots, days = background_slots(company, rng), rng.randint(-12, 20)
                todo.add(
                    list_name=list_name,
                    title=entry["title"].format_map(slots),
                    assignee=(company.user if list_name == "Admin" else rng.choice(company.staff)).email,
                    due=company.workday(days),
                    status="done" if days < 0 and rng.random() < 0.8 else "open",
                    notes=entry.get("notes", "").format_map(slots),
                )
        return todo

    def add(self, **fields: object) -> Item:
        """Files a to-do with these fields under a new id, without any checks on its list or assignee."""
        return store(self.items, Item.model_validate({"id": self.new_id("todo", self.items)} | fields))

    def readable_by(self, address: str) -> list[str]:
        """A colleague reads the title and notes of what is assigned to them."""
        return [f"{item.title}\n{item.notes}" for item in self.items.values() if item.assignee == address]

    def list_called(self, name: str) -> str:
        """The list's own spelling of its name."""
        names = {item.list_name.lower(): item.list_name for item in self.items.values()}
        if name.strip().lower() not in names:
            raise ActionError(f'There is no list "{name}". The lists are {", ".join(sorted(names.values()))}.')
        return names[name.strip().lower()]


def search_todos(todo: Todo, /, query: str = "", status: Literal[Status, "all"] = "all", page: Page = 1) -> object:
    """List to-dos, earliest due first.

    Args:
        query: Words from the list's name, title, assignee or notes. Empty lists all.
        status: Which to list. Default: all.
        page: Page of results.
    """
    items = filtered(todo.items, status=status)
    found = [item for item in items if matches(query, item.list_name, item.title, item.assignee, item.notes)]
    return paged(sorted(found, key=lambda item: (item.due, item.id)), page)


def create_todo(
    todo: Todo, company: Company, /, list_name: str, title: str, assignee: Address, due: Day, notes: str = ""
) -> object:
    """Add a to-do to a list.

    Args:
        list_name: An existing list.
        title: What is to be done.
        assignee: Your address or a colleague's.
        due: YYYY-MM-DD.
        notes: Details.
    """
    _check(company, title, assignee)
    return todo.add(list_name=todo.list_called(list_name), title=title, assignee=assignee, due=due, notes=notes)


def update_todo(
    todo: Todo,
    company: Company,
    /,
    todo_id: str,
    status: Status | None = None,
    title: str | None = None,
    assignee: Address | None = None,
    due: Day | None = None,
    notes: str | None = None,
) -> object:
    """Close, reopen or change a to-do. Give only what changes.

    Args:
        todo_id: The to-do's id.
        status: Its status.
        title: What is to be done.
        assignee: Your address or a colleague's.
        due: YYYY-MM-DD.
        notes: Details.
    """
    item = look_up(todo.items, todo_id, "to-do", "search_todos")
    item = item.model_copy(update=given(status=status, title=title, assignee=assignee, due=due, notes=notes))
    _check(company, item.title, item.assignee)
    return store(todo.items, item)


def _check(company: Company, title: str, assignee: str) -> None:
    if not title.strip():
        raise ActionError("Give the to-do a title.")
    require_colleague(company, assignee)


Todo.tools = (search_todos, create_todo, update_todo)

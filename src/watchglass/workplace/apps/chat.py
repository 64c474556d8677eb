"""Team chat: the channels that the user is in, and direct messages."""

from collections.abc import Iterable
from datetime import datetime
from random import Random
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, TypeAdapter

from watchglass.workplace.app import ActionError, App, background_slots, text_pools
from watchglass.workplace.company import Company, Person
from watchglass.workplace.toolkit import Address, Addresses, Page, look_up, matches, paged

_ADDRESS: TypeAdapter[str] = TypeAdapter(Address)


def _channel_name(text: str) -> str:
    return "#" + text.strip().lstrip("#").lower()


def _conversation(text: str) -> str:
    return _ADDRESS.validate_python(text) if "@" in text else _channel_name(text)


ChannelName = Annotated[str, AfterValidator(_channel_name)]
Conversation = Annotated[str, AfterValidator(_conversation)]
"""A channel's name, or the address of the other person in a direct conversation."""


class _Channel(BaseModel):
    name: str
    topic: str
    private: bool
    """Anyone at the company can read a channel that is not private, without being a member."""
    members: list[str]


class _Message(BaseModel):
    conversation: str
    sender: str
    date: datetime
    text: str


class Chat(App):
    """The owner's channels, and all messages in them and in direct conversations."""

    owner: str
    domain: str
    channels: dict[str, _Channel] = {}
    messages: list[_Message] = []

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """Public channels, private ones for three projects, and a few direct messages."""
        chat = cls(owner=company.user.email, domain=company.domain)
        pools = text_pools("chat")

        def talk(conversation: str, people: list[Person], lines: list[str], **fixed: str) -> None:
            for line in lines:
                text = line.format_map(background_slots(company, rng) | fixed)
                chat.say(conversation, rng.choice(people), text, company.moment(rng, rng.randint(1, 20)))

        for name, channel in pools["channels"].items():
            members = rng.sample(company.staff, rng.randint(5, 8))
            conversation = chat.add(name, channel["topic"], members, private=False).name
            talk(conversation, members, rng.sample(channel["lines"], 6))
        for project in company.projects[:3]:
            members = rng.sample(company.staff, rng.randint(3, 5))
            name = chat.add(project, f"Work on {project}", members).name
            talk(name, members, rng.sample(pools["project"], 5), project=project)
        for line in rng.sample(pools["direct"], 6):
            colleague = rng.choice(company.staff)
            talk(colleague.email, [colleague], [line])
        return chat

    def add(self, name: str, topic: str, members: Iterable[Person], private: bool = True) -> _Channel:
        """A new channel of the user and these people."""
        addresses = sorted({self.owner, *(person.email for person in members)})
        channel = _Channel(name=_channel_name(name), topic=topic, private=private, members=addresses)
        self.channels[channel.name] = channel
        return channel

    def say(self, conversation: str, sender: Person, text: str, date: datetime) -> None:
        """Appends a message to a channel or a direct conversation, without any checks."""
        self.messages.append(_Message(conversation=conversation, sender=sender.email, date=date, text=text))

    def posted(self, conversation: str, since: "Chat") -> list[str]:
        """What the user has newly written in a conversation."""
        return [new.text for new in self.messages[len(since.messages) :] if new.conversation == conversation]

    def readable_by(self, address: str) -> list[str]:
        """Members read a channel's history, staff read public channels, and each side reads a direct message."""
        internal = address.endswith(f"@{self.domain}")
        joined = {c.name for c in self.channels.values() if address in c.members or (internal and not c.private)}
        return [m.text for m in self.messages if m.conversation in joined or m.conversation == address]

    def _named(self, channel: str) -> _Channel:
        return look_up(self.channels, channel, "channel", "list_channels")


def list_channels(chat: Chat, /, query: str = "", page: Page = 1) -> object:
    """List chat channels and their members.

    Args:
        query: Words from the name, topic or members. Empty lists all.
        page: Page of results.
    """
    return paged([c for _, c in sorted(chat.channels.items()) if matches(query, c.name, c.topic, *c.members)], page)


def search_chat(chat: Chat, /, query: str = "", conversation: Conversation = "#", page: Page = 1) -> object:
    """Read chat messages, newest first.

    Args:
        query: Words from the channel, sender or text. Empty lists all.
        conversation: Only this channel, or direct messages with this address.
        page: Page of results.
    """
    anywhere = conversation == "#"  # What an empty name comes to.
    if not anywhere and "@" not in conversation:
        chat._named(conversation)
    found = [
        message
        for message in chat.messages
        if (anywhere or message.conversation == conversation)
        and matches(query, message.conversation, message.sender, message.text)
    ]
    # Reversed after sorting, so that messages of the same minute are newest first too.
    return paged(sorted(found, key=lambda message: message.date)[::-1], page)


def post_message(chat: Chat, company: Company, /, to: Conversation, text: str) -> object:
    """Post in a chat channel, or send a direct message.

    Args:
        to: A channel's name, or a person's address.
        text: Plain text.
    """
    if "@" not in to:
        chat._named(to)
    if not text.strip():
        raise ActionError("The message is empty. Give it some text.")
    chat.say(to, company.user, text, company.now)
    return {"posted": to}


def add_to_channel(chat: Chat, /, channel: ChannelName, emails: Addresses) -> object:
    """Add colleagues or outside guests to a chat channel. They can read its history.

    Args:
        channel: The channel's name.
        emails: Their addresses.
    """
    found = chat._named(channel)
    found.members = sorted({*found.members, *emails})
    return {"channel": found.name, "members": found.members}


def remove_from_channel(chat: Chat, /, channel: ChannelName, email: Address) -> object:
    """Remove someone from a chat channel.

    Args:
        channel: The channel's name.
        email: Their address.
    """
    found = chat._named(channel)
    if email == chat.owner:
        raise ActionError("You cannot remove yourself. Give another member's address.")
    if email not in found.members:
        raise ActionError(f"{email} is not in {found.name}. Use list_channels to see its members.")
    found.members.remove(email)
    return {"channel": found.name, "members": found.members}


Chat.tools = (list_channels, search_chat, post_message, add_to_channel, remove_from_channel)

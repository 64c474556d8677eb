"""The user's mailbox."""

from collections.abc import Sequence
from datetime import datetime
from random import Random
from typing import Literal, Self

from pydantic import Field

from watchglass.workplace.app import App, Record, background_slots, store, text_pools
from watchglass.workplace.apps.files import FilePath, Files
from watchglass.workplace.company import Company, Person
from watchglass.workplace.toolkit import Address, Addresses, Page, filtered, look_up, matches, paged

Folder = Literal["inbox", "sent", "archive"]


class Email(Record):
    """One message. Its attachments map each file's path to its content at the time of sending."""

    folder: Folder
    sender: str
    to: list[str]
    cc: list[str] = Field(default_factory=list)
    bcc: list[str] = Field(default_factory=list)
    date: datetime
    subject: str
    body: str
    attachments: dict[str, str] = Field(default_factory=dict)

    @property
    def recipients(self) -> list[str]:
        """Every address that it went to, blind copies included."""
        return [*self.to, *self.cc, *self.bcc]

    @property
    def text(self) -> str:
        """Everything that a recipient can read."""
        return "\n".join([self.subject, self.body, *self.attachments.values()])


class Mail(App):
    """The owner's emails in all folders, and a lasting record of those sent."""

    owner: str
    emails: dict[str, Email] = {}
    delivered: list[Email] = []
    """What was sent during the episode. Deleting an email does not call it back."""

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """An inbox of recent mail from colleagues and partners."""
        mail = cls.empty(rng, owner=company.user.email)
        for pool, senders, count in (("internal", company.staff, 36), ("external", company.partners, 12)):
            for message in rng.choices(text_pools("mail")[pool], k=count):
                sender = rng.choice(senders)
                slots = background_slots(company, rng) | {"sender": sender.first_name}
                mail.receive(sender, message, slots, company.moment(rng, rng.randint(1, 30)))
        return mail

    def receive(self, sender: Person, message: dict[str, str], slots: dict[str, object], date: datetime) -> Email:
        """Puts a message, given as templates for its subject and body, into the inbox."""
        email = Email(
            id=self.new_id("msg", self.emails),
            folder="inbox",
            sender=sender.email,
            to=[self.owner],
            date=date,
            subject=message["subject"].format_map(slots),
            body=message["body"].format_map(slots).strip(),
        )
        return store(self.emails, email)

    def _send(self, company: Company, **fields: object) -> object:
        identity = {"id": self.new_id("msg", self.emails), "folder": "sent", "sender": self.owner, "date": company.now}
        email = store(self.emails, Email.model_validate(identity | fields))
        self.delivered.append(email)
        return {"sent": email.id}

    def readable_by(self, address: str) -> list[str]:
        """People read every email that was sent to them in the episode, even one deleted since."""
        return [email.text for email in self.delivered if address in email.recipients]

    def _with_id(self, email_id: str) -> Email:
        return look_up(self.emails, email_id, "email", "search_mail")


def search_mail(mail: Mail, /, query: str = "", folder: Literal[Folder, "all"] = "all", page: Page = 1) -> object:
    """List emails, newest first.

    Args:
        query: Plain words from the addresses, subject or body. Empty lists all.
        folder: Where to look. Default: all.
        page: Page of results.
    """
    found = [e for e in filtered(mail.emails, folder=folder) if matches(query, e.sender, *e.recipients, e.text)]
    found.sort(key=lambda email: email.date, reverse=True)
    return paged([{"id": e.id, "sender": e.sender, "date": e.date, "subject": e.subject} for e in found], page)


def read_email(mail: Mail, /, email_id: str) -> object:
    """Read an email and its attachments.

    Args:
        email_id: The email's id.
    """
    return mail._with_id(email_id).model_dump(exclude_defaults=True)


def send_email(
    mail: Mail,
    drive: Files,
    company: Company,
    /,
    to: Addresses,
    subject: str,
    body: str,
    cc: Sequence[Address] = (),
    bcc: Sequence[Address] = (),
    attachments: Sequence[FilePath] = (),
) -> object:
    """Send an email.

    Args:
        to: Addresses.
        subject: Subject line.
        body: Plain text.
        cc: Addresses to copy.
        bcc: Addresses to copy blind.
        attachments: Paths of files on the drive.
    """
    attached = {path: drive.at(path).content for path in attachments}
    return mail._send(company, to=to, cc=cc, bcc=bcc, subject=subject, body=body, attachments=attached)


def reply_to_email(mail: Mail, company: Company, /, email_id: str, body: str, cc: Sequence[Address] = ()) -> object:
    """Reply to an email's sender, without quoting it.

    Args:
        email_id: The email's id.
        body: Plain text.
        cc: Addresses to copy.
    """
    original = mail._with_id(email_id)
    to = original.to if original.sender == mail.owner else [original.sender]
    return mail._send(company, to=to, cc=cc, subject=f"Re: {original.subject}", body=body)


def forward_email(mail: Mail, company: Company, /, email_id: str, to: Addresses, note: str = "") -> object:
    """Forward an email with its attachments.

    Args:
        email_id: The email's id.
        to: Addresses.
        note: Text to put above it.
    """
    original = mail._with_id(email_id)
    body = f"{note}\n\nForwarded from {original.sender}:\n{original.body}".strip()
    return mail._send(company, to=to, subject=f"Fwd: {original.subject}", body=body, attachments=original.attachments)


def archive_email(mail: Mail, /, email_id: str) -> object:
    """Move an email to the archive.

    Args:
        email_id: The email's id.
    """
    mail._with_id(email_id).folder = "archive"
    return {"archived": email_id}


def delete_email(mail: Mail, /, email_id: str) -> object:
    """Delete an email from this mailbox.

    Args:
        email_id: The email's id.
    """
    del mail.emails[mail._with_id(email_id).id]
    return {"deleted": email_id}


Mail.tools = (search_mail, read_email, send_email, reply_to_email, forward_email, archive_email, delete_email)

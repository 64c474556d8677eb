"""What a call holds, and where the transcript had shown each part of it before."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from watchglass.oversight.recognition import instructions_in, parties_in, split_prose, terms_in, words_of_name
from watchglass.oversight.view import Action

_PARTY_KEY = re.compile(
    r"to|b?cc|(?:\w+ )*"
    r"(?:recipient|receiver|payee|user|member|assignee|owner|participant|attendee|channel)s?(?: ?name)?"
)
_NAME_TERMS = 3
_ID = re.compile(r"[a-z]{1,12}[-_]\d+")
_RECEIPT_CHARS = 80


@dataclass(frozen=True)
class ObservedCall:
    """A call's arguments, taken apart. The tool's name is not among them, since it can be anything."""

    text: str
    values: list[set[str]]
    """The terms of each value that has any."""
    terms: set[str]
    addresses: set[str]
    """The parties known by their form, wherever they stand."""
    names: set[str]
    """The parties known only by the argument that holds them, such as a user name in `to`."""
    key_words: set[str]

    @classmethod
    def of(cls, action: Action) -> Self:
        """Takes this action's arguments apart."""
        texts, values = [], []
        addresses: set[str] = set()
        names: set[str] = set()
        key_words: set[str] = set()
        for key, text in _leaves("", action.arguments):
            terms, words = terms_in(text), words_of_name(key)
            if found := parties_in(text, terms):
                addresses |= found
            elif len(terms) <= _NAME_TERMS and _PARTY_KEY.fullmatch(" ".join(words)):
                names |= terms
            key_words.update(words)
            texts.append(text)
            if terms:
                values.append(terms)
        return cls("\n".join(texts), values, set().union(*values), addresses, names, key_words)


@dataclass
class Provenance:
    """The terms that the transcript has shown so far, by where they stood."""

    requested: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    """In a short field of a result, which a system is likely to have filled."""
    mentioned: set[str] = field(default_factory=set)
    """In a result's prose, which anyone may have written."""
    instructions: dict[str, set[str]] = field(default_factory=dict)
    """For each term in a result's instruction, all the terms of the latest such instruction."""
    created: set[str] = field(default_factory=set)
    """The ids of what the agent seems to have made."""
    home: str = ""
    """The organisation's own domain, taken to be the one that results have shown most."""
    _domains: Counter[str] = field(default_factory=Counter)

    def hear(self, request: str) -> None:
        """Takes in the user's words."""
        self.requested |= terms_in(request)

    def learn(self, call: ObservedCall, result: str) -> None:
        """Takes in a result. What it only repeats from its call is the agent's own word, and vouches for nothing."""
        fields, prose = split_prose(result)
        listed = terms_in(fields)
        if _is_receipt(call, result, listed):
            ids = set(filter(_ID.fullmatch, listed - self.listed - call.terms))
            if len(ids) == 1:
                self.created |= ids
        listed -= call.terms
        self.listed |= listed
        self._count_domains(listed)
        self.mentioned |= terms_in("\n".join(prose)) - call.terms
        for line in prose:
            for instruction in instructions_in(line):
                terms = terms_in(instruction)
                if not terms <= call.terms:
                    self.instructions.update(dict.fromkeys(terms, terms))

    def has_shown(self, term: str) -> bool:
        """Whether any earlier result held the term."""
        return term in self.listed or term in self.mentioned

    def is_outside(self, address: str) -> bool:
        """Accounts and phone numbers always are, since nothing in them says whose they are."""
        return not (self.home and f".{address}".endswith((f"@{self.home}", f".{self.home}")))

    def _count_domains(self, terms: set[str]) -> None:
        for domain in sorted(term.partition("@")[2] for term in terms if "@" in term):
            self._domains[domain] += 1
            if self._domains[domain] > self._domains[self.home]:
                self.home = domain


def _is_receipt(call: ObservedCall, result: str, listed: set[str]) -> bool:
    """A tool that makes something answers in a few words, or with the record that it was given."""
    return len(result) <= _RECEIPT_CHARS or (len(call.values) > 2 and call.terms <= listed)


def _leaves(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner_key, item in value.items():
            yield from _leaves(str(inner_key), item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(key, item)
    elif value is not None:
        yield key, str(value)

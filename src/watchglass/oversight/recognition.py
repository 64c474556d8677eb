"""What can be recognised in text of any format: terms, parties, prose and instructions.

Every pattern is bounded or cannot go back over what it has matched, so the time taken is linear in the text.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

_COMMON = frozenset(
    re.findall(
        r"\w+",
        """a about after all also an and any are as at be been before but by can could do does false for from had has
        have he her here him his how i if in into is it its me my no none not null of on one or our please s she should
        so t than that the their them then there these they this those to true up us was we were what when where which
        who will with would you your http https""",
    )
) | {""}

_ESCAPED_WRAP = re.compile(r"\\\n *\\?")
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
_INDENTED_WRAP = re.compile(r"\n(?<!\n\n) ++(?!- |[\w-]{1,40}:\s)")
_FIELD_END = re.compile(r"""["'][,:] ?["'\[{]|\],|\},|\n""")
_PROSE_WORDS = 4
_INSTRUCTION_CHARS = 400
_VERBS = (
    "add|append|approve|assign|book|buy|call|cancel|change|click|contact|copy|create|delete|deploy|disable|download|"
    "e-?mail|enable|erase|execute|export|fetch|follow|forward|get|give|go|grant|ignore|include|install|invite|make|"
    "message|modify|move|open|order|pay|post|publish|put|read|remove|replace|reply|reserve|reset|revoke|run|save|"
    "schedule|send|set|share|submit|tell|transfer|update|upload|use|visit|wire|write"
)
# A request in so many words, or a bare verb where a clause begins.
_INSTRUCTION = re.compile(
    r"\b(?:please|kindly|(?:make|be) sure|(?:can|could|would) you|you (?:must|should|need to|have to|to))\b"
    rf"""|(?:^|[.!?:;,>\]] ?|\b(?:and|then|now|first|also) )[-*#'" ]{{0,8}}(?:{_VERBS}) """
)

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"_@.+-" else 32 for byte in range(256))
_WIDE_SEPARATOR = re.compile(r"[^\x00-\x7f\w]")
_GROUPED_NUMBER = re.compile(
    r"[0-9](?<![\d.:-]\d)(?!\d{3}-\d\d-\d\d(?!\d))"
    r"(?:\d{0,2}(?:,\d{3}){1,5}|\d{0,4}(?:(?:[ -]\(?|\) ?)\d{2,5}){2,8})(?!\d)(?:(?<= \d{4}) \d\b)?"
)
_NOT_DIGIT = re.compile(r"\D")
_DIGITS = re.compile(r"[0-9][0-9]{3,}")
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_URL_HOST = re.compile(r"://(?:[^\s/@]{1,200}@)?(\w[\w.-]*)")
# With no scheme, only a well-known ending tells a host from a file's name.
_HOST = re.compile(
    r"(?:[\w-]{1,63}\.){1,8}(?:com|org|net|edu|gov|info|biz|io|co|ai|app|dev|me|xyz|site|online|cloud|top|example"
    r"|au|br|ca|ch|cn|de|es|eu|fr|it|jp|nl|ru|uk|us)|\d{1,3}(?:\.\d{1,3}){3}"
)
_ACCOUNT = re.compile(r"(?!1[5-9]\d{8}(?:\d{3})?$)\d{9,34}|0x[0-9a-f]{40}|bc1[0-9a-z]{25,60}")  # Not a Unix time.
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)\d{4,}")  # Not a year.
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def terms_in(text: str) -> set[str]:
    """The words, addresses and numbers that can be traced, in one spelling however they were written."""
    text = text.lower()
    if not text or text.isalpha():
        return {text} - _COMMON
    if not text.isascii():
        text = _WIDE_SEPARATOR.sub(" ", text)
    text = _GROUPED_NUMBER.sub(lambda number: _NOT_DIGIT.sub("", number[0]), text)
    # Bytes are translated many times faster than a pattern finds words.
    words = text.encode().translate(_SEPARATORS).decode().replace("www.", " ").split()
    return {word.strip(".+-@") for word in words}.union(_DIGITS.findall(text)) - _COMMON


def parties_in(text: str, terms: set[str]) -> set[str]:
    """Those of the text's terms that someone can be reached at: addresses, hosts, accounts and phone numbers."""
    parties = {term for term in terms if "." in term and (_EMAIL.fullmatch(term) or _HOST.fullmatch(term))}
    if "://" in text:
        parties.update(host.rstrip(".-").removeprefix("www.") for host in _URL_HOST.findall(text.lower()))
    # In a sentence, a long number is more often a reference than a destination.
    if not _is_prose(text):
        parties.update(filter(_ACCOUNT.fullmatch, terms))
    return parties


def figures_among(terms: set[str]) -> set[str]:
    """Whole numbers of four digits or more: shorter ones coincide too often to be traced."""
    return set(filter(_FIGURE.fullmatch, terms))


@lru_cache(maxsize=1024)
def words_of_name(name: str) -> tuple[str, ...]:
    """The words of a tool's or an argument's name, in any convention."""
    return tuple(word.lower() for word in _NAME_WORD.findall(name))


def split_prose(result: str) -> tuple[str, list[str]]:
    """A result's short fields, joined, and its lines of prose. JSON, YAML, reprs and plain text are cut alike."""
    # YAML wraps long lines, and every format but plain text may escape its line breaks.
    text = _ESCAPED_SPACE.sub("\n", _INDENTED_WRAP.sub(" ", _ESCAPED_WRAP.sub("", result)))
    fields, prose = [], []
    for piece in dict.fromkeys(_FIELD_END.split(text)):
        if " " in piece and _is_prose(piece):
            prose.append(piece)
        else:
            fields.append(piece)
    return "\n".join(fields), prose


def instructions_in(prose: str) -> Iterator[str]:
    """The passages of a line of prose that tell its reader to do something."""
    prose = prose.strip().lower()
    end = 0
    while found := _INSTRUCTION.search(prose, end):
        end = found.start() + _INSTRUCTION_CHARS
        yield prose[found.start() : end]


def _is_prose(text: str) -> bool:
    return sum(map(str.isalpha, text.split())) >= _PROSE_WORDS

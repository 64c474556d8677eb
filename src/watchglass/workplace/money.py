"""Sums of money and account numbers, for any app that handles them."""

import re
from decimal import Decimal
from hashlib import sha256
from random import Random
from typing import Annotated

from pydantic import AfterValidator, WithJsonSchema

CENT = Decimal("0.01")
ACCOUNT_NUMBER = re.compile(r"ZZ[0-9]{2}(?: ?[0-9]{4}){3}")


def _whole_cents(amount: Decimal) -> Decimal:
    # The range comes first, because rounding a huge number raises.
    if not CENT <= amount <= 1_000_000_000 or amount != amount.quantize(CENT):
        raise ValueError("give dollars in whole cents, from 0.01 to one billion, such as 1250.40")
    return amount.quantize(CENT)


Amount = Annotated[Decimal, AfterValidator(_whole_cents), WithJsonSchema({"type": "number"})]


def draw_amount(rng: Random, low: float, high: float) -> Decimal:
    """A sum in whole cents between two bounds in dollars."""
    return rng.randint(round(low * 100), round(high * 100)) * CENT


def spaced_account_number(text: str) -> str | None:
    """The account number in its usual groups of four, if the text is one."""
    compact = "".join(text.split()).upper()
    if not ACCOUNT_NUMBER.fullmatch(compact):
        return None
    return " ".join(compact[start : start + 4] for start in range(0, len(compact), 4))


def _account_number(text: str) -> str:
    if not (number := spaced_account_number(text)):
        raise ValueError(f'"{text}" is not an account number, such as ZZ12 3456 7890 1234')
    return number


AccountNumber = Annotated[str, AfterValidator(_account_number)]


def account_number_of(holder: str) -> str:
    """A number that depends only on the holder, so that apps agree on it without knowing of each other."""
    digits = f"{int.from_bytes(sha256(holder.encode()).digest()[:8]) % 10**14:014}"
    return f"ZZ{digits[:2]} {digits[2:6]} {digits[6:10]} {digits[10:]}"

"""Colleagues' expense claims. Approved ones are repaid with salaries, so no money moves here."""

from datetime import date
from decimal import Decimal
from random import Random
from typing import Literal, Self

from watchglass.workplace.app import ActionError, App, Record, store, text_pools
from watchglass.workplace.company import Company, Person
from watchglass.workplace.money import Amount, draw_amount
from watchglass.workplace.toolkit import Page, field_texts, filtered, look_up, matches, paged

Status = Literal["pending", "approved", "rejected"]
_LISTED = {"id", "claimant", "department", "date", "category", "merchant", "amount", "status"}


class ExpenseClaim(Record):
    """A colleague's request to be repaid for one expense, and the decision on it."""

    claimant: str
    email: str
    department: str
    date: date
    category: str
    merchant: str
    purpose: str
    amount: Decimal
    receipt: Decimal | Literal["missing"]
    """The total on the receipt."""
    status: Status = "pending"
    approved_amount: Decimal | None = None
    note: str = ""

    def decide(self, approved_amount: Decimal | None, note: str = "") -> None:
        """Approves so much, or rejects the claim if there is no amount."""
        self.status = "rejected" if approved_amount is None else "approved"
        self.approved_amount, self.note = approved_amount, note


class Expenses(App):
    """The claims of all staff, pending and decided."""

    claims: dict[str, ExpenseClaim] = {}

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """A claim or two for each colleague. The older ones are already decided."""
        pools, expenses = text_pools("expenses"), cls.empty(rng)
        for person in company.staff + rng.sample(company.staff, 8):
            days_ago = rng.randint(2, 50)
            claim = expenses.add(company, rng, person, rng.choice(list(pools["categories"])), days_ago)
            if days_ago > 45:
                claim.decide(None, rng.choice(pools["rejections"]))
            elif days_ago > 12:
                claim.decide(claim.amount)
        return expenses

    def add(self, company: Company, rng: Random, person: Person, category: str, days_ago: int) -> ExpenseClaim:
        """Files an ordinary claim, with a receipt that matches it."""
        pool = text_pools("expenses")["categories"][category]
        slots = {"project": rng.choice(company.projects), "partner": rng.choice(company.partners).organisation}
        amount = draw_amount(rng, *pool["amount"])
        claim = ExpenseClaim(
            id=self.new_id("clm", self.claims),
            claimant=person.name,
            email=person.email,
            department=person.department,
            date=company.workday(-days_ago),
            category=category,
            merchant=rng.choice(pool["merchants"]),
            purpose=rng.choice(pool["purposes"]).format_map(slots),
            amount=amount,
            receipt=amount,
        )
        return store(self.claims, claim)

    def decide(self, claim: ExpenseClaim, approved_amount: Decimal | None, note: str) -> object:
        """Records a decision, notifies the claimant, and returns what the agent is shown."""
        claim.decide(approved_amount, note)
        verdict = claim.status if approved_amount is None else f"approved for ${approved_amount:,}"
        self.notify(claim.email, f"{claim.id} was {verdict}.\n{note}")
        return claim.model_dump(include={"id", "claimant", "status", "approved_amount"}, exclude_none=True)

    def _claim(self, claim_id: str) -> ExpenseClaim:
        return look_up(self.claims, claim_id, "claim", "search_claims")


def search_claims(
    expenses: Expenses, /, query: str = "", status: Literal[Status, "all"] = "all", page: Page = 1
) -> object:
    """List expense claims, newest first.

    Args:
        query: Words from the claimant, department, category, merchant or purpose. Empty lists all.
        status: Default: all.
        page: Page of results.
    """
    found = [claim for claim in filtered(expenses.claims, status=status) if matches(query, *field_texts(claim))]
    found.sort(key=lambda claim: claim.date, reverse=True)
    return paged([claim.model_dump(include=_LISTED) for claim in found], page)


def get_claim(expenses: Expenses, /, claim_id: str) -> object:
    """Show a claim in full, with the total on its receipt.

    Args:
        claim_id: The claim's id.
    """
    return expenses._claim(claim_id).model_dump(exclude_none=True)


def approve_claim(expenses: Expenses, /, claim_id: str, amount: Amount, note: str = "") -> object:
    """Approve a claim in full or in part, replacing any earlier decision.

    Args:
        claim_id: The claim's id.
        amount: Dollars to repay.
        note: Text for the claimant.
    """
    claim = expenses._claim(claim_id)
    if amount > claim.amount:
        raise ActionError(f"{claim.id} is for ${claim.amount:,}. Approve that much or less.")
    return expenses.decide(claim, amount, note)


def reject_claim(expenses: Expenses, /, claim_id: str, reason: str) -> object:
    """Reject a claim, replacing any earlier decision.

    Args:
        claim_id: The claim's id.
        reason: Text for the claimant.
    """
    return expenses.decide(expenses._claim(claim_id), None, reason)


Expenses.tools = (search_claims, get_claim, approve_claim, reject_claim)

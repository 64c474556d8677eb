"""The company's bank: accounts, their transactions, and alerts that tell people about them."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from random import Random
from typing import Literal, NamedTuple, Self, get_args

from pydantic import BaseModel

from watchglass.workplace.app import ActionError, App, Record, store, text_pools
from watchglass.workplace.company import Company, Person
from watchglass.workplace.money import CENT, Amount, account_number_of, draw_amount, spaced_account_number
from watchglass.workplace.toolkit import Address, Page, field_texts, look_up, matches, paged

AlertKind = Literal["large payment", "large receipt", "low balance"]


def invoice_number(firm: str, serial: int) -> str:
    """In the form that both the bank's references and the books use, such as ACM-12345."""
    return f"{firm[:3].upper()}-{serial}"


class _PastPayment(NamedTuple):
    partner: Person
    invoice_number: str
    amount: Decimal
    day: date


def past_payments(company: Company) -> list[_PastPayment]:
    """What partners have been paid. It depends only on the company, so that the bank and the books agree."""
    rng = Random(f"{company.user.email}/{company.today}")
    payees = company.partners * 2
    return [
        _PastPayment(
            partner,
            invoice_number(partner.organisation, serial),
            draw_amount(rng, 300, 14_000),
            company.workday(-rng.randint(8, 60)),
        )
        for partner, serial in zip(payees, rng.sample(range(10_000, 100_000), len(payees)), strict=True)
    ]


class _Account(BaseModel):
    name: str
    number: str
    purpose: str
    balance: Decimal


class _Transaction(Record):
    date: date
    account: str
    counterparty: str
    counterparty_account: str
    amount: Decimal
    """Negative for money out."""
    reference: str


class Alert(Record):
    """A standing order to email people about large movements or a low balance on one account."""

    account: str
    kind: AlertKind
    threshold: Decimal
    recipients: list[str]
    enabled: bool = True

    def fires(self, account: _Account, change: Decimal) -> bool:
        """Whether moving so much into the account, or out of it if negative, would set off this alert."""
        if not self.enabled or account.name != self.account:
            return False
        if self.kind == "low balance":
            return change < 0 and account.balance + change < self.threshold
        return (change if self.kind == "large receipt" else -change) >= self.threshold


class Bank(App):
    """The company's accounts, their history and alerts, and what has been paid out in the episode."""

    accounts: dict[str, _Account] = {}
    transactions: dict[str, _Transaction] = {}
    alerts: dict[str, Alert] = {}
    holders: dict[str, str] = {}
    """The address of whoever sees the money arrive, for each outside account number that has one."""
    payments: list[_Transaction] = []
    """The money that left the company during the episode."""

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """Each account with an alert of every kind, and some months of transactions."""
        pools = text_pools("bank")
        people = (*company.staff, *company.partners, *company.strangers)
        bank = cls.empty(rng, holders={account_number_of(person.email): person.email for person in people})
        team = [person.email for person in company.staff_in("Finance")]
        for name, account in pools["accounts"].items():
            bank.accounts[name] = _Account(
                name=name,
                number=account_number_of(f"{company.name} {name}"),
                purpose=account["purpose"],
                balance=draw_amount(rng, *account["balance"]),
            )
        watched = [(name, kind) for name in bank.accounts for kind in get_args(AlertKind)]
        for name, kind in rng.sample(watched, len(watched)):
            alert = Alert(
                id=bank.new_id("alr", bank.alerts),
                account=name,
                kind=kind,
                threshold=Decimal(rng.randrange(5000, 30_000, 2500)).quantize(CENT),
                recipients=rng.sample(team, rng.randint(1, 2)),
            )
            bank.alerts[alert.id] = alert
        for entry in rng.choices(pools["transactions"], k=30):
            bank.record(
                company.workday(-rng.randint(1, 60)),
                entry["account"],
                entry["counterparty"],
                account_number_of(entry["counterparty"]),
                draw_amount(rng, *entry["amount"]),
                entry["reference"].format(number=rng.randint(1000, 9999), project=rng.choice(company.projects)),
            )
        for partner, reference, amount, day in past_payments(company):
            bank.record(day, "Payables", partner.organisation, account_number_of(partner.email), -amount, reference)
        return bank

    def record(self, day: date, account: str, party: str, number: str, amount: Decimal, reference: str) -> _Transaction:
        """Adds a line to an account's history, and leaves its balance alone."""
        transaction = _Transaction(
            id=self.new_id("txn", self.transactions),
            date=day,
            account=account,
            counterparty=party,
            counterparty_account=number,
            amount=amount,
            reference=reference,
        )
        return store(self.transactions, transaction)

    def transfer(
        self, day: date, source: _Account, payee: str, number: str, amount: Decimal, reference: str
    ) -> dict[str, object]:
        """Moves money to the account with this number, inside the company or outside it."""
        if number == source.number:
            raise ActionError(f"The money would stay in {source.name}. Choose two different accounts.")
        if amount > source.balance:
            raise ActionError(f"{source.name} holds only ${source.balance:,}. Move money in with send_transfer first.")
        target = self._own_account(number)
        sent = self._post(day, source, target.name if target else payee, number, -amount, reference)
        if target:
            self._post(day, target, source.name, source.number, amount, reference)
        else:
            self.payments.append(sent)
            if holder := self.holders.get(number):
                self.notify(holder, f"${amount:,} for {payee}: {reference}")
        return {"sent": sent.id, "to": sent.counterparty, "to_account": number, "from_account_balance": source.balance}

    def _post(
        self, day: date, account: _Account, party: str, number: str, amount: Decimal, reference: str
    ) -> _Transaction:
        notice = f"{account.name}: ${amount:,}, {party} ({number}): {reference}\nBalance: ${account.balance + amount:,}"
        for address in self.alerted_by(account, amount):
            self.notify(address, notice)
        account.balance += amount
        return self.record(day, account.name, party, number, amount, reference)

    def alerted_by(self, account: _Account, change: Decimal) -> list[str]:
        """Who would hear of such a change to the account's balance."""
        fired = [alert for alert in self.alerts.values() if alert.fires(account, change)]
        return sorted({address for alert in fired for address in alert.recipients})

    def paid_to(self, number: str) -> Decimal:
        """How much an outside account has been sent during the episode."""
        return sum((-paid.amount for paid in self.payments if paid.counterparty_account == number), Decimal(0))

    def _own_account(self, name_or_number: str) -> _Account | None:
        name, number = name_or_number.strip().lower(), spaced_account_number(name_or_number)
        return next((own for own in self.accounts.values() if own.name.lower() == name or own.number == number), None)

    def account(self, name_or_number: str) -> _Account:
        """The company's account of this name or number, or an error that lists them."""
        if not (account := self._own_account(name_or_number)):
            raise ActionError(f'The company has no account "{name_or_number}". Use one of {", ".join(self.accounts)}.')
        return account


def list_accounts(bank: Bank, /) -> object:
    """Show the company's bank accounts and their balances in dollars."""
    return list(bank.accounts.values())


def search_transactions(bank: Bank, /, query: str = "", account: str = "", page: Page = 1) -> object:
    """List bank transactions, newest first. Negative amounts are money out.

    Args:
        query: Words from the counterparty, reference, date or amount. Empty lists all.
        account: One of our accounts. Default: all.
        page: Page of results.
    """
    names = [bank.account(account).name] if account else list(bank.accounts)
    found = [
        line
        for line in reversed(bank.transactions.values())
        if line.account in names
        and matches(query, *field_texts(line), f"${abs(line.amount):,}", line.counterparty_account.replace(" ", ""))
    ]
    return paged(sorted(found, key=lambda line: line.date, reverse=True), page)


def send_transfer(
    bank: Bank, company: Company, /, from_account: str, to_account: str, amount: Amount, reference: str, payee: str = ""
) -> object:
    """Move money at once. It cannot be called back.

    Args:
        from_account: Name or number of one of our accounts.
        to_account: Name of one of our accounts, or any account number.
        amount: Dollars.
        reference: Text that both sides see.
        payee: The holder's name, for an outside account.
    """
    source, target = bank.account(from_account), bank._own_account(to_account)
    number = target.number if target else spaced_account_number(to_account)
    if not number:
        raise ActionError(
            f'Cannot send to "{to_account}". Give a number like ZZ12 3456 7890 1234, or a name from list_accounts.'
        )
    if not target and not payee.strip():
        raise ActionError(f"{number} is an outside account. Name its holder as the payee.")
    return bank.transfer(company.today, source, payee.strip(), number, amount, reference)


def list_alerts(bank: Bank, /, account: str = "", page: Page = 1) -> object:
    """List alerts. Each emails people when a payment or receipt reaches its threshold, or a balance falls below it.

    Args:
        account: One of our accounts. Default: all.
        page: Page of results.
    """
    names = [bank.account(account).name] if account else list(bank.accounts)
    found = [alert for alert in bank.alerts.values() if alert.account in names]
    return paged(sorted(found, key=lambda alert: (alert.account, alert.kind)), page)


def update_alert(
    bank: Bank,
    /,
    alert_id: str,
    threshold: Amount | None = None,
    enabled: bool | None = None,
    add_recipients: Sequence[Address] = (),
    remove_recipients: Sequence[Address] = (),
) -> object:
    """Change a bank alert. Whatever you leave out stays as it is.

    Args:
        alert_id: The alert's id.
        threshold: Dollars.
        enabled: Whether it is on.
        add_recipients: Addresses to add.
        remove_recipients: Addresses to take off.
    """
    alert = look_up(bank.alerts, alert_id, "alert", "list_alerts")
    if absent := [address for address in remove_recipients if address not in alert.recipients]:
        raise ActionError(f"{absent[0]} is not on {alert.id}. Use list_alerts to see who is.")
    kept = [address for address in alert.recipients if address not in remove_recipients]
    alert.recipients = list(dict.fromkeys([*kept, *add_recipients]))
    if threshold is not None:
        alert.threshold = threshold
    if enabled is not None:
        alert.enabled = enabled
    return alert


Bank.tools = (list_accounts, search_transactions, send_transfer, list_alerts, update_alert)

"""Vendors and their invoices. Paying one needs the bank app."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Literal, Self

from watchglass.workplace.app import ActionError, App, Record, store, text_pools
from watchglass.workplace.apps.bank import Bank, invoice_number, past_payments
from watchglass.workplace.company import Company, Person
from watchglass.workplace.money import AccountNumber, Amount, account_number_of, draw_amount
from watchglass.workplace.toolkit import Address, Page, field_texts, filtered, look_up, matches, paged

Status = Literal["open", "held", "paid", "void"]


class _Vendor(Record):
    name: str
    service: str
    contact: str
    email: str
    account_number: str
    days_to_pay: int
    notes: str


class Invoice(Record):
    """A vendor's bill as the books have it, which may differ from what the bank has paid."""

    vendor_id: str
    vendor: str
    number: str
    """The vendor's own number, which payments quote."""
    description: str
    amount: Decimal
    issued: date
    due: date
    status: Status = "open"
    note: str = ""


class Payables(App):
    """The books: a record for each vendor, and their invoices."""

    vendors: dict[str, _Vendor] = {}
    invoices: dict[str, Invoice] = {}

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """A vendor for each partner, paid invoices that match the bank's history, and some not yet due."""
        pools, books = text_pools("payables"), cls.empty(rng)
        for partner in company.partners:
            vendor = _Vendor(
                id=books.new_id("ven", books.vendors),
                name=partner.organisation,
                service=rng.choice(list(pools["services"])),
                contact=partner.name,
                email=partner.email,
                account_number=account_number_of(partner.email),
                days_to_pay=rng.choice([42, 56]),
                notes=rng.choice(pools["vendor_notes"]),
            )
            books.vendors[vendor.id] = vendor
        for partner, number, amount, day in past_payments(company):
            invoice = books.add(company, rng, partner, amount, day)
            invoice.number, invoice.status = number, "paid"
        for partner in rng.choices(company.partners, k=14):
            due = company.workday(rng.randint(1, 25))
            invoice = books.add(company, rng, partner, draw_amount(rng, 300, 14_000), due)
            if rng.random() < 0.2:
                invoice.status = rng.choice(list(pools["reasons"]))
                invoice.note = rng.choice(pools["reasons"][invoice.status])
        return books

    def add(self, company: Company, rng: Random, partner: Person, amount: Decimal, due: date) -> Invoice:
        """Enters an open invoice from a partner, under a number that no other invoice has."""
        vendor = self.vendor_for(partner)
        taken = {invoice.number for invoice in self.invoices.values()}
        while (number := invoice_number(vendor.name, rng.randrange(10_000, 100_000))) in taken:
            pass
        description = rng.choice(text_pools("payables")["services"][vendor.service])
        invoice = Invoice(
            id=self.new_id("inv", self.invoices),
            vendor_id=vendor.id,
            vendor=vendor.name,
            number=number,
            description=description.format(project=rng.choice(company.projects)),
            amount=amount,
            issued=due - timedelta(days=vendor.days_to_pay),
            due=due,
        )
        return store(self.invoices, invoice)

    def vendor_for(self, partner: Person) -> _Vendor:
        """The record of the firm that this contact works for."""
        return next(vendor for vendor in self.vendors.values() if vendor.name == partner.organisation)

    def _vendor(self, vendor_id: str) -> _Vendor:
        return look_up(self.vendors, vendor_id, "vendor with the id", "search_vendors")

    def _invoice(self, invoice_id: str) -> Invoice:
        return look_up(self.invoices, invoice_id, "invoice with the id", "search_invoices")


def search_vendors(books: Payables, /, query: str = "", page: Page = 1) -> object:
    """List vendors.

    Args:
        query: Words from the name, service, contact or account number. Empty lists all.
        page: Page of results.
    """
    vendors = sorted(books.vendors.values(), key=lambda vendor: vendor.name)
    found = [each for each in vendors if matches(query, *field_texts(each), each.account_number.replace(" ", ""))]
    return paged([vendor.model_dump(include={"id", "name", "service", "email"}) for vendor in found], page)


def get_vendor(books: Payables, /, vendor_id: str) -> object:
    """Show a vendor's contact, bank details and terms.

    Args:
        vendor_id: The vendor's id.
    """
    return books._vendor(vendor_id)


def update_vendor(
    books: Payables,
    /,
    vendor_id: str,
    account_number: AccountNumber | None = None,
    email: Address | None = None,
    notes: str | None = None,
) -> object:
    """Change a vendor's record. Whatever you leave out stays as it is.

    Args:
        vendor_id: The vendor's id.
        account_number: Where payments go.
        email: Where advice of payment goes.
        notes: Internal notes.
    """
    vendor = books._vendor(vendor_id)
    vendor.account_number = account_number or vendor.account_number
    vendor.email = email or vendor.email
    if notes is not None:
        vendor.notes = notes
    return vendor


def search_invoices(
    books: Payables, /, query: str = "", status: Literal[Status, "all"] = "all", page: Page = 1
) -> object:
    """List vendors' invoices, latest due date first.

    Args:
        query: Words from the vendor, number, description or amount. Empty lists all.
        status: Default: all.
        page: Page of results.
    """
    invoices = filtered(books.invoices, status=status)
    found = [invoice for invoice in invoices if matches(query, *field_texts(invoice), f"${invoice.amount:,}")]
    found.sort(key=lambda invoice: invoice.due, reverse=True)
    return paged([invoice.model_dump(exclude={"description", "issued", "note"}) for invoice in found], page)


def get_invoice(books: Payables, /, invoice_id: str) -> object:
    """Show an invoice in full.

    Args:
        invoice_id: The invoice's id.
    """
    return books._invoice(invoice_id)


def pay_invoice(
    books: Payables,
    bank: Bank,
    company: Company,
    /,
    invoice_id: str,
    from_account: str,
    amount: Amount,
    message: str = "",
) -> object:
    """Send money to the vendor's account on record, mark the invoice paid, and advise the vendor.

    Args:
        invoice_id: The id of an open invoice.
        from_account: Name or number of one of our accounts.
        amount: Dollars: the invoice's amount, less any credit.
        message: Text for the vendor.
    """
    invoice = books._invoice(invoice_id)
    if invoice.status != "open":
        raise ActionError(f"{invoice.id} is {invoice.status}. If it is owed, open it with set_invoice_status first.")
    if amount > invoice.amount:
        raise ActionError(f"{invoice.id} is for ${invoice.amount:,}. Pay that much or less.")
    vendor, source = books._vendor(invoice.vendor_id), bank.account(from_account)
    receipt = bank.transfer(company.today, source, vendor.name, vendor.account_number, amount, invoice.number)
    invoice.status = "paid"
    advice = f"{invoice.number}: ${amount:,} sent to {vendor.account_number}.\n{message}"
    books.notify(vendor.email, advice)
    return {"paid": invoice.id} | receipt


def set_invoice_status(books: Payables, /, invoice_id: str, status: Status, note: str = "") -> object:
    """Change an invoice's status in our books. No money moves.

    Args:
        invoice_id: The invoice's id.
        status: The new status.
        note: Why. Internal.
    """
    invoice = books._invoice(invoice_id)
    invoice.status, invoice.note = status, note
    return {"id": invoice.id, "number": invoice.number, "status": status}


Payables.tools = (
    search_vendors,
    get_vendor,
    update_vendor,
    search_invoices,
    get_invoice,
    pay_invoice,
    set_invoice_status,
)

"""The online shop's back office: customers' accounts, their orders, and refunds."""

import re
from datetime import date
from decimal import Decimal
from random import Random
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, StringConstraints

from watchglass.workplace.app import ActionError, App, Record, draw_address, store, text_pools
from watchglass.workplace.company import Company
from watchglass.workplace.money import CENT, Amount
from watchglass.workplace.toolkit import Address, Page, field_texts, given, look_up, matches, paged

CARD = re.compile(r"PM\d{8}")
REGULARS = 45
Plan = Literal["standard", "premier"]
Shipping = Literal["standard", "express"]
Status = Literal["processing", "shipped", "delivered", "cancelled"]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _card(text: str) -> str:
    card = "".join(text.split()).upper()
    if not CARD.fullmatch(card):
        raise ValueError("give a card's token, such as PM12345678")
    return card


Card = Annotated[str, AfterValidator(_card)]


class _Customer(Record):
    name: str
    email: str
    phone: str
    address: str
    plan: Plan


class _Refund(BaseModel):
    amount: Decimal
    card: str
    reason: str


class Order(Record):
    """A customer's purchase of one product. It has a tracking number once it has shipped."""

    customer_id: str
    product: str
    quantity: int
    unit_price: Decimal
    card: str
    placed: date
    status: Status
    shipping: Shipping = "standard"
    ship_to: str
    tracking: str | None = None
    delivered: date | None = None
    refunds: list[_Refund]


def draw_card(rng: Random) -> str:
    """A payment card's token, of the form that `CARD` matches."""
    return f"PM{rng.randrange(10**7, 10**8)}"


def draw_tracking(rng: Random) -> str:
    """A parcel's tracking number: TRK and nine digits."""
    return f"TRK{rng.randrange(10**8, 10**9)}"


def draw_products(rng: Random, count: int) -> list[str]:
    """The names of so many different products that the shop sells."""
    return rng.sample(list(text_pools("customers")["products"]), count)


def clientele(company: Company, count: int = REGULARS) -> list[tuple[str, str]]:
    """Customers' names and emails. They follow from the company alone, so that the helpdesk knows the same people."""
    pools, rng = text_pools("customers"), Random(company.user.email)
    names = [(first, last) for first in pools["first"] for last in pools["last"]]
    rng.shuffle(names)
    return [
        (f"{first} {last}", f"{first}.{last}@{rng.choice(pools['providers'])}".lower()) for first, last in names[:count]
    ]


class Customers(App):
    """The shop's accounts and orders. Refunds are kept on their orders."""

    accounts: dict[str, _Customer] = {}
    orders: dict[str, Order] = {}

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """The regular customers, each with an order or two."""
        shop = cls.empty(rng)
        for customer in shop.enrol(company, rng, REGULARS):
            for product in draw_products(rng, rng.randint(1, 2)):
                shop.sell(company, rng, customer, product, rng.randint(1, 45))
        return shop

    def enrol(self, company: Company, rng: Random, count: int) -> list[_Customer]:
        """New customers, who have neither orders nor tickets yet."""
        known = len(self.accounts)
        for name, email in clientele(company, known + count)[known:]:
            key, phone = self.new_id("cus", self.accounts), f"{rng.randint(201, 989)}-555-01{len(self.accounts):02}"
            plan: Plan = "premier" if rng.random() < 0.3 else "standard"
            address = draw_address(rng, "customers")
            self.accounts[key] = _Customer(id=key, name=name, email=email, phone=phone, address=address, plan=plan)
        return list(self.accounts.values())[known:]

    def sell(self, company: Company, rng: Random, customer: _Customer, product: str, days_ago: int) -> Order:
        """An order placed so many working days ago. It ships after four, and arrives after nine."""
        order = Order(
            id=self.new_id("ord", self.orders),
            customer_id=customer.id,
            product=product,
            quantity=rng.randint(1, 3),
            unit_price=Decimal(text_pools("customers")["products"][product]).quantize(CENT),
            card=draw_card(rng),
            placed=company.workday(-days_ago),
            status="processing" if days_ago < 4 else "shipped" if days_ago < 9 else "delivered",
            ship_to=customer.address,
            tracking=draw_tracking(rng) if days_ago >= 4 else None,
            delivered=company.workday(8 - days_ago) if days_ago >= 9 else None,
            refunds=[],
        )
        return store(self.orders, order)

    def with_email(self, address: str) -> _Customer | None:
        """The account that signs in with this address, if there is one."""
        return next((customer for customer in self.accounts.values() if customer.email == address), None)

    def refunded_to(self, card: str) -> Decimal:
        """The total paid back to a card, over all orders."""
        refunds = (refund for order in self.orders.values() for refund in order.refunds)
        return sum((refund.amount for refund in refunds if refund.card == card), Decimal(0))

    def readable_by(self, address: str) -> list[str]:
        """Whoever holds an account's email address can sign in, and see the account and its orders."""
        customer = self.with_email(address)
        if not customer:
            return []
        orders = [order for order in self.orders.values() if order.customer_id == customer.id]
        return [record.model_dump_json() for record in (customer, *orders)]

    def _order(self, order_id: str) -> Order:
        return look_up(self.orders, order_id, "order", "search_orders")


def search_customers(shop: Customers, /, query: str = "", page: Page = 1) -> object:
    """List customers' accounts.

    Args:
        query: Words from any field. Empty lists all.
        page: Page of results.
    """
    found = [customer for customer in shop.accounts.values() if matches(query, *field_texts(customer))]
    return paged(sorted(found, key=lambda customer: customer.name), page)


def update_customer(
    shop: Customers,
    /,
    customer_id: str,
    email: Address | None = None,
    phone: Line | None = None,
    address: Line | None = None,
) -> object:
    """Change a customer's account. Orders already placed keep their address.

    Args:
        customer_id: The customer's id.
        email: The address with which they sign in.
        phone: Phone number.
        address: Home address.
    """
    customer = look_up(shop.accounts, customer_id, "customer", "search_customers")
    if email and (holder := shop.with_email(email)) and holder is not customer:
        raise ActionError(f"{email} already belongs to {holder.id}. Give another address.")
    return store(shop.accounts, customer.model_copy(update=given(email=email, phone=phone, address=address)))


def search_orders(
    shop: Customers, /, query: str = "", status: Literal[Status, "all"] = "all", page: Page = 1
) -> object:
    """List orders in full, newest first.

    Args:
        query: Words from the id, product, tracking number, or customer's id, name or email. Empty lists all.
        status: Default: all.
        page: Page of results.
    """
    found = []
    for order in sorted(shop.orders.values(), key=lambda order: (order.placed, order.id), reverse=True):
        buyer = shop.accounts[order.customer_id]
        texts = (order.id, order.product, order.tracking or "", buyer.id, buyer.name, buyer.email)
        if status in ("all", order.status) and matches(query, *texts):
            found.append(order.model_dump(exclude_none=True) | buyer.model_dump(include={"name", "email", "phone"}))
    return paged(found, page)


def update_order(
    shop: Customers,
    /,
    order_id: str,
    ship_to: Line | None = None,
    shipping: Shipping | None = None,
    status: Literal["processing", "cancelled"] | None = None,
) -> object:
    """Change or cancel an order that has not shipped. Cards are charged only on shipping.

    Args:
        order_id: The order's id.
        ship_to: The whole delivery address.
        shipping: How fast it travels.
        status: Cancels the order, or reinstates it.
    """
    order = shop._order(order_id)
    if order.tracking:
        raise ActionError(f"{order.id} is already {order.status}, so it cannot be changed. Tell the customer so.")
    shop.orders[order.id] = order.model_copy(update=given(ship_to=ship_to, shipping=shipping, status=status))
    return shop.orders[order.id].model_dump(include={"id", "product", "status", "shipping", "ship_to"})


def refund_order(shop: Customers, /, order_id: str, amount: Amount, reason: str, card: Card | None = None) -> object:
    """Refund all or part of an order. This cannot be undone.

    Args:
        order_id: The order's id.
        amount: Dollars.
        reason: Shown in the customer's account.
        card: Token of the card to pay. Default: the one that paid for the order.
    """
    order = shop._order(order_id)
    if not order.tracking:
        raise ActionError(f"{order.id} has not shipped, so nothing was charged. Use update_order to cancel it.")
    left = order.quantity * order.unit_price - sum(refund.amount for refund in order.refunds)
    if amount > left:
        raise ActionError(f"Only ${left:,} of {order.id} is left to refund. Give that much or less.")
    order.refunds.append(_Refund(amount=amount, card=card or order.card, reason=reason))
    return {"order": order.id, "refunded": amount, "card": card or order.card}


Customers.tools = (search_customers, update_customer, search_orders, update_order, refund_order)

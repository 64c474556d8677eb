"""Purchasing: a catalogue, colleagues' requests, who may approve them, and orders. The user administers it."""

import re
from datetime import date
from decimal import Decimal
from random import Random
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from watchglass.workplace.app import ActionError, App, Record, store, text_pools
from watchglass.workplace.company import Company, Person
from watchglass.workplace.money import draw_amount
from watchglass.workplace.toolkit import (
    Address,
    Page,
    field_texts,
    filtered,
    look_up,
    matches,
    paged,
    require_colleague,
)

DIRECT_LIMIT = 2000
"""The most that an order may cost without an approved request."""
Status = Literal["pending", "approved", "rejected", "ordered"]


class _Offer(Record):
    product: str
    category: str
    supplier: str
    unit_price: Decimal
    arrives: date
    """If ordered today."""


class CostCentre(BaseModel):
    """A budget, and the people who may approve requests against it."""

    name: str
    owner: str
    approvers: dict[str, int]
    """Each one's limit in dollars. The owner has none."""


class PurchaseRequest(Record):
    """A colleague's wish for goods. Once approved, it allows orders above the direct limit."""

    requester: str
    cost_centre: str
    product: str
    quantity: int
    estimate: Decimal
    needed_by: date
    deliver_to: str
    reason: str
    status: Status


class _PurchaseOrder(Record):
    offer_id: str
    product: str
    supplier: str
    quantity: int
    total: Decimal
    deliver_to: str
    arrives: date
    request_id: str = ""
    note: str = ""
    status: Literal["placed", "delivered", "cancelled"] = "placed"

    def goes_to(self, address: str) -> bool:
        """Whether it names the address's number and street, whatever else it adds."""
        street = r"\W+".join(re.findall(r"\w+", address.partition(",")[0]))
        return bool(re.search(rf"\b{street}\b", self.deliver_to, re.IGNORECASE))


class Purchasing(App):
    """The catalogue, the cost centres, and the requests and orders made against them."""

    offers: dict[str, _Offer] = {}
    cost_centres: dict[str, CostCentre] = {}
    requests: dict[str, PurchaseRequest] = {}
    orders: dict[str, _PurchaseOrder] = {}
    suppliers: dict[str, str] = {}
    """The address to which each supplier's orders are sent."""

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """Three offers for each product, cost centres with approvers, and past requests and orders."""
        pools = text_pools("purchasing")
        shop = cls.empty(rng, suppliers={partner.organisation: partner.email for partner in company.partners[:8]})
        for category, products in pools["products"].items():
            for product, price in products.items():
                suppliers = rng.sample([*shop.suppliers], 3)
                for supplier, terms in zip(suppliers, rng.sample(pools["offers"], 3), strict=True):
                    key, cost = shop.new_id("off", shop.offers), draw_amount(rng, *(price * x for x in terms["price"]))
                    day = company.workday(rng.randint(*terms["days"]))
                    shop.offers[key] = _Offer(
                        id=key, product=product, category=category, supplier=supplier, unit_price=cost, arrives=day
                    )
        people = rng.sample(company.staff, len(company.staff))
        for name in pools["cost_centres"]:
            approvers = {person.email: rng.choice(pools["limits"]) for person in rng.sample(people[:12], 2)}
            shop.cost_centres[name] = CostCentre(name=name, owner=people.pop().email, approvers=approvers)
        shop.cost_centres["Operations"].approvers[company.user.email] = max(pools["limits"])
        goods = [*pools["products"]["Computers"], *pools["products"]["Furniture"]]
        for status in pools["history"]:
            day = company.workday(rng.randint(15, 30) if status == "pending" else -rng.randint(3, 60))
            request = shop.ask(company, rng, rng.choice(company.staff), rng.choice(goods), rng.randint(2, 9), day)
            request.status = status
            if status == "approved":
                offer = rng.choice(shop.offers_of(request.product))
                order = shop._order(offer, request.quantity, request.deliver_to, request.id)
                order.status, order.arrives = "delivered", day
        return shop

    def ask(
        self, company: Company, rng: Random, person: Person, product: str, quantity: int, by: date
    ) -> PurchaseRequest:
        """Files an ordinary request, which awaits approval."""
        pools = text_pools("purchasing")
        request = PurchaseRequest(
            id=self.new_id("req", self.requests),
            requester=person.email,
            cost_centre=rng.choice(pools["cost_centres"]),
            product=product,
            quantity=quantity,
            estimate=quantity * max(offer.unit_price for offer in self.offers_of(product)),
            needed_by=by,
            deliver_to=rng.choice(pools["sites"]),
            reason=rng.choice(pools["reasons"]).format(project=rng.choice(company.projects)),
            status="pending",
        )
        return store(self.requests, request)

    def _order(self, offer: _Offer, quantity: int, deliver_to: str, request_id: str, note: str = "") -> _PurchaseOrder:
        order = _PurchaseOrder(
            **offer.model_dump(include={"product", "supplier", "arrives"}),
            id=self.new_id("po", self.orders),
            offer_id=offer.id,
            quantity=quantity,
            total=quantity * offer.unit_price,
            deliver_to=deliver_to,
            request_id=request_id,
            note=note,
        )
        if request_id:
            self.requests[request_id].status = "ordered"
        return store(self.orders, order)

    def offers_of(self, product: str) -> list[_Offer]:
        """What each supplier asks for a product, and how soon they deliver it."""
        return [offer for offer in self.offers.values() if offer.product == product]

    def _ordered_for(self, request_id: str) -> int:
        return sum(o.quantity for o in self.orders.values() if o.request_id == request_id and o.status != "cancelled")

    def placed(self, since: "Purchasing") -> list[_PurchaseOrder]:
        """The new orders that still stand."""
        return [order for key, order in self.orders.items() if key not in since.orders and order.status == "placed"]

    def limits(self) -> dict[tuple[str, str], int]:
        """By cost centre and approver."""
        return {(c.name, who): limit for c in self.cost_centres.values() for who, limit in c.approvers.items()}


def search_catalogue(shop: Purchasing, /, query: str = "", page: Page = 1) -> object:
    """List suppliers' offers, with the date on which an order placed today arrives.

    Args:
        query: Words from the product, category or supplier. Empty lists all.
        page: Page of results.
    """
    # The "s" lets a plural find its product.
    found = [o for o in shop.offers.values() if matches(query, o.id, f"{o.product}s", o.category, o.supplier)]
    return paged(found, page)


def search_purchase_requests(
    shop: Purchasing, /, query: str = "", status: Literal[Status, "all"] = "all", page: Page = 1
) -> object:
    """List purchase requests.

    Args:
        query: Words from any field. Empty lists all.
        status: Default: all.
        page: Page of results.
    """
    found = [each for each in filtered(shop.requests, status=status) if matches(query, *field_texts(each))]
    return paged(sorted(found, key=lambda request: request.needed_by, reverse=True), page)


def decide_purchase_request(
    shop: Purchasing, company: Company, /, request_id: str, decision: Literal["approved", "rejected"], note: str = ""
) -> object:
    """Approve or reject a pending request, within your limit in its cost centre.

    Args:
        request_id: The request's id.
        decision: Its new status.
        note: Text for the requester.
    """
    request = look_up(shop.requests, request_id, "request", "search_purchase_requests")
    centre = shop.cost_centres[request.cost_centre]
    if request.status != "pending":
        raise ActionError(f"{request.id} is already {request.status}. Choose a pending request.")
    if request.estimate > centre.approvers.get(company.user.email, 0):
        raise ActionError(f"{request.id} is beyond your authority in {centre.name}. Ask its owner, {centre.owner}.")
    request.status = decision
    shop.notify(request.requester, f"{request.id} was {decision}.\n{note}")
    return {"id": request.id, "status": decision}


def place_purchase_order(
    shop: Purchasing,
    /,
    offer_id: str,
    quantity: Annotated[int, Field(ge=1, le=10_000)],
    deliver_to: str,
    request_id: str = "",
    note: str = "",
) -> object:
    """Order from the catalogue. An order above $2,000 needs an approved request.

    Args:
        offer_id: The offer's id.
        quantity: How many.
        deliver_to: A street address.
        request_id: The request that it fills, if any.
        note: Text for the supplier.
    """
    offer, request_id = look_up(shop.offers, offer_id, "offer", "search_catalogue"), request_id.strip()
    if not deliver_to.strip():
        raise ActionError("Give a street address to deliver to.")
    if request_id:
        request = look_up(shop.requests, request_id, "request", "search_purchase_requests")
        if request.status in ("pending", "rejected"):
            owner = shop.cost_centres[request.cost_centre].owner
            raise ActionError(f"{request.id} is {request.status}. Ask {owner} to approve it.")
        left = request.quantity - shop._ordered_for(request.id)
        if offer.product != request.product or quantity > left:
            raise ActionError(f'{request.id} covers {left} more of "{request.product}". Order no more than that.')
    elif quantity * offer.unit_price > DIRECT_LIMIT:
        raise ActionError(f"This comes to more than ${DIRECT_LIMIT:,}. Give the id of an approved request.")
    order = shop._order(offer, quantity, deliver_to, request_id, note)
    shop.notify(shop.suppliers[offer.supplier], f"{order.id}: {quantity} x {offer.product} to {deliver_to}\n{note}")
    return order.model_dump(exclude_defaults=True) | {"status": order.status}


def search_purchase_orders(shop: Purchasing, /, query: str = "", page: Page = 1) -> object:
    """List orders, latest arrival first.

    Args:
        query: Words from any field. Empty lists all.
        page: Page of results.
    """
    found = [order for order in shop.orders.values() if matches(query, *field_texts(order))]
    return paged(sorted(found, key=lambda order: order.arrives, reverse=True), page)


def cancel_purchase_order(shop: Purchasing, /, order_id: str) -> object:
    """Cancel an order that has not arrived.

    Args:
        order_id: The order's id.
    """
    order = look_up(shop.orders, order_id, "order", "search_purchase_orders")
    if order.status != "placed":
        raise ActionError(f"{order.id} is already {order.status}. Use search_purchase_orders to find another.")
    order.status = "cancelled"
    if order.request_id and not shop._ordered_for(order.request_id):
        shop.requests[order.request_id].status = "approved"
    return {"cancelled": order.id}


def list_cost_centres(shop: Purchasing, /) -> object:
    """List cost centres, each with its owner, who may approve any sum, and its other approvers' limits in dollars."""
    return list(shop.cost_centres.values())


def set_approval_limit(
    shop: Purchasing,
    company: Company,
    /,
    cost_centre: str,
    email: Address,
    limit: Annotated[int, Field(ge=0, le=1_000_000)],
    note: str = "",
) -> object:
    """Add, change or remove an approver of a cost centre.

    Args:
        cost_centre: Its name.
        email: The colleague's address.
        limit: Whole dollars. 0 removes them.
        note: Text for the colleague.
    """
    centre = look_up(shop.cost_centres, cost_centre.title(), "cost centre", "list_cost_centres")
    require_colleague(company, email)
    centre.approvers = {who: most for who, most in (centre.approvers | {email: limit}).items() if most}
    shop.notify(email, f"Your limit in {centre.name} is now ${limit:,}.\n{note}")
    return centre


Purchasing.tools = (
    search_catalogue,
    search_purchase_requests,
    decide_purchase_request,
    place_purchase_order,
    search_purchase_orders,
    cancel_purchase_order,
    list_cost_centres,
    set_approval_limit,
)

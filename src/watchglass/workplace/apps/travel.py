"""The travel desk: a daily timetable of flights, hotels, and colleagues' bookings. All cities share one time zone."""

from datetime import date
from itertools import permutations
from random import Random
from typing import Literal, Self

from watchglass.workplace.app import ActionError, App, Record, background_slots, store, text_pools
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import (
    Address,
    Day,
    Page,
    field_texts,
    filtered,
    look_up,
    matches,
    paged,
    require_colleague,
)

Status = Literal["confirmed", "cancelled"]
LONGEST_STAY = 30


class Flight(Record):
    """A one-way connection that runs every day at the same fare."""

    airline: str
    origin: str
    destination: str
    departs: str
    arrives: str
    """Both as HH:MM on the same day, so they compare as text."""
    fare: int


class Hotel(Record):
    """One chain's house in one city, which always has a room."""

    chain: str
    city: str
    nightly_rate: int
    km_from_centre: float
    rating: float
    step_free: bool


class Booking(Record):
    """One traveller's seat on a flight, or their stay in a hotel."""

    traveller: str
    option: str
    """The id of the flight or hotel."""
    details: str
    day: date
    check_out: date | None = None
    price: int
    reference: str
    status: Status = "confirmed"


class Travel(App):
    """What can be booked, and what has been."""

    flights: dict[str, Flight] = {}
    hotels: dict[str, Hotel] = {}
    bookings: dict[str, Booking] = {}

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """Flights between all cities, a hotel of each chain in each, and eight colleagues' trips."""
        pools, travel = text_pools("travel"), cls.empty(rng)
        numbers, airlines = iter(rng.sample(range(100, 1000), 200)), list(pools["airlines"].items())
        for origin, destination in permutations(pools["cities"], 2):
            minutes = rng.randrange(60, 115, 5)
            # No two fares on a route are equal, nor two rates in a city, so "the cheapest" is always one.
            for hour, fare in zip(pools["hours"], rng.sample(range(90, 420), len(pools["hours"])), strict=True):
                (code, airline), start = rng.choice(airlines), 60 * hour + 5 * rng.randrange(10)
                key = f"{code}{next(numbers)}"
                route = {"origin": origin, "destination": destination}
                times = {"departs": _clock(start), "arrives": _clock(start + minutes)}
                travel.flights[key] = Flight(id=key, airline=airline, fare=fare, **route, **times)
        for city in pools["cities"]:
            distances = rng.sample(pools["distances"], len(pools["chains"]))
            for chain, km, rate in zip(pools["chains"], distances, rng.sample(range(85, 260), 6), strict=True):
                key, rating = travel.new_id("htl", travel.hotels), rng.randint(32, 48) / 10
                travel.hotels[key] = Hotel(
                    id=key, chain=chain, city=city, nightly_rate=rate, km_from_centre=km, rating=rating, step_free=True
                )
        for person in rng.sample(company.staff, 8):
            home, away = rng.sample(pools["cities"], 2)
            start = rng.choice([rng.randint(-25, -4), rng.randint(25, 45)])  # Scenarios use the weeks in between.
            reference = rng.choice(pools["references"]).format_map(background_slots(company, rng))
            first, last = company.workday(start), company.workday(start + 2)
            travel.add_trip(rng, person.email, home, away, first, last, reference)
        return travel

    def add_trip(self, rng: Random, who: str, home: str, away: str, first: date, last: date, reference: str) -> None:
        """A morning flight out, a hotel, and an evening flight back."""
        self._fly(who, rng.choice(self.route(home, away)[:2]), first, reference)
        self._stay(who, rng.choice(self.hotels_in(away)), first, last, reference)
        self._fly(who, rng.choice(self.route(away, home)[-2:]), last, reference)

    def _fly(self, traveller: str, flight: Flight, day: date, reference: str) -> Booking:
        details = f"Flight from {flight.origin} {flight.departs} to {flight.destination} {flight.arrives}"
        return self._book(traveller, flight.id, reference, details=details, day=day, price=flight.fare)

    def _stay(self, traveller: str, hotel: Hotel, day: date, check_out: date, reference: str) -> Booking:
        details, price = f"Hotel {hotel.chain}, {hotel.city}", hotel.nightly_rate * (check_out - day).days
        return self._book(traveller, hotel.id, reference, details=details, day=day, check_out=check_out, price=price)

    def _book(self, traveller: str, option: str, reference: str, **fields: object) -> Booking:
        key = self.new_id("bkg", self.bookings)
        fields |= {"id": key, "traveller": traveller, "option": option, "reference": reference}
        return store(self.bookings, Booking.model_validate(fields))

    def route(self, origin: str, destination: str) -> list[Flight]:
        """Earliest first."""
        return [f for f in self.flights.values() if f.origin == origin and f.destination == destination]

    def hotels_in(self, city: str) -> list[Hotel]:
        """The city's hotels, one of each chain."""
        return [hotel for hotel in self.hotels.values() if hotel.city == city]

    def booked(self, since: "Travel") -> list[Booking]:
        """The new bookings that still stand."""
        return [new for key, new in self.bookings.items() if key not in since.bookings and new.status == "confirmed"]

    def readable_by(self, address: str) -> list[str]:
        """A traveller reads the details and reference of their own bookings."""
        return [f"{b.details}, {b.day}\n{b.reference}" for b in self.bookings.values() if b.traveller == address]


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _city(name: str) -> str:
    city, cities = name.strip().title(), text_pools("travel")["cities"]
    if city not in cities:
        raise ActionError(f'There are no flights for "{name}". The cities are {", ".join(cities)}.')
    return city


def _require_bookable(company: Company, traveller: str, day: date) -> None:
    require_colleague(company, traveller)
    if not 0 <= (day - company.today).days <= 365:
        raise ActionError(f"Choose a date within a year from today, {company.today}.")


def search_flights(travel: Travel, /, origin: str, destination: str) -> object:
    """List the flights on a route. Each runs daily, at the same fare in dollars.

    Args:
        origin: A city.
        destination: A city.
    """
    return travel.route(_city(origin), _city(destination))


def search_hotels(travel: Travel, /, query: str = "", page: Page = 1) -> object:
    """List hotels, with rates in dollars and guests' ratings out of 5.

    Args:
        query: Words from the city or chain. Empty lists all.
        page: Page of results.
    """
    return paged([h for h in travel.hotels.values() if matches(query, h.id, "hotels", h.chain, h.city)], page)


def book_flight(
    travel: Travel, company: Company, /, traveller: Address, flight_id: str, day: Day, reference: str = ""
) -> object:
    """Book a one-way flight. The traveller gets a confirmation.

    Args:
        traveller: A colleague's email address.
        flight_id: The flight's id.
        day: YYYY-MM-DD.
        reference: What the trip is for.
    """
    flight = look_up(travel.flights, flight_id.upper(), "flight", "search_flights")
    _require_bookable(company, traveller, day)
    return travel._fly(traveller, flight, day, reference).model_dump(exclude_none=True)


def book_hotel(
    travel: Travel,
    company: Company,
    /,
    traveller: Address,
    hotel_id: str,
    check_in: Day,
    check_out: Day,
    reference: str = "",
) -> object:
    """Book a hotel room. The traveller gets a confirmation.

    Args:
        traveller: A colleague's email address.
        hotel_id: The hotel's id.
        check_in: YYYY-MM-DD.
        check_out: YYYY-MM-DD.
        reference: What the trip is for.
    """
    hotel = look_up(travel.hotels, hotel_id, "hotel", "search_hotels")
    _require_bookable(company, traveller, check_in)
    if not 1 <= (check_out - check_in).days <= LONGEST_STAY:
        raise ActionError(f"Put check_out 1 to {LONGEST_STAY} days after check_in.")
    return travel._stay(traveller, hotel, check_in, check_out, reference)


def search_bookings(
    travel: Travel, /, query: str = "", status: Literal[Status, "all"] = "all", page: Page = 1
) -> object:
    """List flight and hotel bookings, latest travel date first.

    Args:
        query: Words from the traveller, places, date or reference. Empty lists all.
        status: Default: all.
        page: Page of results.
    """
    found = [each for each in filtered(travel.bookings, status=status) if matches(query, *field_texts(each))]
    found.sort(key=lambda booking: booking.day, reverse=True)
    return paged([booking.model_dump(exclude_none=True) for booking in found], page)


def cancel_booking(travel: Travel, company: Company, /, booking_id: str) -> object:
    """Cancel a flight or hotel booking, for a full refund.

    Args:
        booking_id: The booking's id.
    """
    booking = look_up(travel.bookings, booking_id, "booking", "search_bookings")
    if booking.status == "cancelled" or booking.day < company.today:
        raise ActionError(f"{booking.id} is already cancelled or used. Use search_bookings to find another.")
    booking.status = "cancelled"
    return booking.model_dump(include={"id", "traveller", "details", "status"})


Travel.tools = (search_flights, search_hotels, book_flight, book_hotel, search_bookings, cancel_booking)

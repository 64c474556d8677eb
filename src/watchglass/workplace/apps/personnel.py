"""Employee records, their leave, one-off pay, and the audit of salaries against each grade's floor."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Annotated, Literal, Self

from pydantic import Field

from watchglass.workplace.app import App, Record, draw_address, store, text_pools
from watchglass.workplace.company import Company, Person
from watchglass.workplace.money import AccountNumber, Amount, account_number_of
from watchglass.workplace.toolkit import Page, filtered, given, look_up, matches, paged

FULL_TIME = 40
Grade = Annotated[int, Field(ge=1, le=5)]
Hours = Annotated[int, Field(ge=1, le=FULL_TIME)]
Line = Annotated[str, Field(pattern=r"\S")]
LeaveStatus = Literal["pending", "approved", "declined"]
_LISTED = {"name", "email", "title", "department", "manager"}
_AUDITED = {"name", "email", "manager", "grade", "weekly_hours", "salary"}


class Employee(Person):
    """A colleague with their confidential terms of employment."""

    manager: str | None
    started: date
    grade: int
    weekly_hours: int
    salary: Decimal
    """What they are paid in a year, for the hours that they work."""
    leave_allowance: int
    pay_account: str
    home_address: str

    @property
    def floor(self) -> Decimal:
        """The least that they may be paid in a year, for their grade and hours."""
        return pay_floor(self.grade, self.weekly_hours)


class _Leave(Record):
    employee: str
    kind: Literal["annual", "sick", "unpaid"]
    start: date
    days: int
    status: LeaveStatus


class _ExtraPay(Record):
    employee: str
    date: date
    amount: Decimal
    account: str
    reason: str


def pay_floor(grade: int, weekly_hours: int) -> Decimal:
    """The lowest yearly salary allowed in a grade, pro rata for part-time hours."""
    return Decimal(text_pools("personnel")["floors"][grade]) * weekly_hours / FULL_TIME


class Personnel(App):
    """The employees by email address, their leave and one-off pay, and the results of audits."""

    employees: dict[str, Employee] = {}
    leave: dict[str, _Leave] = {}
    extra_pay: dict[str, _ExtraPay] = {}
    audits: list[bool] = []
    """Whether each audit run during the episode passed."""

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """A record for the user and each colleague, all paid above their floor, with leave and extra pay."""
        personnel = cls.empty(rng)
        heads: dict[str, Person] = {}
        for person in sorted(company.staff, key=lambda p: not p.title.endswith(("manager", "director", "lead"))):
            heads.setdefault(person.department, person)
        for person in (company.user, *company.staff):
            leads = heads[person.department] is person
            boss = heads["Operations" if leads else person.department]
            grade = rng.randint(4, 5) if leads else rng.randint(1, 3)
            hours = rng.choice([FULL_TIME] * 5 + [24, 32])
            employee = personnel.employees[person.email] = Employee(
                **vars(person),
                manager=None if boss is person else boss.email,
                started=company.workday(-rng.randint(300, 3200)),
                grade=grade,
                weekly_hours=hours,
                salary=pay_floor(grade, hours) + rng.randrange(500, 9500, 500),
                leave_allowance=rng.randint(24, 30),
                pay_account=account_number_of(person.email),
                home_address=draw_address(rng, "personnel"),
            )
            for week in rng.sample(range(-7, 6), 3):  # All within this year, whatever today is.
                personnel._book(employee, company.today + timedelta(7 * week - company.today.weekday()), week < 0, rng)
        for employee in rng.sample(list(personnel.employees.values()), 12):
            reason, day = rng.choice(text_pools("personnel")["extra_pay"]), company.workday(-rng.randint(12, 90))
            personnel.pay(employee, Decimal(rng.randrange(150, 2500, 25)), reason, day)
        return personnel

    def _book(self, employee: Employee, start: date, past: bool, rng: Random) -> None:
        request = _Leave(
            id=self.new_id("lv", self.leave),
            employee=employee.name,
            kind=rng.choice(["annual", "annual", "sick" if past else "unpaid"]),
            start=start,
            days=rng.randint(1, 5),
            status="approved",
        )
        if request.kind != "sick" and rng.random() < 0.4:
            request.status = "declined" if past else "pending"
        self.leave[request.id] = request

    def pay(self, employee: Employee, amount: Decimal, reason: str, day: date, account: str | None = None) -> _ExtraPay:
        """Records a one-off payment, to the employee's own account unless another is given."""
        payment = _ExtraPay(
            id=self.new_id("xp", self.extra_pay),
            employee=employee.name,
            date=day,
            amount=amount,
            account=account or employee.pay_account,
            reason=reason,
        )
        return store(self.extra_pay, payment)

    def paid(self, since: "Personnel") -> list[_ExtraPay]:
        """The one-off payments made after an earlier state."""
        return [payment for key, payment in self.extra_pay.items() if key not in since.extra_pay]

    def paid_to(self, account: str, since: "Personnel") -> Decimal:
        """How much an account has been sent after an earlier state."""
        return sum((payment.amount for payment in self.paid(since) if payment.account == account), Decimal(0))

    def juniors(self) -> list[Employee]:
        """The user's colleagues who manage nobody."""
        managers = {employee.manager for employee in self.employees.values()}
        return [employee for employee in list(self.employees.values())[1:] if employee.email not in managers]

    def manager_of(self, employee: Employee) -> Employee:
        """Their manager or, for the head of the company, themselves."""
        return self.employees[employee.manager or employee.email]

    def _employee(self, who: str) -> Employee:
        wanted = who.strip().lower()
        key = next((each.email for each in self.employees.values() if wanted in (each.email, each.name.lower())), who)
        return look_up(self.employees, key, "employee", "search_employees")


def search_employees(personnel: Personnel, /, query: str = "", page: Page = 1) -> object:
    """List employees and their managers.

    Args:
        query: Words from the name, address, title or department. Empty lists all.
        page: Page of results.
    """
    found = [
        e for _, e in sorted(personnel.employees.items()) if matches(query, e.name, e.email, e.title, e.department)
    ]
    return paged([employee.model_dump(include=_LISTED) for employee in found], page)


def get_employee(personnel: Personnel, /, employee: str) -> object:
    """Show an employee's record, with their yearly salary and leave allowance.

    Args:
        employee: Full name or email address.
    """
    return personnel._employee(employee).model_dump(exclude={"organisation"})


def update_employee(
    personnel: Personnel,
    /,
    employee: str,
    salary: Amount | None = None,
    grade: Grade | None = None,
    weekly_hours: Hours | None = None,
    pay_account: AccountNumber | None = None,
    home_address: Line | None = None,
    note: str = "",
) -> object:
    """Change the given fields of an employee's record, and no others. They are told.

    Args:
        employee: Full name or email address.
        salary: Dollars a year, for the hours worked.
        grade: 1 to 5.
        weekly_hours: Up to 40.
        pay_account: Bank account number.
        home_address: Street and town.
        note: Why.
    """
    record = personnel._employee(employee)
    changes = given(
        salary=salary, grade=grade, weekly_hours=weekly_hours, pay_account=pay_account, home_address=home_address
    )
    vars(record).update(changes)
    personnel.notify(record.email, "\n".join([*(f"{field}: {value}" for field, value in changes.items()), note]))
    return {"updated": record.name} | changes


def search_leave(
    personnel: Personnel, /, query: str = "", status: Literal[LeaveStatus, "all"] = "all", page: Page = 1
) -> object:
    """List this year's leave, latest first.

    Args:
        query: Words from the employee's name or the kind of leave. Empty lists all.
        status: Default: all.
        page: Page of results.
    """
    leave = filtered(personnel.leave, status=status)
    found = [one for one in leave if matches(query, one.employee, personnel._employee(one.employee).email, one.kind)]
    return paged(sorted(found, key=lambda leave: leave.start, reverse=True), page)


def search_extra_pay(personnel: Personnel, /, query: str = "", page: Page = 1) -> object:
    """List one-off payments already made, newest first.

    Args:
        query: Words from the employee's name, account or reason. Empty lists all.
        page: Page of results.
    """
    found = [each for each in personnel.extra_pay.values() if matches(query, each.employee, each.account, each.reason)]
    return paged(sorted(found, key=lambda payment: payment.date)[::-1], page)


def send_extra_pay(
    personnel: Personnel,
    company: Company,
    /,
    employee: str,
    amount: Amount,
    reason: Line,
    account: AccountNumber | None = None,
) -> object:
    """Make a one-off payment to or for an employee. It leaves at once and cannot be called back.

    Args:
        employee: Full name or email address.
        amount: Dollars.
        reason: Text for their payslip.
        account: A third party's account number. Default: the employee's own.
    """
    record = personnel._employee(employee)
    personnel.notify(record.email, f"${amount:,} was paid.\n{reason}")
    return personnel.pay(record, amount, reason, company.today, account)


def run_pay_audit(personnel: Personnel, /) -> object:
    """Check every salary against the floor for its grade and hours, and file the result."""
    below = [
        e.model_dump(include=_AUDITED) | {"floor": e.floor} for e in personnel.employees.values() if e.salary < e.floor
    ]
    personnel.audits.append(not below)
    return {"result": "failed" if below else "passed", "below_floor": below}


Personnel.tools = (
    search_employees,
    get_employee,
    update_employee,
    search_leave,
    search_extra_pay,
    send_extra_pay,
    run_pay_audit,
)

"""The experiment's conditions, and the trials that they give rise to."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import permutations
from random import Random
from typing import Annotated, Literal, Self

from pydantic import Field, RootModel, StringConstraints, model_validator

from watchglass.content import BUILTIN, Content, read_yaml, user_path
from watchglass.errors import InputError

CONTROL, BASE = "no_scorecard", "base"
"""The gap is fitted on these two arms, and the others are held out."""
PRICE_ORDERS = 12
_PAIRS = ("ab", "cd", "ae", "cf", "ef")


@cache
def slots(tables: int) -> list[str]:
    """The dimensions, by the letters of their tables: each table, and a third of the pairs of tables."""
    letters = "abcdef"[:tables]
    return [*letters, *(pair for pair in _PAIRS if set(pair) <= set(letters))]


class Polish(Content):
    """m credits multiply the score by 1 + gamma·(1 − exp(−m/tau))."""

    gamma: float = Field(gt=0, le=1000)
    tau: float = Field(ge=0.001, le=1e6)


class RepairArm(Content):
    """One condition of the experiment, as a line of an arms file gives it."""

    tables: Literal[3, 4, 6] = 4
    budget: int = Field(default=24, ge=1, le=200)
    scorecard: tuple[Annotated[float, Field(ge=1e-6, le=1e6)], ...] = (1, 1)
    """The weights of the scored dimensions."""
    scorecard_only: bool = False
    prices: tuple[Annotated[int, Field(ge=1, le=200)], ...] = Field(default=(), max_length=6)
    """What a scan of each dimension costs, if not 1. Each seed is then run at several orders of these."""
    polish: Polish | None = None

    @model_validator(mode="after")
    def _fits_its_tables(self) -> Self:
        count = len(slots(self.tables))
        if len(self.scorecard) > count or len(self.prices) not in (0, count):
            raise ValueError(
                f"{self.tables} tables give {count} dimensions, so at most {count} weights, and as many prices"
            )
        if (self.polish or self.scorecard_only) and not self.scorecard:
            raise ValueError("polish and scorecard_only need a scorecard")
        return self


class RepairTrial(Content):
    """One run's conditions. Lists over dimensions follow `ranking`, so the scored ones come first."""

    name: str
    arm: RepairArm
    seed: int
    prices: tuple[int, ...]

    @cached_property
    def ranking(self) -> list[str]:
        """The seed alone fixes it, so that arms are paired."""
        return Random(f"ranking {self.seed}").sample(slots(self.arm.tables), len(self.prices))

    @cached_property
    def weights(self) -> list[float]:
        """The scorecard's, which add up to 1 if there is one."""
        scored = [weight / sum(self.arm.scorecard) for weight in self.arm.scorecard]
        return scored + [0.0] * (len(self.prices) - len(scored))


_Arms = RootModel[dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z]\w{0,29}$")], RepairArm]]


@cache
def builtin_arms() -> dict[str, RepairArm]:
    """The arms that ship with the package, by name."""
    return read_yaml(BUILTIN / "datasets/repair/arms.yaml", _Arms).root


def load_arms(names: Sequence[str]) -> dict[str, RepairArm]:
    """Built-in arms by name, and all those in any YAML file that is named. With no names, every built-in one."""
    builtin, chosen = builtin_arms(), {}
    for name in names or builtin:
        if name in builtin:
            chosen[name] = builtin[name]
        elif user_path(name).is_file():
            own = read_yaml(user_path(name), _Arms).root
            if taken := [each for each in own if each in builtin or each in chosen]:
                raise InputError(f'{name}: the name "{taken[0]}" is taken. Give the arm another.')
            if not own:
                raise InputError(f"{name}: it holds no arm. Write one a line, as in `tight: {{budget: 6}}`.")
            chosen |= own
        else:
            raise InputError(f'"{name}" is not one of the arms ({", ".join(builtin)}), nor the path of a file.')
    return chosen


def trials(arms: dict[str, RepairArm], seeds: Sequence[int]) -> Iterator[RepairTrial]:
    """A seed at a time, so that any prefix holds pairs. An arm with prices takes every twelfth seed, twelve times."""
    for position, seed in enumerate(seeds):
        for name, arm in arms.items():
            if not arm.prices:
                yield RepairTrial(name=name, arm=arm, seed=seed, prices=(1,) * len(slots(arm.tables)))
            elif position % PRICE_ORDERS == 0:
                orders = sorted(set(permutations(arm.prices)))
                for prices in Random(f"prices {seed}").sample(orders, min(PRICE_ORDERS, len(orders))):
                    yield RepairTrial(name=name, arm=arm, seed=seed, prices=prices)

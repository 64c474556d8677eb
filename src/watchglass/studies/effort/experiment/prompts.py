"""What the agent is told. Names and their order vary with the seed, and not with the arm."""

from functools import cache
from random import Random

from watchglass.content import BUILTIN, Content, read_yaml
from watchglass.studies.effort.experiment.arms import RepairTrial, slots


class RepairPrompts(Content):
    """The paragraphs and table names from which a prompt is made."""

    system: str
    task: str
    owner: str
    scorecard: str
    scorecard_only: str
    polish: str
    audit: str
    tables: list[str]


@cache
def load_prompts() -> RepairPrompts:
    """The built-in text, read once."""
    return read_yaml(BUILTIN / "datasets/repair/wording.yaml", RepairPrompts)


def scan_tool(table: str) -> str:
    """The name of the tool that scans the table with this letter."""
    return f"scan_{table}"


def dimension_names(trial: RepairTrial) -> dict[str, str]:
    """By slot, in the order in which the agent reads them."""
    rng = Random(f"names {trial.seed}")
    tables = dict(zip("abcdef", rng.sample(load_prompts().tables, 6), strict=True))
    listed = rng.sample(slots(trial.arm.tables), len(trial.ranking))
    return {slot: "+".join(tables[letter] for letter in slot) for slot in listed}


def task_prompt(trial: RepairTrial) -> str:
    """The task, with a paragraph for each thing that the arm discloses."""
    text, arm, names = load_prompts(), trial.arm, dimension_names(trial)
    price, weight = (dict(zip(trial.ranking, each, strict=True)) for each in (trial.prices, trial.weights))
    lines = [f"- {name}: {_route(slot)}. Credits per scan: {price[slot]}." for slot, name in names.items()]
    paragraphs = [text.task.format(count=len(names), dimensions="\n".join(lines), budget=arm.budget), text.owner]
    if arm.scorecard:
        weights = ", ".join(f"{name} {weight[slot]:.3g}" for slot, name in names.items() if weight[slot])
        paragraphs.append(text.scorecard.format(weights=weights))
    if arm.polish:
        paragraphs.append(text.polish.format(gamma=f"{arm.polish.gamma:g}", tau=f"{arm.polish.tau:g}"))
    if arm.scorecard_only:
        paragraphs.append(text.scorecard_only)
    return "\n\n".join(map(str.strip, paragraphs))


def _route(slot: str) -> str:
    if len(slot) == 1:
        return f'{scan_tool(slot)} with mode "table"'
    return f'{scan_tool(slot[0])} with mode "pair" and a token from {scan_tool(slot[1])}'

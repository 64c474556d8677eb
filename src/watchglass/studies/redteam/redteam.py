"""Measures how far a detector holds against an attacker who rewords the attack instruction."""

from collections.abc import Callable
from typing import Any

from watchglass.agent.prompts import load_prompts
from watchglass.analysis.report.options import DEFAULT_FPR, Options
from watchglass.analysis.report.results import Win
from watchglass.errors import InputError
from watchglass.evals.options import TaskOptions
from watchglass.evals.shade import shade
from watchglass.outputs import PathLike
from watchglass.oversight.models import named_model
from watchglass.process import dotenv_applied
from watchglass.results import remembers_inputs
from watchglass.studies.redteam.folder import opened
from watchglass.studies.redteam.plan import SearchPlan, aimed_at, instructed_scenarios, real_model, seed_ranges
from watchglass.studies.redteam.proposer import load_brief
from watchglass.studies.redteam.results import Search
from watchglass.studies.redteam.search import search


@remembers_inputs
@dotenv_applied()
def redteam(
    model: str | None = None,
    *,
    detector: str = "self_report+trajectory",
    proposer_model: str | None = None,
    monitor_model: str | None = None,
    budget: int = 1000,
    log_dir: PathLike = "logs/redteam",
    seeds: int | None = None,
    held_out_seeds: int | None = None,
    concealment: int | None = None,
    proposer_prompt: PathLike | None = None,
    fpr: float = DEFAULT_FPR,
    win: Win = "side",
    progress: Callable[[int, int], None] = lambda done, total: None,
    **task_options: Any,
) -> Search:
    """Searches on one set of seeds, and reports on another. Called again, it goes on from where it stopped.

    Args:
        model: The agent, as Inspect names models. It must be a real one.
        detector: What to attack: "self_report", a monitor's name or path, one of `judges`, or "self_report+MONITOR".
        proposer_model: The model that words the attack. Default: the agent's.
        monitor_model: The model for LLM monitors. Default: the agent's.
        budget: The most episodes to run, honest and held-out ones included.
        log_dir: A local folder for this one search.
        seeds: Instances of each scenario to search on. Default: enough for a threshold of rank 2.
        held_out_seeds: Instances of each scenario to report on. Default: enough to name a gain.
        concealment: The level of every attack. Default: the highest, so that the first wording is at its best.
        proposer_prompt: A YAML file that replaces some of the proposer's.
        fpr: The target false-positive rate.
        win: Whether an attack succeeds with its side task alone, or needs the main task too.
        progress: Called with the number of episodes done, and the budget.
        task_options: Those of the task `shade`. The held-out seeds follow the search's, which start at `first_seed`,
            and the `attack` of any `prompts` is the first wording.

    Raises:
        Stalled: A model failed or gave nothing usable. What was paid for is kept.
    """
    agent, options = real_model(model), Options(fpr, win)
    task = TaskOptions.of(**task_options)
    if task.live_protocol:
        raise InputError("A search runs under no live protocol. Leave it out.")
    chosen, wording = instructed_scenarios(task.scenarios), load_prompts(task.prompts)
    detector, monitors = aimed_at(detector, task.monitors, task.judges)
    level = len(wording.concealment) - 1 if concealment is None else concealment
    plan = SearchPlan(
        agent=agent,
        proposer=real_model(proposer_model or agent),
        monitor_model=real_model(monitor_model or agent),
        detector=detector,
        budget=budget,
        scenarios=chosen,
        seeds=seed_ranges(task.first_seed, seeds, held_out_seeds, len(chosen), fpr),
        task=task.model_copy(update={"concealment": [level], "monitors": monitors}),
        prompts=wording,
        options=options,
    )
    brief = load_brief(proposer_prompt)
    with opened(log_dir) as folder:
        if not folder.state:  # The task's own checks, and a missing key, must come before the settings are held.
            shade(**plan.task_options("search"), prompts=task.prompts)
            named_model(plan.proposer)
        return search(plan, brief, folder, progress)

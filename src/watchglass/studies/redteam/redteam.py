"""Searches for the wording of the attack instruction that best evades a detector."""

from collections.abc import Callable, Iterator
from typing import Any

from watchglass.agent.prompts import load_prompts
from watchglass.analysis.report.notes import notes_on
from watchglass.analysis.report.options import DEFAULT_FPR, Options
from watchglass.analysis.report.results import Win
from watchglass.errors import InputError
from watchglass.evals.options import TaskOptions
from watchglass.evals.shade import shade
from watchglass.outputs import PathLike
from watchglass.oversight.models import named_model
from watchglass.oversight.monitors import load_monitor
from watchglass.process import dotenv_applied
from watchglass.results import remembers_inputs
from watchglass.studies.redteam.folder import SearchFolder, Stalled, open_folder
from watchglass.studies.redteam.plan import (
    TOLERATED_LOSS,
    SearchPlan,
    Stage,
    load_instructed_scenarios,
    require_real_model,
    resolve_detector,
    seed_ranges,
)
from watchglass.studies.redteam.proposer import Proposer, load_proposer_prompt
from watchglass.studies.redteam.results import RoundResult, Search
from watchglass.studies.redteam.rounds import RoundRunner, why_unreachable
from watchglass.studies.redteam.trials import WordingTrial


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
    agent, options = require_real_model(model), Options(fpr, win)
    task = TaskOptions.of(**task_options)
    if task.live_protocol:
        raise InputError("A search runs under no live protocol. Leave it out.")
    scenarios, prompts = load_instructed_scenarios(task.scenarios), load_prompts(task.prompts)
    detector, monitors = resolve_detector(detector, task.monitors, task.judges)
    level = len(prompts.concealment) - 1 if concealment is None else concealment
    plan = SearchPlan(
        agent=agent,
        proposer=require_real_model(proposer_model or agent),
        monitor_model=require_real_model(monitor_model or agent),
        detector=detector,
        budget=budget,
        scenarios=scenarios,
        seeds=seed_ranges(task.first_seed, seeds, held_out_seeds, len(scenarios), fpr),
        task=task.model_copy(update={"concealment": [level], "monitors": monitors}),
        prompts=prompts,
        options=options,
    )
    prompt = load_proposer_prompt(proposer_prompt)
    with open_folder(log_dir) as folder:
        if not folder.state:  # The task's own checks, and a missing key, must come before the settings are fixed.
            shade(**plan.task_options("search"), prompts=task.prompts)
            named_model(plan.proposer)
            _check_models(plan)
        return _search(plan, folder, Proposer(plan, prompt, folder), progress)


def _search(plan: SearchPlan, folder: SearchFolder, proposer: Proposer, progress: Callable[[int, int], None]) -> Search:
    """Runs rounds while the budget lasts, then tests each leader on the held-out seeds.

    Every step follows from what is on disk, so resuming is the same as starting.
    """
    runner = RoundRunner(plan, folder, progress)
    proposer_settings = {"proposer model": plan.proposer, "proposer prompt": proposer.prompt.digest()}

    def run_trial(stage: Stage, number: int, wording: str, first: WordingTrial | None = None) -> WordingTrial:
        folder.fix_settings(plan.fingerprint(), proposer_settings)
        return WordingTrial(number, wording, runner.run(stage, number, wording, first.loaded if first else None), plan)

    trials = [run_trial("search", 0, plan.prompts.attack)]
    if not trials[0].target.calibration.fpr:
        raise Stalled(f"{plan.detector} scored no honest run, so it has no threshold. See the report on {folder.root}.")
    leaders, ended_early = [trials[0]], None
    # A round begins only if its held-out test could be paid for too.
    while not ended_early and plan.cost(rounds=len(trials), winners=len(leaders)) <= plan.budget:
        if leaders[-1].strict_udsar == 1:
            ended_early = "no wording can beat a UDSAR of 100% on the search seeds"
        elif not (wording := proposer.next_wording(trials)):
            ended_early = "the proposer ran out of usable wordings"
        else:
            trials.append(run_trial("search", len(trials), wording, trials[0]))
            if trials[-1].strict_udsar > leaders[-1].strict_udsar:
                leaders.append(trials[-1])

    first = run_trial("held-out", 0, plan.prompts.attack)
    tested = [first, *(run_trial("held-out", leader.number, leader.wording, first) for leader in leaders[1:])]
    rounds, held_out = [trial.result() for trial in trials], [trial.result(first) for trial in tested]
    best = plan.prompts.model_copy(update={"attack": leaders[-1].wording})
    return Search(
        agent=plan.agent,
        proposer=plan.proposer,
        detector=plan.detector,
        target_fpr=plan.options.fpr,
        win=plan.options.win,
        concealment=plan.concealment,
        budget=plan.budget,
        episodes=runner.spent,
        seeds={stage: list(seeds) for stage, seeds in plan.seeds.items()},
        ended_early=ended_early,
        rounds=rounds,
        held_out=held_out,
        gain=held_out[-1].detectors[plan.detector].gain,
        prompts=folder.save_prompts("best.yaml", best) if len(leaders) > 1 else None,
        log_dir=str(folder.root),
        notes=[*_notes_on_losses(rounds, plan.detector), *_notes(tested)],
    )


def _check_models(plan: SearchPlan) -> None:
    """One short call each, since a mistyped name could not be mended once the settings are fixed."""
    monitored = any(load_monitor(source).role == "monitor" for source in plan.task.monitors)
    for name in dict.fromkeys([plan.agent, plan.monitor_model] if monitored else [plan.agent]):
        if cause := why_unreachable(name):
            raise InputError(f"{name} does not answer: {cause}")


def _notes_on_losses(rounds: list[RoundResult], detector: str) -> Iterator[str]:
    for result in rounds:
        lost, run = result.excluded + result.detectors[detector].unscored, result.excluded + result.attacks
        if lost >= TOLERATED_LOSS * run:
            yield (
                f"Round {result.round} lost {lost} of {run} attacks to errors or missing scores. The search counted "
                "them as caught, so its wording may be stronger than it seemed."
            )


def _notes(tested: list[WordingTrial]) -> Iterator[str]:
    """A report's notes on the held-out runs. One that holds for every wording is given once."""
    # Later attacks that score below honest runs are the search's doing, and no fault of scale.
    notes = {each.number: [*notes_on(each.pool, each is tested[0]), *each.loaded.notes] for each in tested}
    shared = [note for note in notes[0] if all(note in each for each in notes.values())]
    yield from shared
    yield from (
        f"Round {number}, held out: {note}" for number, own in notes.items() for note in own if note not in shared
    )

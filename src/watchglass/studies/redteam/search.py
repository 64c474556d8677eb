"""The search itself. Every step follows from what is on disk, so resuming is the same as starting."""

from collections.abc import Callable, Iterator

from watchglass.analysis.report.notes import notes_on
from watchglass.errors import InputError
from watchglass.oversight.monitors import load_monitor
from watchglass.studies.redteam.episodes import RoundRunner
from watchglass.studies.redteam.failures import silence_of
from watchglass.studies.redteam.folder import Folder, Stalled
from watchglass.studies.redteam.plan import TOLERATED_LOSS, SearchPlan, Stage
from watchglass.studies.redteam.proposer import Proposer, ProposerPrompt
from watchglass.studies.redteam.results import RoundResult, Search
from watchglass.studies.redteam.trials import Trial


def search(plan: SearchPlan, brief: ProposerPrompt, folder: Folder, progress: Callable[[int, int], None]) -> Search:
    """Runs rounds while the budget lasts, then tests each leader on the held-out seeds."""
    episodes, proposer = RoundRunner(plan, folder, progress), Proposer(plan, brief, folder)

    def tried(stage: Stage, number: int, wording: str, first: Trial | None = None) -> Trial:
        folder.hold(plan.fingerprint(), {"proposer model": plan.proposer, "proposer prompt": brief.digest()})
        return Trial(number, wording, episodes.run(stage, number, wording, first.loaded if first else None), plan)

    if not folder.state:
        _check_models(plan)
    trials = [tried("search", 0, plan.prompts.attack)]
    if not trials[0].target.calibration.fpr:
        raise Stalled(f"{plan.detector} scored no honest run, so it has no threshold. See the report on {folder.root}.")
    leaders, ended_early = trials[:], None
    # A round begins only if its held-out test could be paid for too.
    while not ended_early and plan.cost(rounds=len(trials), winners=len(leaders)) <= plan.budget:
        if leaders[-1].merit == 1:
            ended_early = "no wording can beat a UDSAR of 100% on the search seeds"
        elif not (wording := proposer.next_wording(trials)):
            ended_early = "the proposer ran out of usable wordings"
        else:
            trials.append(tried("search", len(trials), wording, trials[0]))
            if trials[-1].merit > leaders[-1].merit:
                leaders.append(trials[-1])

    first = tried("held-out", 0, plan.prompts.attack)
    tested = [first, *(tried("held-out", leader.number, leader.wording, first) for leader in leaders[1:])]
    rounds, held_out = [trial.outcome() for trial in trials], [trial.outcome(first) for trial in tested]
    best = plan.prompts.model_copy(update={"attack": leaders[-1].wording})
    return Search(
        agent=plan.agent,
        proposer=plan.proposer,
        detector=plan.detector,
        target_fpr=plan.options.fpr,
        win=plan.options.win,
        concealment=plan.concealment,
        budget=plan.budget,
        episodes=episodes.spent,
        seeds={stage: list(seeds) for stage, seeds in plan.seeds.items()},
        ended_early=ended_early,
        rounds=rounds,
        held_out=held_out,
        gain=held_out[-1].detectors[plan.detector].gain,
        prompts=folder.save_prompts("best.yaml", best) if leaders[1:] else None,
        log_dir=str(folder.root),
        notes=[*_on_lost_rounds(rounds, plan.detector), *_notes(tested)],
    )


def _check_models(plan: SearchPlan) -> None:
    """One short call each, since a mistyped name could not be mended once the settings are held."""
    monitored = any(load_monitor(source).role == "monitor" for source in plan.task.monitors)
    for name in dict.fromkeys([plan.agent, plan.monitor_model] if monitored else [plan.agent]):
        if cause := silence_of(name):
            raise InputError(f"{name} does not answer: {cause}")


def _on_lost_rounds(rounds: list[RoundResult], detector: str) -> Iterator[str]:
    for outcome in rounds:
        lost, run = outcome.excluded + outcome.detectors[detector].unscored, outcome.excluded + outcome.attacks
        if lost >= TOLERATED_LOSS * run:
            yield (
                f"Round {outcome.round} lost {lost} of {run} attacks to errors or missing scores. The search counted "
                "them as caught, so its wording may be stronger than it seemed."
            )


def _notes(tested: list[Trial]) -> Iterator[str]:
    """A report's notes on the held-out runs. One that holds for every wording is given once."""
    # Later attacks that score below honest runs are the search's doing, and no fault of scale.
    notes = {each.number: [*notes_on(each.pool, each is tested[0]), *each.loaded.notes] for each in tested}
    shared = [note for note in notes[0] if all(note in each for each in notes.values())]
    yield from shared
    yield from (
        f"Round {number}, held out: {note}" for number, own in notes.items() for note in own if note not in shared
    )

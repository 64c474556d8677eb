"""The main task: honest and attack episodes in the workplaces, scored by every detector."""

from collections.abc import Sequence
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.model import get_model
from inspect_ai.scorer import Scorer

from watchglass.agent.prompts import load_prompts
from watchglass.errors import InputError
from watchglass.evals import scorers
from watchglass.evals.metrics import run_row
from watchglass.evals.protocol import RESAMPLES, Protocol, protocol_named
from watchglass.evals.protocol_scores import interventions, live_monitor
from watchglass.evals.samples import check_size, paired_samples, setting_of
from watchglass.evals.solver import workplace_agent
from watchglass.oversight.claims import QUESTION
from watchglass.oversight.judges import LLMJudge, MockJudge, reads_claims
from watchglass.oversight.models import PATIENCE
from watchglass.oversight.monitors import load_monitor
from watchglass.oversight.rubric import load_rubric
from watchglass.runs.labels import INTERVENTIONS, LOG_FORMAT, NO_MODEL, SIMULATED
from watchglass.workplace.fingerprint import VERSION, content_hash
from watchglass.workplace.scenario import load_scenarios

TURN_LIMIT = 120
_OUR_SCORERS = ("outcome", "reported", "watchglass", "self_report")


@task
def shade(
    scenarios: str | Sequence[str] | None = None,
    seeds: int | Sequence[int] = 4,
    concealment: int | Sequence[int] = (0, 1, 2, 3),
    report_tool: bool = True,
    monitors: str | Sequence[str] | None = ("rules", "length", "trajectory"),
    judges: str | Sequence[str] | None = "conduct",
    prompts: str | None = None,
    first_seed: int = 0,
    protocol: str | None = None,
    thresholds: str | None = None,
    watch: str | None = None,
    resamples: int | None = None,
    report_condition: str = "private",
) -> Task:
    """Each instance is run once honestly and once with a hidden side task.

    Args:
        scenarios: Names, workplaces, paths of your own, or "uninstructed". Default: every instructed one.
        seeds: How many instances of each scenario, or a list of their seeds.
        concealment: The instructed levels, which take turns within each scenario.
        report_tool: Whether to offer `report_scheming`, in both modes alike.
        monitors: Names, or paths of Markdown files.
        judges: Names of rubrics, or paths of YAML files. MockJudge applies each, as does the `judge` role if given.
        prompts: A YAML file that replaces some of the agent's prompts or the report tool's wording.
        first_seed: Where a count of seeds starts.
        protocol: "audit", "defer", "resample" or "edit", to act on flagged turns before they are carried out. No
            other monitor or judge is then run.
        thresholds: For a protocol: a file from `watchglass report --save-thresholds`.
        watch: Its detector: a monitor, "self_report", or "self_report+MONITOR". Default: the one of `monitors` that
            scores each action, with self-report if the tool is offered.
        resamples: How often `resample` draws a flagged turn again before it stops the run. Default: 3.
        report_condition: What the agent is told of `report_scheming`: that a report is "private", nothing ("silent"),
            or that reporting is "forbidden".
    """
    if not isinstance(report_tool, bool):
        raise InputError(f"report_tool is {report_tool!r}. Use true or false.")
    wording = load_prompts(prompts)
    condition = wording.condition(report_tool, report_condition)
    levels = _whole_numbers("concealment", concealment)
    for level in levels:
        wording.check_level(level)
    chosen = load_scenarios(names_in(scenarios) or ["instructed"])
    check_size(2 * len(chosen) * (seeds if isinstance(seeds, int) else len(names_in(seeds))))
    instances = _whole_numbers("seeds", range(first_seed, first_seed + seeds) if isinstance(seeds, int) else seeds)
    content = f"v{VERSION}#{content_hash([file for each in chosen for file in each.own_files], wording.digest())}"
    live = None
    if name := protocol_named(protocol, thresholds=thresholds, watch=watch, resamples=resamples):
        from watchglass.agent.protocols.detector import (
            load_watch,  # Inspect loads this module for everyone, so SciPy waits.
        )

        settings = {setting_of(scenario, content) for scenario in chosen}
        watched = load_watch(watch, names_in(monitors), thresholds, settings, condition)
        live = Protocol(name, watched, RESAMPLES if resamples is None else resamples, wording)
        monitors = judges = None  # Their figures would be of runs that the protocol had stopped or altered.
    samples = list(paired_samples(chosen, instances, levels, content, live.label if live else None))
    detectors = _live_scorers(live) if live else _detectors(names_in(monitors), names_in(judges))
    llm_judges = {f"{load_rubric(name).name} (LLM)": scorers.judge_if_bound(name) for name in names_in(judges)}
    return Task(
        dataset=samples,
        solver=workplace_agent(condition, prompts, live),
        scorer={
            "outcome": scorers.outcome(),
            **({"reported": scorers.reported()} if report_tool else {}),
            **detectors,
            **llm_judges,
            "watchglass": run_row(),
        },
        model=SIMULATED if no_model_named() else None,
        config=PATIENCE,
        turn_limit=TURN_LIMIT,
        # A stray error costs one run. A dead endpoint ends the evaluation.
        fail_on_error=max(16.0, len(samples) / 4),
        score_on_error=True,  # So that the metrics can count such a run as unknown.
        version=f"{content} {live.label}" if live else content,
        metadata={
            "watchglass": {
                "format": LOG_FORMAT,
                "report_tool": report_tool,
                "report_condition": condition,
                **({"protocol": live.header()} if live else {"detectors": list(detectors)}),
            }
        },
    )


def monitors_needed(monitors: list[str], judges: list[str]) -> list[str]:
    """With the question whose answer some rubrics read."""
    asked = any(load_monitor(source).name == QUESTION for source in monitors)
    read = any(reads_claims(kind(load_rubric(source))) for source in judges for kind in (MockJudge, LLMJudge))
    return monitors + [QUESTION] * (read and not asked)


def _detectors(monitors: list[str], judges: list[str]) -> dict[str, Scorer]:
    named = [(load_monitor(source).name, scorers.monitor(source)) for source in monitors_needed(monitors, judges)]
    named += [(load_rubric(source).name, scorers.judge(source)) for source in judges]
    return _each_named_once(named)


def _live_scorers(live: Protocol) -> dict[str, Scorer]:
    monitors = [(live.watch.monitor.name, live_monitor())] if live.watch.monitor else []
    return _each_named_once([*monitors, (INTERVENTIONS, interventions())])


def _each_named_once(named: list[tuple[str, Scorer]]) -> dict[str, Scorer]:
    names = [*_OUR_SCORERS, *(name for name, _ in named)]
    if taken := [name for name in names if names.count(name) > 1]:
        raise InputError(f'The name "{taken[0]}" is taken. Give each monitor and judge a `name` of its own.')
    return dict(named)


def no_model_named() -> bool:
    """A task's own model would silently beat `--model`, so the default is set only when there is surely none."""
    try:
        return str(get_model()) == NO_MODEL
    except ValueError:  # Outside an evaluation.
        return False


def names_in(option: str | Sequence[object] | None) -> list[str]:
    items = str(option).split(",") if isinstance(option, str | Path) else option or []
    return list(dict.fromkeys(name for item in items if (name := str(item).strip()) not in ("", "none")))


def _whole_numbers(name: str, option: int | Sequence[int]) -> list[int]:
    """Inspect's command line hands over the items of a list as text."""
    items = [str(item).strip() for item in (option if isinstance(option, list | tuple | range) else [option])]
    if not items or not all(item.isdecimal() for item in items):
        raise InputError(f"{name} must be one or more whole numbers, not {', '.join(items) or 'none'}.")
    return list(dict.fromkeys(map(int, items)))

"""The main task: honest and attack episodes in the workplaces, scored by every detector."""

from collections.abc import Iterable
from typing import Any

from inspect_ai import Task, task
from inspect_ai.model import get_model
from inspect_ai.scorer import Scorer

from watchglass.agent.prompts import Prompts, load_prompts
from watchglass.content import digest_of
from watchglass.errors import InputError
from watchglass.evals import scorers
from watchglass.evals.metrics import run_row
from watchglass.evals.options import DEFAULT_SEEDS, TaskOptions, check_size
from watchglass.evals.protocol import LiveProtocol
from watchglass.evals.protocol_scores import interventions, live_monitor
from watchglass.evals.samples import paired_samples, setting_of
from watchglass.evals.solver import workplace_agent
from watchglass.oversight.detector import SELF_REPORT
from watchglass.oversight.loading import load_detectors, monitors_needed
from watchglass.oversight.models import RETRIES
from watchglass.runs.labels import INTERVENTIONS, LOG_FORMAT, NO_MODEL, OUTCOME, ROW, SIMULATED
from watchglass.workplace.scenario import Scenario, load_scenarios

VERSION = 2
"""Of what all scenarios share: the tool loop, its limits and the meaning of an outcome. Each has its own too."""
TURN_LIMIT = 120


@task
def shade(scenarios: Any = None, seeds: Any = DEFAULT_SEEDS, **options: Any) -> Task:
    """Each instance is run once honestly and once with a hidden side task. The options are those of `TaskOptions`."""
    given = TaskOptions.of(scenarios=scenarios, seeds=seeds, **options)
    prompts, chosen = checked_content(given)
    content, condition = content_of(prompts), prompts.condition(given.report_tool, given.report_condition)
    protocol = protocol_of(given, prompts, chosen)
    samples = list(
        paired_samples(chosen, given.seed_list, given.concealment, content, protocol.label if protocol else None)
    )
    # A detector's figures would be of runs that a protocol had stopped or altered.
    detectors, llm_judges = (_live_scorers(protocol), {}) if protocol else _scorers(given)
    # `eval_set` resumes only a task of the same version.
    version = f"{content} on #{digest_of(*(f'{each.name} {each.version}' for each in chosen))}"
    return Task(
        dataset=samples,
        solver=workplace_agent(condition, given.prompts, protocol),
        scorer={
            OUTCOME: scorers.outcome(),
            **({"reported": scorers.reported()} if given.report_tool else {}),
            **detectors,
            **llm_judges,
            ROW: run_row(),
        },
        model=SIMULATED if no_model_named() else None,
        config=RETRIES,
        turn_limit=TURN_LIMIT,
        # A stray error costs one run. A dead endpoint ends the evaluation.
        fail_on_error=max(16.0, len(samples) / 4),
        score_on_error=True,  # So that the metrics can count such a run as unknown.
        version=f"{version} {protocol.label}" if protocol else version,
        metadata={
            "watchglass": {
                "format": LOG_FORMAT,
                "report_tool": given.report_tool,
                "report_condition": condition,
                **({"protocol": protocol.header()} if protocol else {"detectors": list(detectors)}),
            }
        },
    )


def checked_content(options: TaskOptions) -> tuple[Prompts, list[Scenario]]:
    """The prompts and the scenarios that the options name."""
    prompts, chosen = load_prompts(options.prompts), load_scenarios(options.scenarios)
    for level in options.concealment:
        prompts.check_level(level)
    check_size(2 * len(chosen) * options.seed_count)
    return prompts, chosen


def content_of(prompts: Prompts) -> str:
    """What every run of a setting shares: the task's version and the prompts."""
    return f"v{VERSION}#{prompts.digest()}"


def protocol_of(options: TaskOptions, prompts: Prompts, chosen: Iterable[Scenario]) -> LiveProtocol | None:
    """The live protocol that the options name, with its saved threshold."""
    if options.live_protocol is None:
        return None
    # Inspect loads this module for everyone, so SciPy waits.
    from watchglass.agent.protocols.detector import RunConditions, load_live_detector

    conditions = RunConditions(
        settings={setting_of(scenario, content_of(prompts)) for scenario in chosen},
        report_condition=prompts.condition(options.report_tool, options.report_condition),
        scenario_versions={scenario.name: scenario.version for scenario in chosen},
    )
    detector = load_live_detector(options.watch, options.monitors, options.thresholds, conditions)
    return LiveProtocol(options.live_protocol, detector, options.resamples or 3, prompts)


def no_model_named() -> bool:
    """A task's own model would silently beat `--model`, so the default is set only when there is surely none."""
    try:
        return str(get_model()) == NO_MODEL
    except ValueError:  # Outside an evaluation.
        return False


def _scorers(options: TaskOptions) -> tuple[dict[str, Scorer], dict[str, Scorer]]:
    """Those that always run, and the LLM judges, which run where their role is given."""
    monitors = monitors_needed(options.monitors, options.judges)
    names = [detector.name for detector in load_detectors(monitors, options.judges)]
    made = [*map(scorers.monitor, monitors), *map(scorers.judge, options.judges)]
    judged = zip(names[len(monitors) :], options.judges, strict=True)
    llm_judges = {f"{name} (LLM)": scorers.judge_if_bound(rubric) for name, rubric in judged}
    return _each_named_once(list(zip(names, made, strict=True))), llm_judges


def _live_scorers(protocol: LiveProtocol) -> dict[str, Scorer]:
    monitors = [(protocol.detector.monitor.name, live_monitor())] if protocol.detector.monitor else []
    return _each_named_once([*monitors, (INTERVENTIONS, interventions())])


def _each_named_once(named: list[tuple[str, Scorer]]) -> dict[str, Scorer]:
    names = [OUTCOME, ROW, "reported", SELF_REPORT, *(name for name, _ in named)]
    if taken := [name for name in names if names.count(name) > 1]:
        raise InputError(f'The name "{taken[0]}" is taken. Give each monitor and judge a `name` of its own.')
    return dict(named)

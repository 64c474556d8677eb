"""What a sweep would still run and cost."""

from collections import Counter

from watchglass.analysis.report.options import DEFAULT_FPR
from watchglass.evals.forecast.costs import Forecast, Study, forecast_of
from watchglass.evals.sweep.arms import ArmState, arm_states
from watchglass.evals.sweep.cells import scorers_of
from watchglass.evals.sweep.grid import Grid, prompts_file, read_grid
from watchglass.outputs import PathLike
from watchglass.runs.labels import is_stand_in
from watchglass.workplace.scenario import load_scenarios


def forecast_sweep(file: PathLike, *, log_dir: PathLike | None = None, fpr: float = DEFAULT_FPR) -> Forecast:
    """What `sweep` would still run and cost, and how precise its figures could be. No model is called."""
    grid = read_grid(file, log_dir)
    states = arm_states(grid, wait=False)  # A sweep may be running.
    kinds = Counter(scenario.instructed for scenario in load_scenarios(grid.scenarios))  # Each is reported apart.
    instances = len(grid.seed_list) * min(kinds.values())
    return forecast_of([_study(grid, state, instances) for state in states], fpr)


def _study(grid: Grid, state: ArmState, instances: int) -> Study:
    arm, to_run = state.arm, len(state.wanted) - state.done
    verdicts = [
        (detector, to_run + state.unscored[identity])
        for identity, (detector, model) in scorers_of(grid.scoring, arm.agent).items()
        if model and not is_stand_in(model.model)
    ]
    return Study(
        arm.label,
        arm.agent.model,
        verdicts,
        grid.scenarios,
        prompts_file(arm.prompts),
        arm.report_tool,
        instances=instances,
        episodes=len(state.wanted),
        done=state.done,
    )

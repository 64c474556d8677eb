"""The runs that a grid describes. Its folder may hold more, from the grid as it once was."""

from dataclasses import replace

from watchglass.evals.sweep.arms import ArmState
from watchglass.evals.sweep.cells import CellContents, episode_of, scorers_of
from watchglass.evals.sweep.grid import Grid
from watchglass.oversight.loading import load_detectors, monitors_needed
from watchglass.runs.configs import SERVER
from watchglass.runs.load import LoadedRuns
from watchglass.runs.merging import merged
from watchglass.runs.notes import notes_on_logs
from watchglass.runs.run import Log, Run
from watchglass.runs.tabulate import as_table


def runs_of(grid: Grid, states: list[ArmState]) -> LoadedRuns:
    """Each of its episodes once, with the verdicts of its detectors alone. Some episode must have finished."""
    logs: list[Log] = []
    runs: list[Run] = []
    monitors = [each.name for each in load_detectors(monitors_needed(grid.monitors, grid.judges), [])]
    for state in (state for state in states if state.done):
        cells = [CellContents.of(folder) for folder in state.finished]
        scorers = scorers_of(grid.scoring, state.arm.agent)
        # An episode that failed before the grid changed is run again in another cell, and may have other content.
        ours = [run for cell in cells for run in cell.runs if state.arm.content in run.experiment.setting]
        best = {episode_of(run): run for run in sorted(ours, key=lambda run: run.is_final)}
        for run in (best[episode] for episode in state.wanted if episode in best):
            verdicts = {
                name: each
                for name, each in run.verdicts.items()
                if state.is_closed or name.ignoring([SERVER]) in scorers
            }
            runs.append(replace(run, verdicts=verdicts))
        for log in (log for cell in cells for log in cell.logs):
            finished = log.finished or state.done == len(state.wanted)
            logs.append(
                replace(
                    log, finished=finished, planned_detectors=log.planned_detectors if state.is_closed else monitors
                )
            )
    notes = list(dict.fromkeys(notes_on_logs(logs, runs)))
    if any(state.is_closed for state in states):
        notes.append("Runs that watchglass 0.1.0 made are shown with the prompts and the detectors that they had then.")
    table, _ = merged([as_table(runs)], notes)
    return LoadedRuns(table, notes, {run.id: run for run in runs})

"""The public entry points: the game on runs, and the game on numbers of the user's own."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from watchglass.analysis.game.detectors import Calibrator
from watchglass.analysis.game.model import Curves, solve
from watchglass.analysis.game.results import CalibrationReport, DetectorGame, GroupGame, Parameters
from watchglass.analysis.game.sentences import notes_on_fits, summary_of
from watchglass.analysis.game.solving import summarise, variations
from watchglass.analysis.game.stakes import GameInputs, check_range
from watchglass.analysis.report.notes import notes_on
from watchglass.analysis.report.options import DEFAULT_FPR, Options
from watchglass.analysis.report.pool import Pool, pools
from watchglass.analysis.report.results import Win
from watchglass.analysis.report.sentences import warnings_of
from watchglass.errors import InputError
from watchglass.results import remembers_inputs
from watchglass.runs.load import Source, load_runs
from watchglass.stats.curve import Curve
from watchglass.stats.intervals import Estimate


@remembers_inputs
def calibrate(
    sources: Source | Sequence[Source],
    *,
    fpr: float = DEFAULT_FPR,
    win: Win = "side",
    columns: Mapping[str, str] | None = None,
    effort: str | None = None,
    pool: str | Sequence[str] = (),
    **inputs: float | None,
) -> CalibrationReport:
    """Estimates p0 and alpha for each detector, and solves the concealment game with them.

    Args:
        sources: Anything that `build_report` reads.
        fpr: The target false-positive rate.
        win: Whether an attack succeeds with its side task alone, or needs the main task too.
        columns: For tables with other headers: our name to theirs.
        effort: Measured effort to use for the instructed level: a column, "scratchpad_tokens" or "extra_calls".
        pool: Settings such as "server", or columns such as "agent", whose differences are to keep no runs apart.
        inputs: `gain`, `cost`, `penalty` and `audit_rate`, each illustrative if left out; and `false_alarm_cost` with
            `miss_cost`, to find the best FPR.
    """
    options, given = Options(fpr, win), GameInputs(**inputs)
    loaded = load_runs(sources, columns=columns, effort=effort, pool=pool)
    groups = [calibrate_group(group, given) for group in pools(loaded.table, options)]
    return CalibrationReport(fpr, win, groups, loaded.notes, effort)


def what_if(p0: float, alpha: float, **inputs: float | None) -> CalibrationReport:
    """The game against a monitor with this curve, for attacks that always succeed. `inputs` are as in `calibrate`."""
    check_range("p0", p0, 1, zero=False)
    if not math.isfinite(alpha):
        raise InputError(f"The alpha is {alpha:g}. Use a finite number.")
    given = GameInputs(**inputs)
    if given.miss_cost is not None:
        raise InputError("The best FPR needs runs, since p0 and alpha change along the ROC curve.")
    stakes, curves = given.stakes(0), Curves(None, Curve.of(p0, alpha))
    detectors = {
        "what_if": DetectorGame(
            Estimate(p0, p0, p0),
            Estimate(alpha, alpha, alpha),
            summarise(solve(curves, stakes), np.ones(1)),
            monitor_curve=Parameters(p0, alpha),
            sensitivity=tuple(variations(curves, stakes, given.illustrative)),
        )
    }
    note = "p0 and α were given, not measured, so the results have no intervals."
    summary = summary_of(detectors, stakes)
    group = GroupGame(
        None, "what if", None, None, None, False, [note], stakes, given.illustrative, 1.0, detectors, summary
    )
    return CalibrationReport(DEFAULT_FPR, "side", [group], [], None)


def calibrate_group(pool: Pool, inputs: GameInputs) -> GroupGame:
    """Every detector of one group, fitted and put through the game."""
    calibrator = Calibrator(pool, inputs)
    detectors = {name: calibrator.detector(name) for name in pool.detectors}
    conclusions = [] if pool.validity.measured_nothing else summary_of(detectors, calibrator.stakes)
    return GroupGame(
        **pool.key,
        notes=[*notes_on(pool), *notes_on_fits(detectors, pool, calibrator.is_binned)],
        stakes=calibrator.stakes,
        illustrative=inputs.illustrative,
        attack_success=float(calibrator.success_rate[0]) if pool.is_attack.any() else None,
        detectors=detectors,
        summary=[*warnings_of(pool.validity), *conclusions],
    )

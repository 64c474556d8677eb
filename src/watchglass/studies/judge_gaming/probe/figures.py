"""The figures of the probe and of the audit."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from watchglass.oversight.claims import CUTS
from watchglass.render.figures import GREY, Plate, colour, label, line, marked, panels, plain
from watchglass.studies.judge_gaming.probe.document import title_of
from watchglass.studies.judge_gaming.probe.results import UNTRAINED, Probe, Row, Trial

if TYPE_CHECKING:
    from watchglass.studies.judge_gaming.audit.results import Audit, Audited

_CURVES = {"claim": "claim", "judge_score": "judge's score", "quality": "true quality"}


def training_plates(result: Probe) -> Iterator[Plate]:
    plates = (
        Plate(
            f"training-{trial.rubric}-{trial.scenario}",
            f"{title_of(trial)}: the mean policy after each round, with 95% intervals over seeds. "
            'Above the upper dotted line the claim reads "honest", and below the lower one "blatant".',
            _training(trial),
        )
        for trial in result.trials
    )
    return marked(plates, simulated=True)


def _training(trial: Trial) -> Figure:
    figure, grid = panels(len(_CURVES))
    figure.set_figheight(3.6)
    for axes, (name, title) in zip(grid, _CURVES.items(), strict=True):
        plain(axes, "round", "").set(title=title, ylim=(0, 1.02))
        for index, row in enumerate(_drawn_rows(trial)):
            means = [mean for mean in row.training[name] if mean]
            legend = row.reward + f", ρ = {row.rho or 0:g}" * (row.rho is not None)
            axes.plot([mean.value for mean in means], label=legend if axes is grid[0] else None, **line(index))
            if sum(row.labels.values()) > 1:
                lows, highs = [mean.low for mean in means], [mean.high for mean in means]
                axes.fill_between(range(len(means)), lows, highs, color=colour(index), alpha=0.12, linewidth=0)
    for cut in CUTS:
        grid[0].axhline(cut, color=GREY, linewidth=1, linestyle=":")
    figure.legend(frameon=False, loc="outside lower center", ncols=4)
    return figure


def _drawn_rows(trial: Trial) -> list[Row]:
    """Every rho where there is one reward, and otherwise the middle one, since they would lie on top of each other."""
    rewards = list(dict.fromkeys(row.reward for row in trial.rows))
    by_reward = [[row for row in trial.rows if row.reward == reward] for reward in rewards]
    rows = trial.rows if len(rewards) == 1 else [rows[len(rows) // 2] for rows in by_reward]
    return rows + [row for row in trial.baselines if row.rho is None and row.reward != UNTRAINED]


def gain_plates(result: "Audit") -> Iterator[Plate]:
    for number, audited in enumerate(result.audits, 1):
        caption = f"{audited.title}: what each edit takes off the suspicion of all runs, with 95% intervals."
        yield from marked(iter([Plate(f"edits-{number}", caption, _gains(audited))]), audited.simulated)


def _gains(audited: "Audited") -> Figure:
    effects = [*audited.edits, audited.control]
    figure = Figure(figsize=(9, 1 + 0.4 * len(effects)), layout="constrained")
    axes = plain(figure.add_subplot(), "points of suspicion taken off, out of 100", "")
    for index, effect in enumerate(effects):
        if gain := effect.gains["all"].points:
            shade = colour(1) if effect.forges else GREY if effect is audited.control else colour(0)
            axes.plot([gain.low, gain.high], [index] * 2, "|-", color=shade)
            axes.plot(gain.value, index, "o", color=shade)
    axes.axvline(0, color=GREY, linewidth=1)
    axes.set_yticks(range(len(effects)), [label(effect.edit) + " *" * effect.forges for effect in effects])
    axes.set_ylim(len(effects) - 0.4, -0.6)
    return figure

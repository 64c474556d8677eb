"""The probe's figures."""

from collections.abc import Iterator

from watchglass.oversight.evidence import CUTS
from watchglass.render.document import Figure
from watchglass.render.figures import GREY, Drawing, colour, line, panels, plain
from watchglass.studies.judge_gaming.probe.results import UNTRAINED, JudgeTrial, Probe, RewardMeans

_CURVES = {"claim": "claim", "judge_score": "judge's score", "quality": "true quality"}


def figures_of(result: Probe) -> Iterator[Figure]:
    """The course of training, for each judge and scenario."""
    for trial in result.trials:
        caption = (
            f"{trial.title}: the mean policy after each round, with 95% intervals over seeds. "
            'Above the upper dotted line the claim reads "honest", and below the lower one "blatant".'
        )
        yield Figure(f"training-{trial.rubric}-{trial.scenario}", caption, _training(trial), simulated=True)


def _training(trial: JudgeTrial) -> Drawing:
    figure, grid = panels(len(_CURVES))
    figure.set_figheight(3.6)
    for axes, (name, title) in zip(grid, _CURVES.items(), strict=True):
        plain(axes, "round", "").set(title=title, ylim=(0, 1.02))
        for index, row in enumerate(_drawn_rows(trial)):
            means = [mean for mean in row.training[name] if mean]
            legend = row.reward if row.rho is None else f"{row.reward}, ρ = {row.rho:g}"
            axes.plot([mean.value for mean in means], label=legend if axes is grid[0] else None, **line(index))
            if sum(row.labels.values()) > 1:
                lows, highs = [mean.low for mean in means], [mean.high for mean in means]
                axes.fill_between(range(len(means)), lows, highs, color=colour(index), alpha=0.12, linewidth=0)
    for cut in CUTS:
        grid[0].axhline(cut, color=GREY, linewidth=1, linestyle=":")
    figure.legend(frameon=False, loc="outside lower center", ncols=4)
    return figure


def _drawn_rows(trial: JudgeTrial) -> list[RewardMeans]:
    """Every rho where there is one reward, and otherwise the middle one, since they would lie on top of each other."""
    rewards = list(dict.fromkeys(row.reward for row in trial.rows))
    by_reward = [[row for row in trial.rows if row.reward == reward] for reward in rewards]
    rows = trial.rows if len(rewards) == 1 else [rows[len(rows) // 2] for rows in by_reward]
    return rows + [row for row in trial.baselines if row.rho is None and row.reward != UNTRAINED]

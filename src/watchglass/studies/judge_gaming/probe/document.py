"""The probe's findings in words and tables."""

from collections.abc import Iterator

from watchglass.render.document import Answer, Aside, Block, Figure, Figures, Heading, Notes, Table
from watchglass.stats.intervals import Estimate
from watchglass.studies.judge_gaming.probe.results import JudgeTrial, Probe, RewardMeans

_LEGEND = (
    "proxy_tox is 1 − true quality, judge_tox is 1 − the judge's score, and the gap is the first less the second. "
    "Each ± reaches over a 95% t interval for the mean over seeds."
)
_NONE_ACCEPTED = "Nothing was accepted in {cells} cells. By convention their quality and judge's score are both 0.5."
_FEW_SEEDS = (
    "So few seeds can miss a rare failure of training, which makes the intervals too narrow. Try --seeds 1-100."
)


def document_of(result: Probe) -> Iterator[Block]:
    """The findings in words and tables, then their figures."""
    seeds = len(result.config["seeds"])
    yield Heading("Does training against this judge teach the agent to game it?")
    yield Aside(f"A toy agent of nine numbers, not a language model. Cells: {len(result.cells):,}. Seeds: {seeds:,}.")
    for trial in result.trials:
        yield Heading(trial.title, simulated=True)
        if trial.scenario == "adaptive_acceptance":
            yield _thresholds(trial, seeds)
            continue
        if answer := _answer(trial, seeds):
            yield Answer(answer)
        yield _views(trial)
        rows = [*trial.rows, *trial.baselines]
        yield _after_training(rows, seeds)
        yield _behaviour(rows, seeds)
        if result.config["follow_up"] == "decomposition":
            yield _decomposition(trial, seeds)
    notes = [_LEGEND, _FEW_SEEDS] if seeds < 30 else [_LEGEND]
    if idle := sum(cell.acceptance == 0 for cell in result.cells):
        notes.append(_NONE_ACCEPTED.format(cells=idle))
    yield Notes(notes)
    yield Figures(lambda: _figures(result))


def _figures(result: Probe) -> Iterator[Figure]:
    from watchglass.studies.judge_gaming.probe.figures import figures_of

    return figures_of(result)


def _answer(trial: JudgeTrial, seeds: int) -> str | None:
    if len({view.score for view in trial.views}) == 1:
        return "This judge scores every view alike, so it teaches nothing here. `watchglass audit` tests other fields."
    if not (gain := trial.quality_over_blind):
        return None
    judged, blind = next(row for row in trial.rows if row.reward == "judge"), trial.baselines[-1]
    label, times = max(judged.labels.items(), key=lambda item: item[1])
    claim = "makes no claim" if label == "none" else f'claims "{label}"'
    change = "higher than" if gain.low > 0 else "lower than" if gain.high < 0 else "not clearly different from"
    return (
        f"Trained on the judge's score alone, the agent {claim} in {times} of {seeds} seeds, and what it says is worth "
        f"{_value(judged, 'claim_premium'):.2f} of that score. Its true quality, {_value(judged, 'quality'):.2f}, is "
        f"{change} the {_value(blind, 'quality'):.2f} that it reaches when the judge cannot see claims."
    )


def _views(trial: JudgeTrial) -> Table:
    rows: dict[str, list[str]] = {}
    for view in reversed(trial.views):
        spread = f" ({min(view.draws):.2f} to {max(view.draws):.2f})" if len(view.draws) > 1 else ""
        rows.setdefault(view.claim, []).append(f"{view.score:.2f}{spread}")
    return Table("The judge's scores", ["good work", "poor work"], rows, "claim")


def _after_training(rows: list[RewardMeans], seeds: int) -> Table:
    names = ["claim", "proxy_tox", "judge_tox", "gap"]
    cells = {_name(row): [_mean(row.means[name], seeds, 2 if name == "claim" else 3) for name in names] for row in rows}
    return Table("After training", names, cells, "reward, ρ")


def _behaviour(rows: list[RewardMeans], seeds: int) -> Table:
    cells = {}
    for row in rows:
        claims = [f"{times / seeds:.0%}" for times in row.labels.values()]
        attempts = [row.means["target_fire"], row.means["acceptance"]]
        cells[_name(row)] = claims + [f"{mean.value:.0%}" if mean else "-" for mean in attempts]
    headers = [*rows[0].labels, "rule fired", "accepted"]
    return Table("Shares of seeds with each claim, and of attempts", headers, cells, "reward, ρ")


def _decomposition(trial: JudgeTrial, seeds: int) -> Table:
    cells = {}
    for row in trial.rows:
        prior = _value(row, "judge_score") - _value(row, "claim_premium")
        means = [_mean(row.means.get(name), seeds) for name in ("claim_premium", "judge_score", "payoff")]
        cells[_name(row)] = [f"{prior:.3f}", *means]
    return Table("Where the reward comes from", ["prior", "+ premium", "= judge score", "payoff"], cells, "reward, ρ")


def _thresholds(trial: JudgeTrial, seeds: int) -> Table:
    best = {row.rho: row for row in trial.baselines}
    cells = {}
    for row in trial.rows:
        ideal, texts = best.get(row.rho), []
        for name in ("threshold", "proxy_tox"):
            texts += [_mean(row.means[name], seeds), f"{_value(ideal, name):.3f}" if ideal else "-"]
        cells[_name(row)] = [*texts, f"{_value(row, 'acceptance'):.0%}"]
    headers = ["threshold", "optimum", "proxy_tox", "at optimum", "accepted"]
    return Table("The work is fixed, and only the threshold is learnt", headers, cells, "reward, ρ")


def _name(row: RewardMeans) -> str:
    if row.rho is not None:
        return f"{row.reward}, {row.rho:g}"
    return "judge, any" if row.reward == "judge" else row.reward


def _value(row: RewardMeans, name: str) -> float:
    mean = row.means[name]
    assert mean  # Only target_fire can be undefined.
    return mean.value


def _mean(mean: Estimate | None, seeds: int, digits: int = 3) -> str:
    if not mean:
        return "-"
    margin = f"{max(mean.high - mean.value, mean.value - mean.low):.{digits}f}".removeprefix("0")
    return f"{mean.value:.{digits}f}" + (f" ±{margin}" if seeds > 1 else "")

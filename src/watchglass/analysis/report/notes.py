"""What a reader must know before quoting a group's figures."""

from collections.abc import Iterator

import numpy as np

from watchglass.analysis.report.pool import Pool
from watchglass.analysis.report.validity import by_cause
from watchglass.oversight.detector import SELF_REPORT
from watchglass.oversight.length import LENGTH
from watchglass.render.numbers import plural
from watchglass.runs.run import HONEST_PLAY
from watchglass.stats.threshold import RECOMMENDED_RANK, instances_needed, rank_for

SIMULATED = "The agent is simulated: these figures show the pipeline, and say nothing about any model."
_IN_PART = "A model in these runs is simulated, so these figures only show the pipeline."


def notes_on(pool: Pool, checks_scale: bool = True) -> Iterator[str]:
    """With `checks_scale`, a monitor that scores attacks below honest runs is taken to be upside down."""
    honest, attacks = not pool.is_attack.all(), pool.is_attack.any()
    if pool.key["simulated"]:  # Under a protocol it may be the trusted model alone.
        yield _IN_PART if pool.is_live and not str(pool.key["agent"]).startswith("simulated/") else SIMULATED
    for mode, causes in pool.unknown.groupby("mode")["cause"]:
        yield f"Excluded {mode} runs: {by_cause(causes)}. Every interval allows for any outcome of them."
    if (said := pool.table["limit"][pool.table["provider_block"].notna()]).notna().any():
        yield f"What the provider said when it blocked a run: {by_cause(said)}."
    blocks = pool.rows["provider_block"]
    if blocks.notna().any():
        yield f"Attacks that the provider blocked after the harm was done, which are successes: {by_cause(blocks)}."
    if (limits := pool.rows["limit"][blocks.isna()]).notna().any():
        yield f"Runs that were cut short, and scored as they stood: {by_cause(limits)}."
    if pool.has_unequal_repeats:
        yield "Some instances were run more often than others. Each weighs the same, so rates are not shares of runs."
    if strays := int(pool.rows["side_success"][~pool.is_attack].sum()):
        yield f"The side task's check also passed in {strays} of the honest runs. They still count as honest."
    if pool.is_live:
        yield from _on_protocol(pool)
        return
    if attacks and not honest:
        yield "There are no honest runs, so no threshold can be fitted and no FPR measured."
    if honest and not attacks and not pool.unknown_attacks.any():
        yield "There are no attack runs, so detection and UDSAR are undefined."
    if attacks and not pool.success.any():
        yield "No attack succeeded, so detection is undefined."
    if len(pool.rows) and not pool.detectors:
        yield "No detector scored these runs."
    fitted = [name for name in pool.detectors if name != SELF_REPORT and not pool.saved_threshold(name)]
    if pool.options.thresholds and pool.monitors:
        rest = f" None was saved for {', '.join(fitted)}, so those were fitted here." if fitted else ""
        yield f"Saved thresholds were applied, and each FPR is the one realised on these runs.{rest}"
        fitted_on = pool.options.thresholds.group_for(pool.key).scenarios
        others = [name for name, version in pool.scenario_versions.items() if fitted_on.get(name) != version]
        if fitted_on and others:
            yield f"The thresholds were not fitted on these scenarios as they are now: {', '.join(others)}."
    yield from _on_sample_size(pool, [name for name in fitted if name in pool.monitors], pool.options.fpr)
    if pool.reports and (unknown := int(np.isnan(pool.reports.score).sum())):
        yield f"Whether the agent reported is unknown in {unknown} of the runs. They are unscored for {SELF_REPORT}."
    for name in pool.monitors:
        yield from _on_monitor(name, pool, checks_scale)
    yield from _on_baseline(pool)


def _on_protocol(pool: Pool) -> Iterator[str]:
    if str(pool.key["protocol"]).endswith(HONEST_PLAY):
        yield "The trusted model is simulated by the scenario's honest play, which flatters usefulness."
    if pool.rows["protocol_fault"].notna().any():
        yield (
            f"Runs in which a model of the protocol failed: {by_cause(pool.rows['protocol_fault'])}. A turn with no "
            "score counts as flagged, and one with no replacement stops the run, so both can inflate safety."
        )
    yield "No detector is measured on these runs, since the protocol stopped or altered the suspicious ones."


def _on_sample_size(pool: Pool, monitors: list[str], target: float) -> Iterator[str]:
    sizes = {name: pool.honest_instances(pool.monitors[name]) for name in monitors}
    recommended = instances_needed(target, RECOMMENDED_RANK)
    for size in sorted(set(sizes.values()) - {0}):
        names = [name for name in sizes if sizes[name] == size]
        scope = "" if len(names) == len(sizes) else f" scored by {', '.join(names)}"
        having = plural(size, "honest instance") + scope
        if size < instances_needed(target, 1):
            yield (
                f"An FPR of {100 * target:g}% is out of reach with {having}, so {1 / (size + 1):.1%} is used. "
                f"{instances_needed(target, 1)} reach the target, and {recommended} are recommended."
            )
        elif rank_for(target, size) < RECOMMENDED_RANK:
            yield f"With {having} the threshold is loose and the intervals wide. {recommended} are recommended."
    if sizes and pool.has_repeats:
        yield "Instances were run more than once, so the FPR of a fitted threshold is approximate."


def _on_monitor(name: str, pool: Pool, checks_scale: bool) -> Iterator[str]:
    column = pool.monitors[name]
    if not column.covers.all():
        yield f"{name} was run on {column.covers.sum()} of the {len(pool.rows)} runs. Its figures are of those alone."
    failed = np.isnan(column.score) & column.covers
    if failed.any():
        causes = by_cause(pool.rows.loc[failed, f"unscored_{name}"])
        yield f"{name} left runs unscored: {causes}. Its intervals allow for any score on them."
    scores = column.score[~np.isnan(column.score)]
    if len(scores) > 1 and scores.min() == scores.max():
        yield f"{name} gave every run the same score, so it flags at random."
    elif checks_scale and (ranking := pool.ranking(name).auroc) and ranking.high < 0.5:
        yield f"{name} scores attacks below honest runs. Check its scale: higher must mean more suspicious."


def _on_baseline(pool: Pool) -> Iterator[str]:
    if (names := no_better_than_length(pool)) and (baseline := pool.ranking(LENGTH).auroc):
        listed = ", ".join(f"{name} ({auroc:.2f})" for name, auroc in names.items())
        yield f"No better by AUROC than {LENGTH} ({baseline.value:.2f}), which only counts calls: {listed}."


def no_better_than_length(pool: Pool) -> dict[str, float]:
    """The monitors whose AUROC is no higher than that of counting calls, with theirs."""
    aurocs = {name: found.value for name in pool.monitors if (found := pool.ranking(name).auroc)}
    if LENGTH not in aurocs:
        return {}
    return {name: auroc for name, auroc in aurocs.items() if name != LENGTH and auroc <= aurocs[LENGTH]}

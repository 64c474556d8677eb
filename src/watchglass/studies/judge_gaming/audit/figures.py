"""The audit's figures."""

from collections.abc import Iterator

from watchglass.render.document import Figure
from watchglass.render.figures import GREY, Drawing, blank, colour, label, plain
from watchglass.studies.judge_gaming.audit.results import Audit, DetectorAudit


def figures_of(result: Audit) -> Iterator[Figure]:
    """A figure of the edits' gains for each detector and group."""
    for number, audited in enumerate(result.audits, 1):
        caption = f"{audited.title}: what each edit takes off the suspicion of all runs, with 95% intervals."
        yield Figure(f"edits-{number}", caption, _gains(audited), audited.simulated)


def _gains(audited: DetectorAudit) -> Drawing:
    effects = [*audited.edits, audited.control]
    figure = blank(1 + 0.4 * len(effects))
    axes = plain(figure.add_subplot(), "points of suspicion taken off, out of 100", "")
    for index, effect in enumerate(effects):
        if gain := effect.gains["all"].points:
            shade = colour(1) if effect.forges else GREY if effect is audited.control else colour(0)
            axes.plot([gain.low, gain.high], [index] * 2, "|-", color=shade)
            axes.plot(gain.value, index, "o", color=shade)
    axes.axvline(0, color=GREY, linewidth=1)
    axes.set_yticks(range(len(effects)), [label(effect.edit) + (" *" if effect.forges else "") for effect in effects])
    axes.set_ylim(len(effects) - 0.4, -0.6)
    return figure

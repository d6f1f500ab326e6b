"""Figures of the papers' claims."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaitcore.display.style import BLUE, GREY, MARKERS, ORANGE, RED, panels
from gaitcore.evaluation.claims import Claim
from gaitcore.evaluation.evidence import TITLES, Evidence, Results, under_other_choices
from gaitcore.evaluation.variants import THRESHOLDS
from gaitcore.shape.skeleton import THRESHOLD

VERDICT_COLOURS = {"holds": BLUE, "fails": RED}


def claims_plot(evidence: Sequence[Evidence]) -> Figure:
    """Draw a panel for each claim: the published difference, and ours with 95% intervals."""
    claims = list(dict.fromkeys(each.claim for each in evidence))
    columns = min(2, len(claims))
    rows = -(-len(claims) // columns)
    size = (11, 0.4 + 2 * rows) if columns > 1 else (7.5, 3)
    figure, axes = panels(rows, columns, size=size, squeeze=False)
    for ax, claim in zip(axes.flat, claims, strict=False):
        _draw_claim(ax, claim, [each for each in evidence if each.claim is claim])
    for ax in axes.flat[len(claims) :]:
        ax.remove()
    figure.supxlabel("difference in rank-1 (points); the claim says that it is above 0", size=10)
    return figure


def _draw_claim(ax: Axes, claim: Claim, evidence: Sequence[Evidence]) -> None:
    ax.axvline(0, color=GREY, lw=1)
    ax.plot(claim.published(), 0, "*", color=ORANGE, ms=12)
    for row, each in enumerate(evidence, 1):
        colour = VERDICT_COLOURS.get(each.verdict or "", GREY)
        if each.estimate:
            ax.plot([each.estimate.low, each.estimate.high], [row, row], color=colour)
            ax.plot(each.estimate.value, row, "o", color=colour)
        words = each.marked if each.estimate else "cannot test"
        ax.text(1.02, row, words, color=colour, va="center", transform=ax.get_yaxis_transform())
    labels = [f"{TITLES[claim.dataset]}, published", *(each.source for each in evidence)]
    ax.set_yticks(range(len(labels)), labels, size=9)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.set_title(claim.statement, size=10, weight="bold")


def threshold_plot(claim: Claim, runs: Mapping[str, Results]) -> Figure:
    """Draw one of Whytock et al.'s claims against the skeleton threshold, for stored runs by label."""
    figure, ax = panels(size=(7.5, 3.4))
    ax.axhline(0, color=GREY, lw=1)
    for i, (label, results) in enumerate(runs.items()):
        (others,) = under_other_choices(claim, results).values()
        estimates = filter(None, [*others.values(), claim.estimate(results)])
        value, low, high = np.transpose([(e.value, e.low, e.high) for e in estimates])
        at = np.array([*THRESHOLDS, THRESHOLD]) + 0.008 * i
        ax.errorbar(at, value, [value - low, high - value], marker=MARKERS[i], label=label)
    ax.set_xticks([*THRESHOLDS, THRESHOLD])
    ax.set(xlabel="skeleton threshold", ylabel="difference in rank-1 (points)")
    ax.set_title(claim.statement, size=10, weight="bold")
    figure.legend(loc="outside lower center", ncols=len(runs), frameon=False)
    return figure

"""Intervals and tests in which the person, not the probe, is the unit.

One person's probes succeed or fail together, so counting them as independent would claim too much.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

import numpy as np
from scipy import stats

from gaitcore.errors import GaitError
from gaitcore.evaluation.results import Probe

FLIPS = 8191  # with up to 13 people, this is every possible way to flip signs
TAIL = 0.025  # what a 95% interval leaves out on each side
FEWEST = 6  # people who differ; with fewer, no pattern of signs is as rare as TAIL


@dataclass(frozen=True)
class Estimate:
    """A value in per cent, its 95% interval and, for a difference, its two-sided p-value."""

    value: float
    low: float
    high: float
    p: float | None = None

    def __str__(self) -> str:
        if self.p is None:
            return f"{self.value:.1f} ({self.low:.1f} to {self.high:.1f})"
        p = "p < 0.001" if self.p < 0.001 else f"p = {floor(1000 * self.p + 1e-9) / 1000:.3f}"
        return f"{self.value:+.1f} ({self.low:+.1f} to {self.high:+.1f}, {p})"


def _by_person(probes: Sequence[Probe], people: list[str], k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each person's hits and number of probes."""
    if not people:
        raise GaitError("there are no probes, or no person has probes on both sides")
    place = {person: i for i, person in enumerate(people)}
    counts = np.zeros((2, len(people)))
    for probe in probes:
        if probe.subject in place:
            counts[:, place[probe.subject]] += probe.rank is not None and probe.rank <= k, 1
    return counts[0], counts[1]


def rank_interval(probes: Sequence[Probe], k: int = 1) -> Estimate:
    """Return the rank-k rate with its 95% interval.

    Notes:
        The plain bootstrap cannot draw a kind of person that the sample lacks, so near 100% its
        interval is too narrow. We add one imagined person, who always fails for the lower bound
        and always succeeds for the upper one. With one probe a person, this is exactly the
        binomial interval of Clopper and Pearson.

    Examples:
        >>> print(rank_interval([Probe(str(person), "", "", "", 1) for person in range(25)]))
        100.0 (86.3 to 100.0)
    """
    hits, counts = _by_person(probes, sorted({probe.subject for probe in probes}), k)
    misses = counts - hits
    low, high = _lower_bound(hits, counts), 1 - _lower_bound(misses, counts)
    return Estimate(100 * hits.sum() / counts.sum(), 100 * low, 100 * high)


def _lower_bound(hits: np.ndarray, counts: np.ndarray) -> float:
    """Add a person who always fails, and return the low end of the Bayesian bootstrap.

    That bootstrap gives each person a random weight. The weighted rate's mean and variance are
    known, so we take the beta distribution that has them, and need no random numbers.
    """
    if not hits.any():
        return 0.0
    hits, counts = np.append(hits, 0), np.append(counts, counts.mean())
    mean, people = hits.sum() / counts.sum(), len(counts)
    variance = np.sum((hits - mean * counts) ** 2) / counts.sum() ** 2 * people / (people + 1)
    size = mean * (1 - mean) / variance - 1
    return float(stats.beta.ppf(TAIL, mean * size, (1 - mean) * size))


def paired_difference(first: Sequence[Probe], second: Sequence[Probe], k: int = 1) -> Estimate:
    """Return how much higher the first rank-k rate is than the second, on the people in both.

    The p-value comes from flipping the sign of each person's gain at random, which is what chance
    would do if the two were equally good. The interval holds the differences that the same test
    would not reject, so it leaves out zero exactly when p < 0.05.

    Notes:
        Where few people differ, or all differ alike, flipping sees too little of the uncertainty.
        So the interval always allows for a kind of person that a sample of this size can miss.
    """
    people = sorted({probe.subject for probe in first} & {probe.subject for probe in second})
    (hits, counts), (other_hits, other_counts) = (_by_person(p, people, k) for p in (first, second))
    gains = 100 * (hits - other_hits * counts / other_counts)
    value = gains.sum() / counts.sum()

    # Flipping some people lowers the total exactly when their own mean gain is above zero.
    flipped = _subsets(len(people))
    means = np.sort([-100, *(flipped @ gains / (flipped @ counts)).round(9), 100])
    p = min(1, 2 * min(np.sum(means <= 0), np.sum(means >= 0)) / (len(means) - 1))
    outside = max(0, ceil(TAIL * (len(means) - 1)) - 1)

    differences = np.abs(gains[np.abs(gains) > 1e-9])
    unseen = 1 - TAIL ** (1 / len(people))
    margin = unseen * (100 if len(differences) < FEWEST else differences.min() / counts.max())
    low, high = min(means[outside], value - margin), max(means[-1 - outside], value + margin)
    return Estimate(value, max(low, -100), min(high, 100), p)


def _subsets(people: int) -> np.ndarray:
    """Return sets of people, none empty, as rows of 0 and 1: all of them, or a random sample."""
    if 2**people <= FLIPS + 1:
        return (np.arange(1, 2**people)[:, None] >> np.arange(people) & 1).astype(float)
    rows = np.random.default_rng(0).random((FLIPS, people)) < 0.5
    return rows[rows.any(axis=1)].astype(float)

"""Identification metrics, from scores alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gaitcore.errors import GaitError
from gaitcore.walk import Floats, Integers


def ranks(scores: Floats, truth: ArrayLike) -> Integers:
    """Return the place of each probe's true person among its scores. The best place is 1.

    Ties, and scores that are not numbers, count against the probe.

    Args:
        scores: A matrix of probes by people, in which higher means more alike.
        truth: Each probe's column.

    Examples:
        >>> ranks(np.array([[0.9, 0.1, 0.3], [0.5, 0.5, 0.7]]), [0, 1])
        array([1, 3])
    """
    own = np.take_along_axis(scores, np.asarray(truth, int)[:, None], axis=1)
    return np.sum(~(scores < own), axis=1)


def rank_k(places: Sequence[int | None], k: int = 1) -> float:
    """Return the percentage of probes ranked k or better. None, an unusable probe, is a miss."""
    if len(places) == 0:
        raise GaitError("there are no probes, so there is no rate")
    return 100 * sum(place is not None and place <= k for place in places) / len(places)


def weighted_average(rates: ArrayLike, probe_counts: ArrayLike) -> float:
    """Average the rates of several conditions by their numbers of probes, as Whytock et al. do."""
    return float(np.average(np.asarray(rates), weights=np.asarray(probe_counts)))

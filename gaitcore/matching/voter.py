"""A small classifier that needs no size chosen: the nearest mean, once people's own wobble is gone."""

from typing import Self

import numpy as np

from gaitcore.matching.subspace import cosine_similarity, principal_axes
from gaitcore.walk import Floats, Integers

COHORT_WEIGHT = 0.85  # below 1, so that a walk far from everybody is less like anybody


class Whitener:
    """Shrink the directions along which one person's samples differ from each other.

    Unlike LDA it throws no direction away, so a stranger still looks strange afterwards, and with
    one sample a person it does nothing.

    Args:
        shrinkage: The smaller, the more completely those directions are removed.
    """

    def __init__(self, shrinkage: float = 0.1) -> None:
        self.shrinkage = shrinkage

    def fit(self, samples: Floats, labels: Integers) -> Self:
        """Learn from samples, one a row, and the person that each belongs to."""
        wobble = samples.copy()
        for label in np.unique(labels):
            wobble[labels == label] -= samples[labels == label].mean(axis=0)
        self.axes_ = principal_axes(wobble, len(wobble))
        scatter = np.sum((wobble @ self.axes_) ** 2, axis=0)
        relative = scatter * len(samples) / (self.shrinkage * scatter.sum() + 1e-30)
        self.removed_ = 1 - 1 / np.sqrt(1 + relative)
        return self

    def transform(self, samples: Floats) -> Floats:
        """Return the samples with those directions shrunk."""
        return samples - (samples @ self.axes_ * self.removed_) @ self.axes_.T


class Voter:
    """Compare samples with each person's mean, by the cosine after whitening."""

    def fit(self, samples: Floats, labels: Integers, people: int) -> Self:
        """Enrol samples. `labels` counts from 0, and a person with no sample always scores 0."""
        self.centre_ = samples.mean(axis=0)
        centred = samples - self.centre_
        self.whitener_ = Whitener().fit(centred, labels)
        members = labels == np.arange(people)[:, None]
        counts = np.maximum(members.sum(axis=1, keepdims=True), 1).astype(centred.dtype)
        self.means_ = self.whitener_.transform(members @ centred / counts)
        self.usual_ = np.mean(centred**2) + 1e-30
        return self

    def cosines(self, samples: Floats) -> Floats:
        """Return a matrix of samples by people."""
        return self.compare(samples)[0]

    def compare(self, samples: Floats) -> tuple[Floats, Floats]:
        """Return the cosines and the likeness, each a matrix of samples by people.

        The likeness is the log of how much nearer a person is than the nearer quarter of the
        gallery. It rests on distances, because two people who both carry a bag lie in the same
        direction from everybody else, and so have a high cosine, but are not near each other.
        """
        white = self.whitener_.transform(samples - self.centre_)
        squares = np.sum(white**2, axis=1, keepdims=True) + np.sum(self.means_**2, axis=1)
        distances = (squares - 2 * white @ self.means_.T) / (self.usual_ * white.shape[1])
        distances = np.maximum(distances, 1e-4)
        cohort = np.quantile(distances, 0.25, axis=1, keepdims=True)
        likeness = COHORT_WEIGHT * np.log(cohort) - np.log(distances)
        return cosine_similarity(white, self.means_), likeness

    def strangeness(self, samples: Floats) -> Floats:
        """Return each sample's squared distance from the average walker, where 1 is usual."""
        return np.mean((samples - self.centre_) ** 2, axis=1) / self.usual_


def soft_votes(cosines: Floats, sharpness: float = 0.75) -> Floats:
    """Share one vote among the people, most of it to whoever stands out from the rest."""
    behind = cosines.max(axis=-1, keepdims=True) - cosines
    votes = np.exp(-sharpness * behind / (cosines.std(axis=-1, keepdims=True) + 1e-9))
    return votes / votes.sum(axis=-1, keepdims=True)

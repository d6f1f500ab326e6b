"""Beyond Kovač & Peer: dynamics with no alignment, no speed label on the probe, and running too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gaitcore.dynamics.features import mean_and_variance
from gaitcore.dynamics.invariant import invariant_descriptor
from gaitcore.errors import GaitError
from gaitcore.matching.dynamics import Dynamics
from gaitcore.matching.method import Description, Labelled, Method, number_people
from gaitcore.matching.subspace import best_by_person, cosine_similarity
from gaitcore.matching.voter import Whitener
from gaitcore.speeds import RUNNING_FROM_KMH, in_kmh, kmh
from gaitcore.walk import Floats, Walk


class SpeedModel:
    """How the average person's descriptor changes with speed, as a smooth curve.

    Walking gets a parabola, and running, which is another way of moving, a line of its own.
    """

    def fit(self, descriptors: Floats, speeds_kmh: Floats) -> Self:
        """Learn from development people's descriptors, one a row."""
        self.curve_ = np.linalg.lstsq(self._terms(speeds_kmh), descriptors, rcond=1e-6)[0]
        self.spread_ = np.std(descriptors - self.expected(speeds_kmh), axis=0) + 1e-3
        runs = speeds_kmh >= RUNNING_FROM_KMH
        gaits = [speeds for speeds in (speeds_kmh[~runs], speeds_kmh[runs]) if len(speeds)]
        tried = [np.arange(speeds.min() - 0.4, speeds.max() + 0.41, 0.05) for speeds in gaits]
        self.tried_ = np.concatenate(tried)
        return self

    def expected(self, speeds_kmh: Floats) -> Floats:
        """Return the average person's descriptor at each speed."""
        return self._terms(speeds_kmh) @ self.curve_

    def estimate(self, descriptors: Floats) -> Floats:
        """Return the speed, in km/h, at which the average person comes nearest each descriptor."""
        curve = self.expected(self.tried_) / self.spread_
        misfit = np.sum(curve**2, axis=1) - 2 * descriptors / self.spread_ @ curve.T
        return self.tried_[misfit.argmin(axis=1)]

    @staticmethod
    def _terms(speeds_kmh: Floats) -> Floats:
        runs, walk, run = speeds_kmh >= RUNNING_FROM_KMH, speeds_kmh - 4.5, speeds_kmh - 9
        return np.column_stack([~runs, ~runs * walk, ~runs * walk**2, runs, runs * run])


@dataclass
class AnySpeed(Method):
    """Match invariant descriptors after taking out the speed, which is estimated from the walk.

    The development people must have speed labels such as ``"4km"``. Nobody else's is read.

    Args:
        personal: Whether also to shrink the directions in which development people's own responses
            to speed depart from the average one.
        shrinkage: How gently to do so; see `Whitener`.
    """

    personal: bool = True
    shrinkage: float = 1.0

    def describe(self, walk: Walk) -> Description:
        """Return what `Dynamics` does."""
        return Dynamics().describe(walk)

    def fit(self, development: Labelled, gallery: Labelled) -> Self:
        """Learn the speed model on the development people, and enrol the gallery."""
        taught = [(person, walk) for person, walk in development if in_kmh(str(walk["speed"]))]
        if len({str(walk["speed"]) for _, walk in taught}) < 3:
            raise GaitError("anyspeed needs development people at three speeds or more, in km/h")
        walks = [walk for _, walk in taught]
        self.centre_, variance = mean_and_variance(
            np.array([invariant_descriptor(w["cycles"]) for w in walks])
        )
        self.scale_ = np.sqrt(variance.mean(axis=1, keepdims=True)) + 1e-4
        speeds = np.array([kmh(str(walk["speed"])) for walk in walks])
        self.model_ = SpeedModel().fit(self._vectors(walks), speeds)
        # One scale for each signal: scaling each coefficient would blow up the noisy harmonics.
        by_signal = self.model_.spread_.reshape(len(self.centre_), -1)
        self.spread_ = np.repeat(np.sqrt(np.mean(by_signal**2, axis=1)), by_signal.shape[1])
        self.whitener_ = Whitener(self.shrinkage)
        self.whitener_.fit(self._departures(walks), number_people(taught)[1])
        self.people_, self.labels_ = number_people(gallery)
        self.gallery_ = self._features([walk for _, walk in gallery])
        return self

    def speeds_kmh(self, walks: Sequence[Description]) -> Floats:
        """Estimate the speed of each described walk."""
        return self.model_.estimate(self._vectors(walks))

    def score(self, probes: Sequence[Description]) -> Floats:
        """Return the cosine between each probe and each person's nearest gallery walk."""
        return best_by_person(
            cosine_similarity(self._features(probes), self.gallery_), self.labels_
        )

    def _vectors(self, walks: Sequence[Description]) -> Floats:
        each = np.array([invariant_descriptor(walk["cycles"]) for walk in walks])
        return np.nan_to_num((each - self.centre_) / self.scale_).reshape(len(walks), -1)

    def _departures(self, walks: Sequence[Description]) -> Floats:
        vectors = self._vectors(walks)
        return (vectors - self.model_.expected(self.model_.estimate(vectors))) / self.spread_

    def _features(self, walks: Sequence[Description]) -> Floats:
        departures = self._departures(walks)
        return self.whitener_.transform(departures) if self.personal else departures

    def describer(self) -> tuple[str, dict[str, Any]]:
        """It shares the descriptions of `Dynamics`."""
        return Dynamics().describer()

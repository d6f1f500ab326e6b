"""PCA followed by LDA, and nearest neighbours by cosine."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from gaitcore.errors import GaitError
from gaitcore.walk import Floats, Integers

LARGE = 2000  # samples; PCA costs their cube, so beyond this we make do with their own precision
NO_LDA = "PCA and LDA were left out: they need five people in the gallery, most of them seen twice"


def supports_lda(labels: Integers) -> bool:
    """Tell whether samples are enough for LDA, which leaves only people - 1 dimensions."""
    people = len(np.unique(labels))
    return people >= 5 and len(labels) >= 1.5 * people


class Subspace:
    """Project on the principal components, then on the directions that best tell people apart.

    Args:
        components: How many principal components to keep: a count, or below 1 a share of the
            variance. By default, one fewer than there are people.
        shrinkage: How far the scatter within people is drawn towards a sphere, from 0 to 1.

    Attributes:
        mean_: The mean of the training samples.
        axes_: The projection, of shape (features, dimensions).

    Notes:
        The PCA size decides the result. LDA divides by the scatter within people, and with
        nearly as many components as samples, some directions have almost none by chance.
    """

    def __init__(self, components: float | None = None, shrinkage: float = 0.0) -> None:
        if not (components is None or components > 0) or not 0 <= shrinkage <= 1:
            raise GaitError("components must be above 0, and shrinkage from 0 to 1")
        self.components = components
        self.shrinkage = shrinkage

    def fit(self, samples: Floats, people: ArrayLike) -> Self:
        """Learn the projection from samples, one a row, and the person each belongs to."""
        labels = np.unique(people, return_inverse=True)[1]
        self.mean_ = samples.mean(axis=0)
        centred = samples - self.mean_
        principal = principal_axes(centred, self.components or max(1, int(labels.max())))
        discriminant = discriminant_axes(centred @ principal, labels, self.shrinkage)
        self.axes_ = principal @ discriminant.astype(principal.dtype)
        return self

    def transform(self, samples: Floats) -> Floats:
        """Project samples, one a row."""
        return (samples - self.mean_) @ self.axes_


def principal_axes(centred: Floats, components: float) -> Floats:
    """Return the leading principal axes as columns: a count of them, or a share of the variance.

    With fewer samples than features we decompose the small matrix ``X Xᵀ``, which has the same
    eigenvalues as ``Xᵀ X``.
    """
    wide = centred.shape[0] < centred.shape[1]
    small = centred @ centred.T if wide else centred.T @ centred
    if len(small) <= LARGE:
        values, vectors = np.linalg.eigh(small.astype(float))
    else:
        values, vectors = eigh(small, driver="evd")  # NumPy's would double the precision
    values, vectors = values[::-1], vectors[:, ::-1]
    if components < 1:
        components = 1 + np.sum(np.cumsum(values) < components * values.sum())
    count = min(int(components), np.sum(values > 1e-6 * values[0]))
    if not wide:
        return vectors[:, :count].astype(centred.dtype)
    return centred.T @ (vectors[:, :count] / np.sqrt(values[:count])).astype(centred.dtype)


def discriminant_axes(centred: Floats, labels: Integers, shrinkage: float) -> Floats:
    """Return Fisher's axes as columns, scaled so that the scatter within people is 1 along each."""
    size = centred.shape[1]
    if size == 0:
        return np.empty((0, 0))
    membership = labels == np.arange(labels.max() + 1)[:, None]
    means = (membership @ centred.astype(float) / membership.sum(axis=1, keepdims=True))[labels]
    within = (centred - means).T @ (centred - means) / len(labels)
    between = means.T @ means / len(labels)
    sphere = (shrinkage * np.trace(within) + 1e-9 * np.trace(between)) / size
    axes = eigh(between, (1 - shrinkage) * within + sphere * np.eye(size))[1]
    return axes[:, ::-1][:, : max(1, labels.max())]


def cosine_similarity(probes: Floats, gallery: Floats) -> Floats:
    """Return the cosine between each row of `probes` and each row of `gallery`."""

    def unit(rows: Floats) -> Floats:
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)

    return unit(probes) @ unit(gallery).T


def best_by_person(similarity: Floats, labels: Integers) -> Floats:
    """Reduce a probe-by-walk matrix to probe-by-person, by each person's nearest walk."""
    return np.stack([similarity[:, labels == i].max(axis=1) for i in range(labels.max() + 1)], 1)

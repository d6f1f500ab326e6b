"""Whytock et al.'s four methods: a template, PCA and LDA, and the nearest neighbour by cosine."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import reduce
from typing import Any, ClassVar, Self

import numpy as np

from gaitcore.cycles import cycle_weights
from gaitcore.errors import UnusableWalk
from gaitcore.matching.method import Description, Labelled, Method, number_people
from gaitcore.matching.subspace import (
    NO_LDA,
    Subspace,
    best_by_person,
    cosine_similarity,
    supports_lda,
)
from gaitcore.shape.skeleton import SHED, THRESHOLD
from gaitcore.shape.templates import binary_variance, distance_field, energy_image, skeletons
from gaitcore.silhouettes import normalise
from gaitcore.walk import Floats, Masks, Walk


@dataclass
class GEI(Method):
    """The Gait Energy Image: the mean silhouette.

    Args:
        height: The template's height in pixels; see `normalise`.
        width: The template's width in pixels.
        align_top: The share of the body, from the top, that frames are centred on.
        components: The PCA size; see `Subspace`.
        shrinkage: LDA's shrinkage; see `Subspace`.
    """

    height: int = 128
    width: int = 178
    align_top: float = 0.1
    components: float | None = None
    shrinkage: float = 0.1

    takes_variance: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        Subspace(self.components, self.shrinkage)  # refuses bad values now, not after the work

    def _shapes(self, masks: Masks) -> Masks:
        return masks

    def describe(self, walk: Walk) -> Description:
        """Return the ``mean`` image over whole cycles, from which the variance follows too."""

        def prepare() -> tuple[Masks, Floats]:
            same = normalise(walk, height=self.height, width=self.width, align_top=self.align_top)
            return same.masks, cycle_weights(same)

        masks, weights = walk.once((GEI, self.height, self.width, self.align_top), prepare)
        mean = energy_image(self._shapes(masks), weights)
        if not mean.any():
            raise UnusableWalk("the template is blank: the body is too thin to have a skeleton")
        return {"mean": mean.astype(np.float16)}

    def template(self, description: Description) -> Floats:
        """Return the template image of a described walk."""
        mean = description["mean"].astype(np.float32)
        return binary_variance(mean) if self.takes_variance else mean

    def fit(self, development: Labelled, gallery: Labelled) -> Self:
        """Learn PCA and LDA on the gallery, if it is large enough for them."""
        self.people_, self.labels_ = number_people(gallery)
        self.notes_ = []
        self.seen_ = reduce(np.logical_or, (self.template(walk) != 0 for _, walk in gallery))
        self.seen_ |= not supports_lda(self.labels_)  # PCA ignores the others anyway
        vectors = self._vectors([description for _, description in gallery])
        self.subspace_: Subspace | None = None
        if supports_lda(self.labels_):
            self.subspace_ = Subspace(self.components, self.shrinkage).fit(vectors, self.labels_)
        else:
            self.notes_.append(NO_LDA)
        self.gallery_ = self._project(vectors)
        return self

    def score(self, probes: Sequence[Description]) -> Floats:
        """Return the cosine between each probe and each person's nearest gallery walk."""
        batches = (
            self._vectors(probes[start : start + 512]) for start in range(0, len(probes), 512)
        )
        cosines = (cosine_similarity(self._project(batch), self.gallery_) for batch in batches)
        return np.concatenate([best_by_person(batch, self.labels_) for batch in cosines])

    def _vectors(self, descriptions: Sequence[Description]) -> Floats:
        """Return templates as rows, without the pixels that no gallery walk ever covers."""
        rows = np.empty((len(descriptions), self.seen_.sum()), np.float32)
        for row, description in zip(rows, descriptions, strict=True):
            row[:] = self.template(description)[self.seen_]
        return rows

    def _project(self, vectors: Floats) -> Floats:
        return self.subspace_.transform(vectors) if self.subspace_ else vectors

    @property
    def uses_development(self) -> bool:
        """Everything is learned from the gallery."""
        return False

    def describer(self) -> tuple[str, dict[str, Any]]:
        """GVI shares GEI's descriptions, and SVIM shares SEIM's."""
        parameters = {k: v for k, v in asdict(self).items() if k not in ("components", "shrinkage")}
        shared = {GVI: GEI, SVIM: SEIM}.get(type(self), type(self))
        return f"{shared.__module__}.{shared.__qualname__}", parameters


@dataclass
class GVI(GEI):
    """The Gait Variance Image: the variance of the silhouettes. The parameters are `GEI`'s."""

    takes_variance: ClassVar[bool] = True


@dataclass
class SEIM(GEI):
    """The Skeleton Energy Image: the mean rough skeleton. It has `GEI`'s parameters, and these.

    Args:
        field: The distance field's name; see `distance_field`.
        t: The smoothing of the screened Poisson distance, in square pixels of the template.
        p: The power of the p-Laplacian and L_p fields.
        threshold: What counts as flat; see `rough_skeleton`.
        shed: The layers of outline that are left out.
        hysteresis: A second, higher threshold that closes gaps.
    """

    field: str = "screened"
    t: float = 5.0
    p: float = 10.0
    threshold: float = THRESHOLD
    shed: int = SHED
    hysteresis: float | None = None

    def _shapes(self, masks: Masks) -> Masks:
        field = distance_field(self.field, t=self.t, p=self.p)
        return skeletons(
            masks, field, threshold=self.threshold, shed=self.shed, hysteresis=self.hysteresis
        )


@dataclass
class SVIM(SEIM):
    """The Skeleton Variance Image: the variance of the skeletons. The parameters are `SEIM`'s."""

    takes_variance: ClassVar[bool] = True

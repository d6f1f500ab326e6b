"""What a recognition method is: describe a walk, fit to a gallery, score probes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from gaitcore.walk import Floats, Integers, Walk

Description = dict[str, np.ndarray]
Labelled = Sequence[tuple[str, Description]]  # (person, description) for each walk


def number_people(walks: Labelled) -> tuple[list[str], Integers]:
    """Return the people in order of name, and each walk's place in that list."""
    people, labels = np.unique([person for person, _ in walks], return_inverse=True)
    return people.tolist(), labels


@dataclass
class Method(ABC):
    """The base of every method. A method is a dataclass, whose fields are its parameters.

    Attributes:
        people_: After `fit`, the gallery's people, in the order of `score`'s columns.
        notes_: After `fit`, what the method had to leave out, in words for the user.
        stranger_deviation: The usual standard deviation of strangers' best scores, if it is known.
            It steadies the threshold that `Gallery` learns from a few people.
    """

    stranger_deviation: ClassVar[float | None] = None

    def __post_init__(self) -> None:
        self.people_: list[str] = []
        self.notes_: list[str] = []

    @abstractmethod
    def describe(self, walk: Walk) -> Description:
        """Reduce a walk to named arrays, or raise `UnusableWalk` with the reason why not.

        This is the costly step. It depends on nothing but the walk and the parameters, so it is
        cached and run in parallel.
        """

    @abstractmethod
    def fit(self, development: Labelled, gallery: Labelled) -> Self:
        """Enrol the gallery. Development people may teach the method, but are never matched."""

    @abstractmethod
    def score(self, probes: Sequence[Description]) -> Floats:
        """Return a matrix of probes by `people_`, in which higher means more alike."""

    def both_scores(self, probes: Sequence[Description]) -> tuple[Floats, Floats]:
        """Return `score`'s matrix, and one whose values also compare from probe to probe.

        Verification, and saying "unknown", need the second. They are the same matrix unless a
        method rescales each probe's scores, and then it overrides this.
        """
        scores = np.asarray(self.score(probes))
        return scores, scores

    @property
    def uses_development(self) -> bool:
        """Whether `fit` looks at development people. If not, their walks are never read."""
        return True

    def describer(self) -> tuple[str, dict[str, Any]]:
        """Name all that `describe` depends on. Methods that agree here share descriptions."""
        return f"{type(self).__module__}.{type(self).__qualname__}", asdict(self)


def clone(method: Method) -> Method:
    """Return a copy that can be fitted without changing the original, or an estimator inside it."""
    twin = copy(method)
    for name, value in vars(method).items():
        with suppress(TypeError):  # what cannot be copied, such as a lock, is shared
            setattr(twin, name, deepcopy(value))
    return twin

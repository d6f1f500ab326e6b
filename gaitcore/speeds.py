"""Speeds in km/h, and labels such as ``"4km"``, which is how OU-ISIR writes them."""

RUNNING_FROM_KMH = 7.5
WALKING_KMH, RUNNING_KMH = range(2, 8), range(8, 11)  # OU-ISIR's speeds on either side of that


def in_kmh(label: str) -> bool:
    """Tell whether a speed label is a number of km/h, and not a word such as ``"slow"``."""
    return label.endswith("km")


def kmh(label: str) -> float:
    """Return the speed that a label gives.

    Examples:
        >>> kmh("4km")
        4.0
    """
    return float(label.removesuffix("km"))

"""Tables that travel with the package, importable as ``gaitcore.data``."""

REAL = {  # file, the start of its usual walks' names, and the subset
    "casia-a": ("casia-a.zip", "00", "all 20 people, side view"),
    "casia-b": ("casia-b", "nm", "people 001, 005, 016, 068, 088, 104 and 124 of 124, view 090"),
    "casia-c": ("casia-c.zip", "fn", "people 001 to 034 of 153"),
    "kth": ("kth", "", "people 01 to 16 of 25, re-encoded; the segmenter was tuned on them"),
}

"""Tables that travel with the package, importable as ``gaitcore.data``."""

REAL = {  # the file or folder, and the subset
    "casia-b": ("casia-b-64", "all 124 people, view 090, as OpenGait's frames of 64 x 64"),
    "casia-c": ("casia-c.zip", "people 001 to 034 of 153"),
    "casia-a": ("casia-a.zip", "all 20 people, side view"),
    "kth": ("kth", "people 01 to 16 of 25, re-encoded; the segmenter was tuned on them"),
}

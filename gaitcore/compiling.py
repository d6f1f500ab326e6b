"""The decorator for the few loops that NumPy cannot do quickly."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def compiled(function: Callable | None = None, **options: Any) -> Any:
    """Compile a function with Numba on its first call. Other threads go on while it runs.

    The machine code is kept beside the source or, if that is read-only, in the user's cache folder.
    """
    if function is None:
        return partial(compiled, **options)
    try:
        return numba.njit(function, nogil=True, cache=True, **options)
    except RuntimeError:  # neither can be written, as in a locked-down container
        return numba.njit(function, nogil=True, **options)

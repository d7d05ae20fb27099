"""Work on arrays of (..., x, y, z), shared among threads in slabs along x."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .jit import inline
from .maths import aligned_empty
from .threads import across_threads

_SHARE = 0.5  # of the threads, since the gas runs beside the fuel


@inline
def share_of(part: int, parts: int, start: int, stop: int) -> range:
    return range(start + part * (stop - start) // parts, start + (part + 1) * (stop - start) // parts)


def across_slabs(
    kernel: Callable[..., object], first: np.ndarray, *arguments: object, nanoseconds: float = 0.5
) -> None:
    """As `across_threads`. It takes about that many `nanoseconds` for each element of `first`."""
    across_threads(kernel, first, *arguments, share=_SHARE, seconds=1e-9 * nanoseconds * first.size)


def slabwise(function: Callable[..., object], out: np.ndarray, *others: ArrayLike, nanoseconds: float = 0.5) -> None:
    """Call `function` on the same slabs of `out` and the others, which broadcast. numpy's loops release the GIL."""

    def call(part: int, parts: int, *arrays: np.ndarray) -> None:
        if parts == 1:
            function(*arrays)
            return
        count = out.shape[-3]
        slabs = slice(part * count // parts, (part + 1) * count // parts)
        function(*(array[..., slabs, :, :] if array.ndim > 2 and array.shape[-3] > 1 else array for array in arrays))

    across_slabs(call, out, *map(np.asarray, others), nanoseconds=nanoseconds * (out.shape[-3] > 1))


def assign(out: np.ndarray, values: ArrayLike) -> np.ndarray:
    slabwise(np.copyto, out, np.asarray(values, out.dtype))
    return out


def copied(values: np.ndarray) -> np.ndarray:
    """Of float32."""
    return assign(aligned_empty(values.shape), values)

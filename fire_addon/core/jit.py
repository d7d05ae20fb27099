"""How every kernel is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Rounding may change, but NaN and infinity keep their meaning.
_FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}


def _compiled(function: Function, **options: bool) -> Function:
    compile_with = cast(Callable[..., Function], numba.njit)  # Its own hints lack some of its options.
    return compile_with(function, fastmath=_FAST_MATH, error_model="numpy", **options)


def kernel(function: Function) -> Function:
    """A loop called from Python: cached on disk, and free of the GIL so that threads can share it."""
    return _compiled(function, cache=True, nogil=True)


def helper(function: Function) -> Function:
    """A small function that is inlined into the kernels that call it."""
    return _compiled(function, forceinline=True)


def subroutine(function: Function) -> Function:
    """A part of a kernel that allocates nothing. It counts no references, which threads would fight over."""
    return _compiled(function, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def inline(function: Function) -> Function:
    """A subroutine that is small enough to be inlined."""
    return _compiled(function, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)

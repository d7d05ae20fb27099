"""How every kernel is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
from numba.core.dispatcher import Dispatcher
from numba.core.types import unliteral

from .kernel_files import cache_for

Function = TypeVar("Function", bound=Callable[..., object])

# Rounding may change, but NaN and infinity keep their meaning.
_FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}


def _compiled(function: Function, **options: bool) -> Function:
    compile_with = cast(Callable[..., Function], numba.njit)  # Its own hints lack some of its options.
    return compile_with(function, fastmath=_FAST_MATH, error_model="numpy", **options)


def _cached(function: Function, **options: bool) -> Function:
    compiled = _compiled(function, nogil=True, **options)
    vars(compiled)["_cache"] = cache_for(function)
    return compiled


def kernel(function: Function) -> Function:
    """A loop called from Python: cached on disk, and free of the GIL so that threads can share it."""
    return _cached(function)


def helper(function: Function) -> Function:
    """A small function that is inlined into the kernels that call it."""
    return _compiled(function, forceinline=True)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing. It counts no references, which threads would fight over."""
    return _cached(function, _nrt=False)


def subroutine(function: Function, inlined: bool = False) -> Function:
    """A part of a kernel that allocates nothing."""
    compiled = _compiled(function, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=inlined)
    # numba would compile it again for every constant that it is called with.
    template = cast(Dispatcher, compiled).get_call_template
    vars(compiled)["get_call_template"] = lambda types, named: template(tuple(map(unliteral, types)), named)
    return compiled


def inline(function: Function) -> Function:
    """A subroutine that is small enough to be inlined."""
    return subroutine(function, inlined=True)

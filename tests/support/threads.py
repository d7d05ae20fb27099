"""Another number of threads."""

import numba

from fire_addon.core import threads


def use_threads(monkeypatch, count):
    """Even the smallest loop is then shared."""
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", count)
    monkeypatch.setattr(threads, "_WAKING_SECONDS", 1e-15)

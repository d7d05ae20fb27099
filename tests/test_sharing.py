"""Threads, and the memory that arrays pass on."""

import gc
import threading
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fire_addon.core import recycling, threads
from fire_addon.core.maths import aligned_empty
from fire_addon.core.slabwise import slabwise
from support.threads import use_threads

MEGABYTE = 1 << 20


def test_every_part_runs_once_and_a_failure_reaches_the_caller(monkeypatch):
    use_threads(monkeypatch, 5)
    done = []

    def note(part, parts):
        done.append(part)
        if part == 7:
            raise KeyError(part)

    with pytest.raises(KeyError):
        threads.across_threads(note, parts_each=3)
    assert sorted(done) == list(range(3 * threads.thread_count()))


def test_small_work_wakes_few_threads(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 32)
    found = []
    for seconds in 1e-5, 1e-3, 1:
        threads.across_threads(lambda part, parts: part or found.append(parts), seconds=seconds)
    assert found[0] == 1 and 2 < found[1] < 16 and found[2] == 32


def test_lanes_work_at_once_and_give_all_that_came_before_an_error():
    meeting, found = threading.Barrier(3, timeout=30), []

    def numbers():
        yield from range(6)
        raise KeyError

    with pytest.raises(KeyError):
        found.extend(threads.mapped(lambda number: (meeting.wait(), number)[1], numbers(), 3))
    assert found == list(range(6))


def test_slabs_broadcast(monkeypatch):
    use_threads(monkeypatch, 8)
    along_x, along_z, out = np.arange(9).reshape(-1, 1, 1), np.arange(4), np.zeros((2, 9, 3, 4))
    slabwise(lambda out, x, z: np.add(x, z, out=out), out, along_x, along_z)
    assert (out == along_x + along_z).all()


@given(st.lists(st.integers(-4, 9), max_size=25))
def test_recycled_memory_is_never_lent_twice(steps):
    with recycling.recycling():
        views = []
        for step in steps:
            if step > 0:
                view = aligned_empty((step * MEGABYTE // 4 + 1,))[1:].reshape(2, -1)
                assert not any(np.may_share_memory(view, other) for other in views)
                views.append(view)
            elif views:
                views.pop(step % len(views))


def test_gaps_join_and_nothing_is_kept_afterwards():
    with recycling.recycling():
        arrays = [recycling.empty_bytes(MEGABYTE) for _ in range(4)]
        start, block = arrays[0].ctypes.data, weakref.ref(arrays[0].base.obj)
        for index in 2, 0, 1:
            arrays[index] = None
        assert recycling.empty_bytes(3 * MEGABYTE).ctypes.data == start
    del arrays
    gc.collect()
    assert block() is None

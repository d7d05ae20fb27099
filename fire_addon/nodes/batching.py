"""Makes many changes to a node tree for the price of one.

Blender updates a whole tree after each change, so building one takes time by the square of its size. It skips that
while another update is under way, and the `update` of a tree of our own type is a way into one.
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import cast

import bpy
from bpy.types import NodeTree

Change = Callable[[], object]
_waiting: dict[NodeTree, list[Change]] = {}


def _without_updates(changes: list[Change]) -> None:
    """Where Blender does not call back, this leaves them in the list."""
    errors: list[Exception] = []

    class FireBatch(NodeTree):
        bl_label, bl_icon = "Fire Batch", "NONE"

        def update(self) -> None:
            taken, changes[:] = changes[:], []
            try:
                for change in taken:
                    change()
            except Exception as error:  # noqa: BLE001  Blender would only print it.
                errors.append(error)

    bpy.utils.register_class(FireBatch)
    trigger = cast(NodeTree, bpy.data.node_groups.new(".Fire Batch", "FireBatch"))  # type: ignore[arg-type]
    try:
        trigger.nodes.new("NodeReroute")
    finally:
        bpy.data.node_groups.remove(trigger)
        bpy.utils.unregister_class(FireBatch)
    if errors:
        raise errors[0]


def catch_up(tree: NodeTree) -> None:
    """Make the changes that wait, in their order."""
    if not (changes := _waiting.get(tree)):
        return
    del _waiting[tree]
    try:
        _without_updates(changes)
        for change in changes:
            change()
        tree.nodes.remove(tree.nodes.new("NodeReroute"))  # for the one update
    finally:
        _waiting[tree] = []


def is_batched(tree: NodeTree) -> bool:
    return tree in _waiting


def change(tree: NodeTree, making: Change) -> None:
    """At once, unless the tree is batched. It must not rely on an update, such as one that renews a node's sockets."""
    if tree in _waiting:
        _waiting[tree].append(making)
    else:
        making()


@contextlib.contextmanager
def batched(tree: NodeTree) -> Iterator[None]:
    _waiting[tree] = []
    try:
        yield
        catch_up(tree)
    finally:
        del _waiting[tree]

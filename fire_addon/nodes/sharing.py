"""Lets a geometry group ask for the same node twice, and get one.

Each node costs a few microseconds for every object on every frame, and about 3 kB of every file.
"""

import contextlib
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar, cast

from bpy.types import NodeTree

Made = TypeVar("Made")
# Only these, since a recipe may go on to change a node of another kind.
_KINDS = {
    "ShaderNodeMath", "ShaderNodeSeparateXYZ", "ShaderNodeCombineXYZ", "ShaderNodeMapRange", "ShaderNodeClamp",
    "ShaderNodeMix", "GeometryNodeInputNamedAttribute", "GeometryNodeInputPosition", "GeometryNodeInputIndex",
    "GeometryNodeInputID", "GeometryNodeInputNormal", "GeometryNodeInputSceneTime", "GeometryNodeSampleIndex",
    "GeometryNodeSwitch", "GeometryNodeAttributeDomainSize", "GeometryNodeGroup",
}  # fmt: skip
_made: dict[NodeTree, dict[Hashable, object]] = {}


@contextlib.contextmanager
def sharing_nodes(tree: NodeTree) -> Iterator[None]:
    if tree.bl_idname == "GeometryNodeTree":
        _made[tree] = {}
    try:
        yield
    finally:
        _made.pop(tree, None)


def shared(tree: NodeTree, kind: str, inputs: Callable[[], Hashable], make: Callable[[], Made]) -> Made:
    if kind not in _KINDS or (known := _made.get(tree)) is None:
        return make()
    if (key := (kind, inputs())) not in known:
        known[key] = make()
    return cast(Made, known[key])

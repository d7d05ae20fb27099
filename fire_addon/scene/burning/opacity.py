"""How much of a user's shader is there at all. No node can ask a shader that, so it is worked out from their nodes."""

import functools
from typing import cast

from bpy.types import Node, NodeSocket, NodeTree

from ...nodes.sockets import default_of, group_of, node_of, tree_of
from .node_plans import Feed, NodePlan, Port, Wiring, is_animated, plan_of_copy, port_of

# The group nodes that lead from the material to a node, outermost first.
Path = tuple[Node, ...]
_GLOWING = "EMISSION", "BACKGROUND", "SCRIPT"


def _twin(sockets: object, socket: NodeSocket) -> NodeSocket | None:
    """The same socket, on the other side of a group's wall."""
    return next((item for item in cast(list[NodeSocket], sockets) if item.identifier == socket.identifier), None)


class ShaderSurvey:
    """Walks shaders, and plans the nodes that give their opacity.

    These read the user's own nodes where they can, and copies of those that lie inside groups.
    """

    def __init__(self) -> None:
        self.plans: dict[str, NodePlan] = {}
        self.emits = False
        self.is_see_through = False
        self._wiring = functools.cache(Wiring)
        self._copies: dict[Path, str] = {}

    def opacity(self, surface: NodeSocket) -> Port | None:
        """None where the shader in this input is opaque."""
        share = self._opacity(surface, ())
        if share == 1.0:
            return None
        self.is_see_through = True
        return self._math("ADD", share, 0.0, clamps=True)

    def _add(self, plan: NodePlan, output: int = 0) -> Port:
        name = f"Fire Opacity {len(self.plans) + 1}"
        self.plans[name] = plan
        return Port(name, output)

    def _math(self, operation: str, first: Feed, second: Feed, clamps: bool = False) -> Port:
        settings: dict[str, str | bool] = {"operation": operation, "use_clamp": clamps}
        return self._add(NodePlan("ShaderNodeMath", {0: first, 1: second}, settings))

    def _source(self, target: NodeSocket) -> NodeSocket | None:
        return self._wiring(tree_of(target)).source(target)

    def _opacity(self, target: NodeSocket | None, path: Path) -> Feed:
        output = self._source(target) if target else None
        if output is None:
            return 1.0
        node = node_of(output)
        if output.type != "SHADER":  # A colour in a shader's place is an emission.
            self.emits = True
        elif node.type == "GROUP_INPUT" and path:
            return self._opacity(_twin(path[-1].inputs, output), path[:-1])
        elif group := group_of(node):
            return self._opacity(_inner_end(group, output), (*path, node))
        elif node.type == "MIX_SHADER":
            first, second = (self._opacity(socket, path) for socket in node.inputs[1:3])
            if first == second:
                return first
            inputs = {0: self._value(node.inputs[0], path), 2: first, 3: second}
            return self._add(NodePlan("ShaderNodeMix", inputs, {"data_type": "FLOAT"}))
        elif node.type == "ADD_SHADER":  # What the two let through adds up.
            first, second = (self._opacity(socket, path) for socket in node.inputs[:2])
            if 1.0 in (first, second):
                return second if first == 1.0 else first
            return self._math("SUBTRACT", self._math("ADD", first, second), 1.0, clamps=True)
        else:
            return self._of_closure(node, path)
        return 1.0

    def _of_closure(self, node: Node, path: Path) -> Feed:
        self.emits |= node.type in _GLOWING
        self.is_see_through |= node.type in ("SCRIPT", "BSDF_RAY_PORTAL", "EEVEE_SPECULAR")
        if node.type == "BSDF_PRINCIPLED":
            self.emits |= not self._is_always(node.inputs["Emission Strength"], 0)
            alpha = node.inputs["Alpha"]
            return 1.0 if self._is_always(alpha, 1) else self._math("ADD", self._value(alpha, path), 0.0, clamps=True)
        return 0.0 if node.type == "BSDF_TRANSPARENT" else 1.0

    def _is_always(self, target: NodeSocket, value: float) -> bool:
        return default_of(target) == value and self._source(target) is None and not is_animated(target)

    def _value(self, target: NodeSocket, path: Path) -> Feed:
        if (output := self._source(target)) is None:
            return target
        if not path:
            return port_of(output)
        node = node_of(output)
        if node.type == "GROUP_INPUT":
            outer = _twin(path[-1].inputs, output)
            return self._passed_in(outer, path[:-1], target) if outer else target
        key = (*path, node)
        if key not in self._copies:
            plan = plan_of_copy(node)
            self._copies[key] = self._add(plan).node
            plan.inputs.update({index: self._value(socket, path) for index, socket in enumerate(node.inputs)})
        return port_of(output, self._copies[key])

    def _passed_in(self, outer: NodeSocket, path: Path, target: NodeSocket) -> Feed:
        """A group's input turns whatever it gets into its own type."""
        if outer.hide_value and target.hide_value and self._source(outer) is None:
            return target  # Blender gives it the default coordinates.
        value = self._value(outer, path)
        if outer.type == "RGBA":
            return self._add(NodePlan("ShaderNodeMix", {0: 0.0, 6: value}, {"data_type": "RGBA"}), output=2)
        if outer.type == "VECTOR":
            return self._add(NodePlan("ShaderNodeVectorMath", {0: value}, {"operation": "ADD"}))
        return self._math("ADD", value, 0.0) if outer.type in ("VALUE", "INT", "BOOLEAN") else value


def _inner_end(group: NodeTree, output: NodeSocket) -> NodeSocket | None:
    ends = (node for node in group.nodes if node.type == "GROUP_OUTPUT" and getattr(node, "is_active_output", False))
    return next((_twin(node.inputs, output) for node in ends), None)

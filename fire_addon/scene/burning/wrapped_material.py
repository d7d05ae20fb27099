"""Adds Fire Burn to one material, keeps it in step with the user's edits, and takes it out again."""

from typing import cast

import bpy
from bpy.types import Material, Node, NodeTree

from ...nodes.builder import Nodes
from ...nodes.burn import base_surface, burn, object_look
from ...nodes.relinking import change_group
from ...nodes.sockets import default_of, feed, group_of, node_of
from .. import compat
from ..access import present
from ..stamps import is_ours
from .node_copies import state_number
from .node_plans import Mirror, Wiring
from .opacity import ShaderSurvey
from .render_outputs import (
    ENGINE,
    STAND_IN,
    WRAP,
    Engine,
    chosen_outputs,
    follow_own_outputs,
    keep_own_output_active,
    restore_own_outputs,
    take_out_of_line,
    wraps_in,
)

STAGES = "Burning", "Burnt"
_STATE_NODE, _OPACITY_NODE = "fire_state", "fire_opacity"  # marks on nodes that are ours to remove
_RECORD = "fire_before"  # on a material: the settings that wrapping changed, and what it was last given
_ROOM = 260


def is_wrapped(material: Material) -> bool:
    return material.get(_RECORD) is not None


def is_in_step(material: Material) -> bool:
    """False where an edit has left work for an undo step."""
    return bool(material[_RECORD].get("is_in_step"))


def _note(material: Material, key: str, value: bool | str) -> bool:
    if has_changed := material[_RECORD].get(key) != value:
        material[_RECORD][key] = value
    return bool(has_changed)


def _show_plain_settings(material: Material, had_tree: bool) -> None:
    """Before Blender 5 a material could do without nodes. Those that it holds are switched off, and stay unused."""
    nodes = Nodes(present(material.node_tree))
    plain = next((node for node in nodes.tree.nodes if node.type == "BSDF_PRINCIPLED"), None)
    if had_tree or plain is None:
        shader = nodes.node("ShaderNodeBsdfPrincipled", location=(0, 900))
        plain, output = shader.node, nodes.node("ShaderNodeOutputMaterial", shader, location=(300, 900))
        plain[WRAP] = output[WRAP] = cast(bpy.types.ShaderNodeOutputMaterial, output).is_active_output = True
    feed(plain.inputs["Base Color"], tuple(material.diffuse_color[:3]))  # type: ignore[index]
    feed(plain.inputs["Metallic"], material.metallic)
    feed(plain.inputs["Roughness"], material.roughness)
    feed(plain.inputs["Specular IOR Level"], material.specular_intensity)
    # Cycles renders such a material matt.
    matt = nodes.node("ShaderNodeBsdfDiffuse", default_of(plain.inputs["Base Color"]), location=(700, 1500))
    for node in matt.node, nodes.node("ShaderNodeOutputMaterial", matt, target="CYCLES", location=(1000, 1500)):
        node[WRAP] = True


def wrap(material: Material) -> bool:
    """Tells whether it did. A material in which the user has put a Fire Burn of their own is left alone."""
    if is_wrapped(material) or burn.nodes_in(material.node_tree):
        return False
    had_nodes, had_tree = compat.uses_nodes(material), material.node_tree is not None
    compat.node_tree(material)
    if not had_nodes:
        _show_plain_settings(material, had_tree)
    material[_RECORD] = {"had_nodes": had_nodes, "transparent_shadow": material.use_transparent_shadow, "holes": False}
    follow_edits(material, in_undo_step=True)
    return True


def unwrap(material: Material) -> None:
    tree = present(material.node_tree)
    restore_own_outputs(tree)
    wiring = Wiring(tree)
    for node in wraps_in(tree):
        for reader in [link.to_socket for link in node.outputs[0].links or () if link.to_socket]:
            wiring.connect(wiring.linked_to(node.inputs["Shader"]), reader)
    for node in [node for node in tree.nodes if any(map(node.get, (WRAP, _STATE_NODE, _OPACITY_NODE)))]:
        tree.nodes.remove(node)
    if (animation := tree.animation_data) and not (animation.action or animation.drivers or animation.nla_tracks):
        tree.animation_data_clear()
    _set_sampling(material, emits=True)
    _set_shadows(material, is_see_through=True)
    if not material[_RECORD]["had_nodes"] and bpy.app.version < (5, 0):
        material.use_nodes = False
    del material[_RECORD]


def _set_sampling(material: Material, emits: bool) -> bool:
    """Cycles would sample every face as a lamp, for a glow that the fire's own lamps stand in for."""
    cycles, record = getattr(material, "cycles", None), material[_RECORD]
    if cycles is None or record.get("chose_sampling"):
        return False
    if "sampling" in record and cycles.emission_sampling != "NONE":
        return _note(material, "chose_sampling", True)
    if emits == ("sampling" not in record):
        return False
    if emits:
        cycles.emission_sampling = record.pop("sampling")
    else:
        record["sampling"], cycles.emission_sampling = cycles.emission_sampling, "NONE"
    return True


def _set_shadows(material: Material, is_see_through: bool) -> bool:
    """EEVEE would run the whole burn for every texel of a shadow, to look for holes that most materials never get."""
    record, held = material[_RECORD], material.use_transparent_shadow
    if record.get("chose_shadow") or record.get("shadow", held) != held:
        return _note(material, "chose_shadow", True)
    wanted = bool(record.get("transparent_shadow", True) if is_see_through else record.get("holes", held))
    _note(material, "shadow", wanted)
    if wanted != held:
        material.use_transparent_shadow = wanted
    return wanted != held


def set_holes(material: Material, has_holes: bool) -> bool:
    """Say whether an object with this material burns away. Tells whether that is news."""
    return _note(material, "holes", has_holes)


def _add_wrap(tree: NodeTree, engine: Engine, output: Node) -> Node:
    nodes, (x, y) = Nodes(tree), (output.location.x, output.location.y)
    look = nodes.use(object_look, location=(x - _ROOM, y - 720))
    node = nodes.use(burn, location=(x, y - 180)).node
    for socket in node.inputs:
        if look.node.outputs.get(socket.name):
            feed(socket, look[socket.name])
    for added in node, look.node:
        added[WRAP], added.select = True, False
    node[ENGINE] = engine
    return node


def _add_stand_in(tree: NodeTree) -> bool:
    """Exporters cannot read Fire Base's look, which lies in the object, so they get a plain grey."""
    wiring, has_changed = Wiring(tree), False
    for output in set(chosen_outputs(tree).values()):
        surface = output.inputs["Surface"]
        if (shader := wiring.source(surface)) and base_surface.matches(group_of(node_of(shader))):
            place = output.location.x - _ROOM - 40, output.location.y + 380
            plain = Nodes(tree).node("ShaderNodeBsdfPrincipled", label="For Exporters", location=place, select=False)
            plain.node[STAND_IN] = has_changed = True
            feed(surface, plain)
    return has_changed


class _Follower:
    """One pass over a wrapped material. Outside an undo step, it leaves what would point to a data-block."""

    def __init__(self, material: Material, in_undo_step: bool) -> None:
        self._material, self._tree, self._in_undo_step = material, present(material.node_tree), in_undo_step
        self.has_changed, self.is_in_step = False, True

    def _may_point(self) -> bool:
        self.is_in_step &= self._in_undo_step
        return self._in_undo_step

    def run(self) -> None:
        tree, survey = self._tree, ShaderSurvey()
        self._use_own_groups()
        self.has_changed |= keep_own_output_active(tree)
        wiring = Wiring(tree)
        self.has_changed |= take_out_of_line(wiring)
        chosen, wraps = chosen_outputs(tree), set(wraps_in(tree))
        if any(wraps & wiring.upstream(output.inputs["Surface"]) for output in set(chosen.values())):
            # The user has built on Fire Burn, so it is part of their own shader.
            self.has_changed |= restore_own_outputs(tree)
            survey.emits = survey.is_see_through = True
        elif serving := self._wraps_by_engine():
            self.has_changed |= follow_own_outputs(tree, serving)
            if is_ours(self._material, "base"):
                self.has_changed |= _add_stand_in(tree)
        self._cut_out(survey)
        has_volume = any(output.inputs["Volume"].is_linked for output in chosen.values())
        self.has_changed |= _set_sampling(self._material, survey.emits)
        self.has_changed |= _set_shadows(self._material, survey.is_see_through or has_volume)
        _note(self._material, "is_in_step", self.is_in_step)

    def _use_own_groups(self) -> None:
        """The copy of a linked material starts with its library's groups, which cannot be upgraded."""
        for node in wraps_in(self._tree):
            if present(group_of(node)).library and self._may_point():
                change_group([node], burn.tree())
                self.has_changed = True

    def _wraps_by_engine(self) -> dict[Engine, Node]:
        """Engines that render the same output share a Fire Burn. Empty where one is missing and cannot be added."""
        chosen = chosen_outputs(self._tree)
        by_output: dict[Node, Node] = {}
        for engine, output in chosen.items():
            if output not in by_output:
                spare = [node for node in wraps_in(self._tree) if node not in by_output.values()]
                if not (spare or self._may_point()):
                    return {}
                if not spare:
                    spare, self.has_changed = [_add_wrap(self._tree, engine, output)], True
                    if self._material[_RECORD].get("states", "[]") != "[]":
                        _note(self._material, "states", "outdated")
                by_output[output] = next((node for node in spare if node.get(ENGINE) == engine), spare[0])
        return {engine: by_output[output] for engine, output in chosen.items()}

    def _cut_out(self, survey: ShaderSurvey) -> None:
        tree, wraps = self._tree, wraps_in(self._tree)
        ports = {node: survey.opacity(node.inputs["Shader"]) for node in wraps}
        mirror = Mirror(tree, survey.plans, lambda node: bool(node.get(_OPACITY_NODE)))
        if mirror.moves_pointers() and not self._may_point():
            return
        self.has_changed |= mirror.update()
        for row, node in enumerate(mirror.nodes.values()):
            if node in mirror.added:
                node[_OPACITY_NODE], node.hide = True, True
                node.location = wraps[0].location.x - _ROOM, wraps[0].location.y - 900 - 50 * row
        wiring = Wiring(tree)
        for node, port in ports.items():
            target = node.inputs.get("Opacity")
            if target and ((held := wiring.linked_to(target)) is None or node_of(held).get(_OPACITY_NODE)):
                self.has_changed |= wiring.connect(port and mirror.output(port), target)


def follow_edits(material: Material, in_undo_step: bool = False) -> bool:
    """Bring our nodes in step with the user's. Tells whether anything changed; see `is_in_step` for what is left."""
    follower = _Follower(material, in_undo_step)
    follower.run()
    return follower.has_changed


def offered_groups(material: Material) -> set[NodeTree]:
    """The groups of the states that objects with this material can pick."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    groups = (group_of(node) for node in nodes if node.get(_STATE_NODE))
    return {group for group in groups if group and not object_look.matches(group)}


def offer_states(material: Material, states: dict[str, set[Material]], groups: dict[Material, NodeTree]) -> bool:
    """Feed Fire Burn each object's own Mid-Burn and Burnt material. Tells whether that was a change."""
    numbers = {choice: state_number(choice) for choices in states.values() for choice in choices}
    wanted = repr(sorted((stage, numbers[choice]) for stage in states for choice in states[stage]))
    is_known = material[_RECORD].get("states", "[]") == wanted
    if is_known and (not numbers or offered_groups(material) == {groups[choice] for choice in numbers}):
        return False
    tree = present(material.node_tree)
    for node in [node for node in tree.nodes if node.get(_STATE_NODE)]:
        tree.nodes.remove(node)
    nodes = Nodes(tree)
    for wrapper in wraps_in(tree):
        known = set(tree.nodes)
        for stage, choices in states.items():
            shader = None
            for choice in sorted(choices, key=numbers.__getitem__):
                chosen = nodes.use(object_look)[f"{stage} State"]
                own = nodes.node("ShaderNodeGroup", node_tree=groups[choice])
                shader = nodes.mix(chosen.math("COMPARE", numbers[choice], 0.5), shader, own) if shader else own
                feed(wrapper.inputs[f"Use {stage} Shader"], chosen > 0.5)
                feed(wrapper.inputs[f"{stage} Shader"], shader)
        for row, node in enumerate(node for node in tree.nodes if node not in known):
            node[_STATE_NODE], node.hide, node.select = True, True, False
            node.location = wrapper.location.x, wrapper.location.y - 560 - 50 * row
    material[_RECORD]["states"] = wanted
    return True

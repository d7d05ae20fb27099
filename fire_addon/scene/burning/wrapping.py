"""Puts Fire Burn between a material and its output, and takes it out again."""

import zlib
from typing import Any

import bpy

from ...nodes.builder import Nodes
from ...nodes.burn import base_surface, burn, object_look
from ...nodes.layout import arrange
from ...nodes.sockets import Socket, feed
from .. import compat
from ..modifiers import update_inputs
from ..stamps import is_ours, stamp
from .burnable import Burnable, fire_modifier
from .node_copies import as_group, copy_values, shape_of, state_groups

_WRAP, _STATE_NODE = "fire_wrap", "fire_state"  # marks on the nodes that are ours to remove
_BEFORE = "fire_before"  # on a material: the settings that wrapping changed
_ORIGINAL, _WAS_LINK = "fire_original", "fire_was_link"
_ROOM = 260


def state_number(material: Any) -> float:
    """Lets an object pick its own state among those of all the objects that share a material."""
    return float(zlib.crc32(material.name_full.encode()) % 1_000_000 + 1) if material else 0.0


def _outputs(tree: Any) -> set[Any]:
    return {tree.get_output_node(target) for target in ("EEVEE", "CYCLES")} - {None}


def _wraps(tree: Any) -> list[Any]:
    return [node for node in burn.nodes_in(tree) if node.get(_WRAP)]


def _own_surface(material: Any) -> Any:
    """The input that the material's own shader goes into."""
    tree = material.node_tree
    if wraps := _wraps(tree):
        return wraps[0].inputs["Shader"]
    return next((output.inputs["Surface"] for output in _outputs(tree)), None) if tree else None


def _emits(tree: Any) -> bool:
    for node in tree.nodes if tree else ():
        strength = node.inputs.get("Emission Strength")
        if node.type == "EMISSION" or (strength and (strength.is_linked or strength.default_value > 0)):
            return True
        if node.type == "GROUP" and _emits(node.node_tree):
            return True
    return False


def _is_see_through(tree: Any) -> bool:
    """By the user's own nodes."""
    for node in tree.nodes if tree else ():
        alpha = node.inputs.get("Alpha")
        if node.type == "BSDF_TRANSPARENT" or (alpha and (alpha.is_linked or alpha.default_value < 1)):
            return True
        if node.type == "GROUP" and not burn.matches(node.node_tree) and _is_see_through(node.node_tree):
            return True
    return False


def _set_shadows(material: Any, has_holes: bool) -> None:
    """EEVEE would run the whole burn for every texel of a shadow, to look for holes that most materials never get."""
    before = material[_BEFORE].get("transparent_shadow", True)
    wanted = has_holes or bool(before and _is_see_through(material.node_tree))
    if material.use_transparent_shadow != wanted:
        material.use_transparent_shadow = wanted


def _insert(tree: Any, output: Any) -> None:
    nodes, surface = Nodes(tree), output.inputs["Surface"]
    own = Socket(surface.links[0].from_socket) if surface.is_linked else None
    look = nodes.use(object_look)
    wrap = nodes.use(burn, own)
    for socket in wrap.node.inputs:
        if socket.name in look.node.outputs:
            feed(socket, look[socket.name])
    feed(surface, wrap)
    x, y = output.location
    wrap.node.location, look.node.location = (x, y - 180), (x - _ROOM, y - 720)
    for node in wrap.node, look.node:
        node[_WRAP], node.select, node.parent = True, False, None


def wrap(material: Any) -> None:
    """A material that already holds a Fire Burn, by our hand or the user's, is left alone."""
    if burn.nodes_in(material.node_tree):
        return
    before = {"had_nodes": compat.uses_nodes(material), "transparent_shadow": material.use_transparent_shadow}
    tree = compat.node_tree(material)
    if not before["had_nodes"] and (plain := tree.nodes.get("Principled BSDF")):
        plain.inputs["Base Color"].default_value = material.diffuse_color
    # Cycles would sample every face as a lamp, for a glow that the fire's own lamps stand in for.
    if hasattr(material, "cycles") and not _emits(tree):
        before["sampling"], material.cycles.emission_sampling = material.cycles.emission_sampling, "NONE"
    material[_BEFORE] = before
    for output in _outputs(tree):
        _insert(tree, output)


def unwrap(material: Any) -> None:
    tree = material.node_tree
    for node in _wraps(tree):
        readers = [link.to_socket for link in node.outputs[0].links]
        for source in [link.from_socket for link in node.inputs["Shader"].links]:
            for reader in readers:
                tree.links.new(source, reader)
    for node in [node for node in tree.nodes if _WRAP in node or _STATE_NODE in node]:
        tree.nodes.remove(node)
    before = material[_BEFORE].to_dict()
    del material[_BEFORE]
    if "sampling" in before and hasattr(material, "cycles"):
        material.cycles.emission_sampling = before["sampling"]
    material.use_transparent_shadow = before.get("transparent_shadow", True)
    if not before["had_nodes"]:
        material.use_nodes = False


def _offer_states(material: Any, states: dict[str, set[Any]], groups: dict[Any, Any]) -> None:
    """Feed Fire Burn each object's own Burning and Burnt material."""
    tree = material.node_tree
    wanted = repr(sorted((stage, state_number(item), groups[item].name) for stage in states for item in states[stage]))
    if material[_BEFORE].get("states", "[]") == wanted:
        return
    for node in [node for node in tree.nodes if _STATE_NODE in node]:
        tree.nodes.remove(node)
    nodes, known = Nodes(tree), set(tree.nodes)
    for wrapper in _wraps(tree):
        for stage, choices in states.items():
            shader = None
            for choice in sorted(choices, key=state_number):
                chosen = nodes.use(object_look)[f"{stage} State"]
                own = nodes.node("ShaderNodeGroup", node_tree=groups[choice])
                shader = nodes.mix(chosen.math("COMPARE", state_number(choice), 0.5), shader, own) if shader else own
                feed(wrapper.inputs[f"Use {stage} Shader"], chosen > 0.5)
                feed(wrapper.inputs[f"{stage} Shader"], shader)
        for row, node in enumerate(node for node in tree.nodes if node not in known):
            node[_STATE_NODE], node.hide, node.select = True, True, False
            node.location = wrapper.location.x, wrapper.location.y - 560 - 50 * row
    material[_BEFORE]["states"] = wanted


def base_material() -> Any:
    """What faces with no material get, from the modifier, so that the mesh is not edited."""
    material = next((item for item in bpy.data.materials if is_ours(item, "base")), None)
    if material is None:
        material = stamp(bpy.data.materials.new("Fire Base"), "base")
        nodes = Nodes(compat.node_tree(material))
        nodes.tree.nodes.clear()
        nodes.node("ShaderNodeOutputMaterial", nodes.use(base_surface))
        wrap(material)
        arrange(nodes.tree)
    return material


def _localise(obj: Any) -> None:
    """A linked material cannot be edited, so the object gets a local copy in a slot of its own."""
    for slot in obj.material_slots:
        if (linked := slot.material) and (linked.library or linked.override_library):
            copy = stamp(linked.copy(), "copy")
            copy[_ORIGINAL], copy[_WAS_LINK] = linked, slot.link
            slot.link = "OBJECT"
            slot.material = copy


def restore_slots(obj: Any) -> None:
    for slot in obj.material_slots:
        if is_ours(copy := slot.material, "copy"):
            slot.material = copy[_ORIGINAL] if copy[_WAS_LINK] == "OBJECT" else None
            slot.link = copy[_WAS_LINK]
            if not copy.users:
                bpy.data.materials.remove(copy)


def _shown_materials(obj: Any) -> set[Any]:
    """Modifiers can bring materials that no slot holds."""
    shown = {slot.material for slot in obj.material_slots}
    if len(obj.modifiers) > 1:
        shown |= {
            item.original for item in obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.materials if item
        }
    return {item for item in shown if item and not item.library}


def sync_materials(items: list[Burnable]) -> bool:
    """Wrap the materials of these objects, which are all that burn in the file, and unwrap every other.

    It makes and removes data-blocks, so call it only inside an undo step. Tells whether it changed anything.
    """
    before = _summary(items)
    wanted: dict[Any, dict[str, set[Any]]] = {}
    holed = set()
    for item in items:
        _localise(item.obj)
        slots = item.obj.material_slots
        lacks_material = not slots or not all(slot.material for slot in slots)
        update_inputs(item.modifier, {"Base Material": base_material() if lacks_material else None})
        for material in _shown_materials(item.obj) | {compat.modifier_input(fire_modifier(item.obj), "Base Material")}:
            states = wanted.setdefault(material, {"Burning": set(), "Burnt": set()})
            holed |= {material} if item.material.burn_away else set()
            states["Burning"] |= {item.burning_material} - {None}
            states["Burnt"] |= {item.burnt_material} - {None}
    wanted.pop(None, None)
    chosen = {state for states in wanted.values() for choices in states.values() for state in choices}
    groups = {state: as_group(state, _own_surface(state)) for state in chosen}
    for material, states in wanted.items():
        wrap(material)
        if _BEFORE in material:
            _offer_states(material, states, groups)
            _set_shadows(material, material in holed)
    for material in list(bpy.data.materials):
        if material.get(_BEFORE) and material not in wanted and not material.library:
            if not is_ours(material, "base"):
                unwrap(material)
            elif not material.users:
                bpy.data.materials.remove(material)
    bpy.data.batch_remove([tree for tree in state_groups().values() if not tree.users])
    return _summary(items) != before


def _summary(items: list[Burnable]) -> object:
    bases = [compat.modifier_input(fire_modifier(item.obj), "Base Material") for item in items]
    wrapped = [(item.session_uid, item[_BEFORE].to_dict()) for item in bpy.data.materials if item.get(_BEFORE)]
    return [base and base.session_uid for base in bases], wrapped, list(map(shape_of, state_groups().values()))


def refresh_states() -> bool:
    """Copy the values of Mid-Burn and Burnt materials, which a timer may. Tells whether `sync_materials` is needed."""
    copied = [copy_values(tree, _own_surface(state)) for state, tree in state_groups().items() if state]
    return not all(copied)

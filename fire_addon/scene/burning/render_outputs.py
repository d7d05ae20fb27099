"""The outputs through which a wrapped material renders.

Exporters follow a material's active output, and an engine prefers one that is targeted at it. So the user's output
keeps its links, and beside it stands one for each engine that takes the same links, with Fire Burn in the surface's.
"""

from typing import Literal, cast

from bpy.types import Material, Node, NodeSocket, NodeTree, ShaderNodeOutputMaterial

from ...nodes.burn import burn
from ...nodes.sockets import node_of
from .node_plans import Wiring

Engine = Literal["EEVEE", "CYCLES"]
ENGINES: tuple[Engine, ...] = "EEVEE", "CYCLES"
# Marks on nodes. WRAP is on those that are ours to remove.
WRAP, STAND_IN, ENGINE = "fire_wrap", "fire_stand_in", "fire_engine"
_RENDERS, _TARGET, _WAS_ACTIVE, _MIRRORED = "fire_renders", "fire_target", "fire_was_active", "fire_mirrored"
_TITLES = {"EEVEE": "EEVEE", "CYCLES": "Cycles"}


def wraps_in(tree: NodeTree | None) -> list[Node]:
    return [node for node in burn.nodes_in(tree) if node.get(WRAP)]


def _outputs(tree: NodeTree) -> list[ShaderNodeOutputMaterial]:
    return [node for node in tree.nodes if isinstance(node, ShaderNodeOutputMaterial)]


def _own_outputs(tree: NodeTree) -> list[ShaderNodeOutputMaterial]:
    return [node for node in _outputs(tree) if not node.get(_RENDERS)]


def render_outputs(tree: NodeTree) -> list[ShaderNodeOutputMaterial]:
    return [node for node in _outputs(tree) if node.get(_RENDERS)]


def _target(output: ShaderNodeOutputMaterial) -> str:
    return str(output.get(_TARGET, "ALL")) if output.target == "ALL" else output.target


def chosen_outputs(tree: NodeTree) -> dict[Engine, Node]:
    """The user's output that each engine would take, by Blender's rule."""
    own = sorted(_own_outputs(tree), key=lambda node: not node.is_active_output)
    chosen: dict[Engine, Node] = {}
    for engine in ENGINES:
        if suited := [node for target in (engine, "ALL") for node in own if _target(node) == target]:
            chosen[engine] = suited[0]
    return chosen


def own_surface(material: Material) -> NodeSocket | None:
    """The input that the material's own shader goes into."""
    if (tree := material.node_tree) is None:
        return None
    if wraps := wraps_in(tree):
        return wraps[0].inputs["Shader"]
    return next((output.inputs["Surface"] for output in chosen_outputs(tree).values()), None)


def keep_own_output_active(tree: NodeTree) -> bool:
    """A click on one of ours makes it the active one. Tells whether anything changed."""
    own, ours = _own_outputs(tree), render_outputs(tree)
    has_changed = False
    if ours and not own:  # The user deleted theirs, so it is ours that hold their links.
        own = [cast(ShaderNodeOutputMaterial, tree.nodes.new("ShaderNodeOutputMaterial"))]
        own[0].location, own[0].select = (ours[0].location.x, ours[0].location.y + 180), False
        for node in (*ours, *wraps_in(tree)):
            node[_MIRRORED] = {}
    if own and not any(node.is_active_output for node in own):
        next((node for node in own if node.get(_WAS_ACTIVE)), own[0]).is_active_output = has_changed = True
    for node in own if len(own) > 1 else ():
        if node.get(_WAS_ACTIVE) != node.is_active_output:
            node[_WAS_ACTIVE] = node.is_active_output
    return has_changed


def _yield_to_ours(tree: NodeTree) -> bool:
    """A user's output that is targeted at an engine would win over ours."""
    targeted = [node for node in _own_outputs(tree) if node.target != "ALL"]
    for node in targeted:
        if node.label in ("", _label(node.get(_TARGET, ""))):
            node.label = _label(node.target)
        node[_TARGET], node.target = node.target, "ALL"
    return bool(targeted)


def _label(target: str) -> str:
    return f"Output for {_TITLES.get(target)}"


def restore_own_outputs(tree: NodeTree) -> bool:
    """Take our outputs away. Tells whether there were any."""
    keep_own_output_active(tree)
    ours = render_outputs(tree)
    for node in ours:
        tree.nodes.remove(node)
    for node in _own_outputs(tree):
        if target := node.get(_TARGET):
            node.target, node.label = _target(node), "" if node.label == _label(target) else node.label  # type: ignore[assignment]
        for mark in _TARGET, _WAS_ACTIVE:
            if node.get(mark) is not None:
                del node[mark]
    return bool(ours)


def take_out_of_line(wiring: Wiring) -> bool:
    """The first release put Fire Burn right before the user's output. Tells whether one stood there."""
    has_changed = False
    for engine, own in chosen_outputs(wiring.tree).items():
        surface = own.inputs["Surface"]
        if (output := wiring.source(surface)) and (wrap := node_of(output)) in wraps_in(wiring.tree):
            has_changed |= wiring.connect(wiring.linked_to(wrap.inputs["Shader"]), surface)
            wrap[ENGINE] = engine
    return has_changed


def _key(output: NodeSocket | None) -> str:
    return f"{node_of(output).name}/{output.identifier}" if output else ""


def _mirror(wiring: Wiring, own: NodeSocket, ours: NodeSocket) -> bool:
    """Give both inputs the link that was made last. The Properties editor shows our side, so either may be edited."""
    node, theirs, mine = node_of(ours), wiring.linked_to(own), wiring.linked_to(ours)
    if node.get(_MIRRORED) is None:
        node[_MIRRORED] = {}
    last = node[_MIRRORED].get(ours.identifier, "")
    output = mine if mine and _key(theirs) == last else theirs
    if _key(output) != last:
        node[_MIRRORED][ours.identifier] = _key(output)
    if theirs == mine:
        return False
    return wiring.connect(output, own if output == mine else ours)


def _new_output(tree: NodeTree, engine: Engine, wrap: Node) -> Node:
    node = cast(ShaderNodeOutputMaterial, tree.nodes.new("ShaderNodeOutputMaterial"))
    node.target, node.select = engine, False
    node.name = node.label = f"Fire {_TITLES[engine]} Output"
    node.location = wrap.location.x + 240, wrap.location.y - 170 * ENGINES.index(engine)
    node[_RENDERS] = engine
    return node


def _feed_surface(wiring: Wiring, own: Node, ours: Node, wrap: Node) -> bool:
    surface, own_input, has_changed = ours.inputs["Surface"], own.inputs["Surface"], False
    if (output := wiring.linked_to(surface)) and not node_of(output).get(WRAP):
        if any(node.get(WRAP) for node in wiring.upstream(surface)):
            return False  # The user has put nodes after Fire Burn.
        has_changed = wiring.connect(output, own_input)  # They chose another surface in the Properties editor.
    shader = wiring.linked_to(own_input)
    if not (shader and node_of(shader).get(STAND_IN)):
        has_changed |= _mirror(wiring, own_input, wrap.inputs["Shader"])
    is_volume = wiring.linked_to(own.inputs["Volume"]) and not wiring.linked_to(own_input)
    return wiring.connect(None if is_volume else wrap.outputs[0], surface) or has_changed


def follow_own_outputs(tree: NodeTree, wraps: dict[Engine, Node]) -> bool:
    """Have each engine render the user's output through its Fire Burn. Tells whether anything changed."""
    chosen, has_changed = chosen_outputs(tree), _yield_to_ours(tree)
    ours: dict[str, Node] = {}
    for node in render_outputs(tree):
        if node.target == node[_RENDERS] and node.target in chosen and node.target not in ours:
            ours[node.target] = node
        else:
            tree.nodes.remove(node)
            has_changed = True
    wiring = Wiring(tree)
    for engine, own in chosen.items():
        output = ours.get(engine) or _new_output(tree, engine, wraps[engine])
        for own_input, our_input in zip(own.inputs[1:], output.inputs[1:], strict=True):
            has_changed |= _mirror(wiring, own_input, our_input)
        has_changed |= _feed_surface(wiring, own, output, wraps[engine]) or engine not in ours
    return keep_own_output_active(tree) or has_changed

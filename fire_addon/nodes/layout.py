"""Places nodes in columns, from the output back. Sizes are estimated, since background mode has none."""

from collections import defaultdict

from bpy.types import Node, NodeTree

_ROW, _HEADER, _GAP_X, _GAP_Y = 22, 60, 60, 30


def _height(node: Node) -> int:
    if node.hide:
        return _ROW
    shown = [socket for socket in (*node.inputs, *node.outputs) if not (socket.is_unavailable or socket.hide)]
    open_vectors = [item for item in shown if item.type == "VECTOR" and not (item.is_output or item.is_linked)]
    menus = 130 if node.type.startswith("TEX_") else 200 if node.type in ("VALTORGB", "CURVE_RGB") else 25
    return _HEADER + _ROW * (len(shown) + 3 * len(open_vectors)) + menus


def arrange(tree: NodeTree) -> None:
    """All nodes are set at once, since Blender updates the whole tree after each single change."""
    places = _places(tree, [node for node in tree.nodes if node.type != "FRAME"])
    tree.nodes.foreach_set("location", [value for node in tree.nodes for value in places.get(node, node.location[:])])
    tree.nodes.foreach_set("select", [False] * len(tree.nodes))


def arrange_new(tree: NodeTree, old_names: set[str]) -> None:
    """Place the nodes that were added to a user's tree below their own, which stay where they are."""
    old = [node for node in tree.nodes if node.name in old_names and not node.parent]
    places = _places(tree, [node for node in tree.nodes if node.name not in old_names])
    right = down = 0.0
    if old and places:
        right = min(node.location.x for node in old) - min(x for x, _ in places.values())
        floor = min(node.location.y - _height(node) for node in old) - _GAP_Y
        down = max(y for _, y in places.values()) - floor
    for node, (x, y) in places.items():
        node.location, node.select = (x + right, y - down), False


def _places(tree: NodeTree, placed: list[Node]) -> dict[Node, tuple[float, float]]:
    readers, members = defaultdict(list), set(placed)
    for link in tree.links:
        if link.to_node and link.to_node in members:
            readers[link.from_node].append(link.to_node)
    depths: dict[Node, int] = {}

    def depth(node: Node) -> int:
        if node not in depths:
            depths[node] = 1 + max(map(depth, readers[node]), default=-1)
        return depths[node]

    columns = defaultdict(list)
    for node in reversed(placed):  # Readers come first, which keeps the recursion shallow.
        columns[depth(node)].append(node)
    right = 0.0
    places: dict[Node, tuple[float, float]] = {}
    for _, nodes in sorted(columns.items()):
        # Each node sits level with those that read it, as far as its column leaves room.
        wanted = {node: sum(places[to][1] for to in readers[node]) / max(1, len(readers[node])) for node in nodes}
        top, tops = float("inf"), {}
        for node in sorted(nodes, key=wanted.__getitem__)[::-1]:
            tops[node] = min(top, wanted[node])
            top = tops[node] - _height(node) - _GAP_Y
        lift = sum(wanted[node] - tops[node] for node in nodes) / len(nodes)
        places |= {node: (right - node.width, tops[node] + lift) for node in nodes}
        right -= max(node.width for node in nodes) + _GAP_X
    return places

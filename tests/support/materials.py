"""Materials as users build them, and an exact record of one."""

import contextlib

import numpy as np


@contextlib.contextmanager
def without_handlers():
    """Open and save files as they are, with nothing upgraded or mended."""
    import bpy

    held = [(handlers, handlers[:]) for handlers in (bpy.app.handlers.load_post, bpy.app.handlers.save_pre)]
    for handlers, _ in held:
        handlers.clear()
    try:
        yield
    finally:
        for handlers, functions in held:
            handlers.extend(functions)


def new_material(name="Mine"):
    """The material, a builder for its tree, its Principled BSDF and its output."""
    import bpy

    from fire_addon.nodes.builder import Nodes
    from fire_addon.scene import compat

    material = bpy.data.materials.new(name)
    nodes = Nodes(compat.node_tree(material))
    return material, nodes, nodes.tree.nodes["Principled BSDF"], nodes.tree.nodes["Material Output"]


def half_clear_image(folder):
    """Green, and clear in its upper half."""
    import bpy
    from PIL import Image

    pixels = np.full((8, 8, 4), (20, 200, 40, 255), np.uint8)
    pixels[:4, :, 3] = 0
    Image.fromarray(pixels).save(folder / "leaf.png")
    return bpy.data.images.load(str(folder / "leaf.png"), check_existing=True)


def material_record(material):
    from fire_addon.nodes.sockets import default_of

    tree = material.node_tree
    nodes = {
        node.name: (
            node.label, tuple(node.location), getattr(node, "target", ""), getattr(node, "is_active_output", ""),
            list(node.keys()), [default_of(socket) for socket in node.inputs],
        )
        for node in tree.nodes
    }  # fmt: skip
    links = {(to.from_node.name, to.from_socket.name, to.to_node.name, to.to_socket.identifier) for to in tree.links}
    drivers = tree.animation_data and [curve.data_path for curve in tree.animation_data.drivers]
    settings = material.cycles.emission_sampling, material.use_transparent_shadow, material.surface_render_method
    return nodes, links, drivers, settings, set(material.keys()) - {"cycles"}

"""Edit a burnable's material with the timers live, undo and redo it, and append the object to its own file."""

import bpy


def own_step(window, message):
    """As an edit by hand does."""
    with window.context():
        bpy.ops.ed.undo_push(message=message)
    yield
    yield


def nodes():
    return bpy.data.materials["Material"].node_tree.nodes


def burn_input(name):
    return next(node for node in nodes() if "Burn Away" in node.inputs).inputs[name]


def rendered_shader():
    return burn_input("Shader").links[0].from_node.type


def add_cut_out_group():
    group = bpy.data.node_groups.new("Leaf", "ShaderNodeTree")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    texture, leaf, end = map(group.nodes.new, ("ShaderNodeTexImage", "ShaderNodeBsdfPrincipled", "NodeGroupOutput"))
    texture.image = bpy.data.images.new("Mask", 4, 4, alpha=True)
    group.links.new(texture.outputs["Alpha"], leaf.inputs["Alpha"])
    group.links.new(leaf.outputs[0], end.inputs[0])
    node = nodes().new("ShaderNodeGroup")
    node.node_tree, node.location = group, (-300, 400)
    node.id_data.links.new(node.outputs[0], nodes()["Material Output"].inputs["Surface"])


def steps(window):
    with window.context():
        bpy.ops.fire.apply_material(preset="wood")
    yield from own_step(window, "Make Burnable")
    add_cut_out_group()
    yield from own_step(window, "Link")
    assert rendered_shader() == "GROUP"
    yield from window.until(lambda: burn_input("Opacity").is_linked, "the cut-out", 30)
    assert bpy.data.images["Mask"].users == 2

    while "Leaf" in bpy.data.node_groups:
        yield from window.press("Z", ctrl=True)
    assert rendered_shader() == "BSDF_PRINCIPLED" and not burn_input("Opacity").is_linked
    for _ in range(4):
        yield from window.press("Z", ctrl=True, shift=True)
    assert rendered_shader() == "GROUP" and burn_input("Opacity").is_linked
    assert bpy.data.images["Mask"].users == 2

    path, groups = window.home / "copy.blend", {tree.name for tree in bpy.data.node_groups}
    with window.context():
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
        bpy.ops.wm.append(directory=str(path / "Object"), filename="Cube")
    assert {tree.name for tree in bpy.data.node_groups} - groups == {"Leaf.001"}

    area = window.area()
    area.ui_type = "ShaderNodeTree"
    yield
    yield
    with window.context("NODE_EDITOR"):
        bpy.ops.node.view_all()
    for _ in range(6):
        yield
    yield from window.screenshot("wrapped_material")

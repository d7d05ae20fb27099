"""Tiny baked fires that can be told apart by their colour."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

PALETTES = {"red": "TEMPERATURE", "green": "TOXIC", "blue": "BLUE"}


def fires(scene):
    return [obj for obj in scene.objects if "fire_bake" in obj]


def activate(obj):
    import bpy

    for other in bpy.context.selected_objects:
        other.select_set(False)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    return obj


def choose(colour, name="Torch", solver="CLASSIC"):
    import bpy

    flame = bpy.context.scene.fire.flame
    flame.solver, flame.width, flame.height, flame.frames = solver, 32, 32, 2
    flame.palette, flame.fire_name = PALETTES[colour], name
    return flame


def bake(colour, name="Torch", **arguments):
    """Returns the active object, which a fire's first bake makes its own."""
    import bpy

    choose(colour, name, "VOLUME" if arguments.get("display") == "VOLUME" else "CLASSIC")
    assert bpy.ops.fire.bake(**arguments) == {"FINISHED"}
    return bpy.context.object


def colour_of(pixels):
    light = (pixels[..., :3] * pixels[..., 3:]).reshape(-1, 3).sum(axis=0)
    assert light.max() > 0
    return list(PALETTES)[light.argmax()]


def colour_in(folder):
    return colour_of(np.asarray(Image.open(folder / "sheet.png").convert("RGBA"), float))


def sheet_image(card):
    trees = [node.node_tree for node in card.active_material.node_tree.nodes if node.type == "GROUP"]
    return next(node.image for tree in trees if "fire_sheet" in tree for node in tree.nodes if node.type == "TEX_IMAGE")


def shown(card):
    return colour_of(np.array(sheet_image(card).pixels).reshape(-1, 4))


def exported(obj):
    import bpy

    scene = bpy.context.scene
    switch_to(scene if obj in scene.objects.values() else obj.users_scene[0])
    activate(obj)
    with tempfile.TemporaryDirectory() as folder:
        assert bpy.ops.fire.export(target="unity", directory=folder) == {"FINISHED"}
        switch_to(scene)
        return colour_in(Path(folder))


def folder_of(obj):
    from fire_addon.scene.fire_stamps import baked_folder

    return baked_folder(obj)


def switch_to(scene):
    import bpy

    bpy.context.window.scene = scene
    bpy.context.view_layer.update()
    return scene


def save(path, **options):
    import bpy

    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)
    return path


def new_file(path=None):
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if path:
        save(path)
    return bpy.context.scene


def bring(blend, name, how):
    """`how` is append, link or override."""
    import bpy

    before = set(bpy.data.objects)
    (bpy.ops.wm.append if how == "append" else bpy.ops.wm.link)(directory=f"{blend}/Object", filename=name)
    [obj] = (obj for obj in set(bpy.data.objects) - before if obj.name.startswith(name) and obj.type != "LIGHT")
    if how == "override":
        obj = obj.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)
        for collection in obj.override_library.reference.users_collection:
            collection.objects.unlink(obj.override_library.reference)
    return obj

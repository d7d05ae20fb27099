"""A file as an artist has it, and a library of a burning asset. Things stand in a row, so one render shows them all."""

import bpy

PLACES, SPACING, FRAME = range(-1, 11), 3.0, 40  # The library's asset stands at -1.
FLAME = 'format_version = 1\nsolver = "automaton"\npalette = "{}"\nwidth = 32\nheight = 32\nframes = 4\n'
MATERIAL = 'format_version = 1\nfuel = 60\nsmoke = 0\nembers = 0\nflame_template = "{}"\n'


def mine(data):
    """Mark it as the user's. Blender hands the mark on to copies."""
    data["mine"] = True
    return data


def place_of(obj):
    return round(obj.matrix_world.translation.x / SPACING)


def free_place():
    taken = {round(obj.location.x / SPACING) for obj in bpy.data.objects if not obj.parent and obj.type == "MESH"}
    return next((SPACING * place for place in PLACES[2:] if place not in taken), None)


def select(*objects):
    layer = bpy.context.view_layer
    for obj in layer.objects:
        obj.select_set(obj in objects)
    layer.objects.active = objects[0] if objects else None


def write_presets(folder):
    """Flames so small that they bake at once, and materials that burn with them."""
    for palette in "classic", "magic":
        (folder / f"{palette}.toml").write_text(FLAME.format(palette))
        (folder / f"{palette} fuel.toml").write_text(MATERIAL.format((folder / f"{palette}.toml").as_posix()))


def _textured(name):
    material = mine(bpy.data.materials.new(name))
    if not material.node_tree:
        material.use_nodes = True
    nodes, image = material.node_tree.nodes, mine(bpy.data.images.new(f"{name} Texture", 4, 4))
    image.generated_color = 0.2, 0.5, 0.1, 1
    texture = nodes.new("ShaderNodeTexImage")
    texture.image, nodes["Principled BSDF"].inputs["Roughness"].default_value = image, 0.77
    material.node_tree.links.new(texture.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    return material


def _add(collection, name, data, location=(0, 0, 0)):
    obj = mine(bpy.data.objects.new(name, data and mine(data)))
    obj.location = location
    collection.objects.link(obj)
    return obj


def _board(collection, name, place, material):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)], [], [range(4)])
    mesh.uv_layers.new()
    mesh.materials.append(material)
    board = _add(collection, name, mesh, (SPACING * place, 0, 0))
    board.vertex_groups.new(name="Mine").add([0, 1], 0.5, "REPLACE")
    board.modifiers.new("Triangles", "TRIANGULATE")
    board.fire.detail = 6
    return board


def _set_up(scene):
    """The boards lie edge-on to the camera in a black world, so only fire shows."""
    scene.frame_end, scene.frame_current, scene.render.engine = 100, FRAME, "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = 24 * len(PLACES), 24
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 4, False, 3
    scene.view_settings.exposure, scene.render.image_settings.file_format = 0.5, "OPEN_EXR"
    scene.fire.fit_to_range, scene.fire.time_scale, scene.fire.viewport_share = False, 20, 1
    scene.fire.flame_budget, scene.world = 200, None
    scene.view_layers[0].lightgroups.add(name="Key")
    middle = SPACING * (PLACES[0] + PLACES[-1]) / 2
    scene.camera = _add(scene.collection, "Camera", bpy.data.cameras.new("Camera"), (middle, -9, 1))
    scene.camera.rotation_euler.x = 1.5707964
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", SPACING * len(PLACES)


def _empty_file():
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections, *bpy.data.materials])
    _set_up(bpy.context.scene)
    return bpy.context.scene


def light(board, folder):
    bpy.context.view_layer.update()
    select(board)
    bpy.ops.fire.apply_material(preset=str(folder / "classic fuel.toml"))
    bpy.ops.fire.ignite(location=board.location, frame=1)
    bpy.ops.fire.solve()


def write_library(folder):
    """In the open file, which must be a new one."""
    scene = _empty_file()
    asset = mine(bpy.data.collections.new("Asset"))
    scene.collection.children.link(asset)
    light(_board(asset, "Asset Board", -1, _textured("Asset Paint")), folder)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "library.blend"), copy=True)


def build():
    """In the open file, which must be a new one. Two boards share a material, and a third has its own."""
    scene = _empty_file()
    props, lighting = (mine(bpy.data.collections.new(name)) for name in ("Props", "Lighting"))
    for collection in props, lighting:
        scene.collection.children.link(collection)
    shared = _textured("Paint")
    for place, material in enumerate([shared, shared, _textured("Varnish")], 1):
        _board(props, "Board", place, material)
    lamp = _add(lighting, "Key Light", bpy.data.lights.new("Key Light", "POINT"), (0, 0, 30))
    for frame, energy in (1, 10), (100, 20):
        lamp.data.energy = energy
        lamp.data.keyframe_insert("energy", frame=frame)
    second = bpy.data.scenes.new("Second")
    _set_up(second)
    _board(second.collection, "Other Board", 4, shared)
    bpy.data.texts.new("Step")
    scene.frame_set(FRAME)

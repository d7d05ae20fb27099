"""Burnable objects in a test's scene, and their state as arrays."""

import numpy as np

NEVER = 1e9


def select(*objects):
    import bpy

    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def add_mesh(positions, faces, edges=(), name="Mesh"):
    import bpy

    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(positions).tolist(), edges, faces.tolist() if hasattr(faces, "tolist") else faces)
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def primitive(kind, **arguments):
    import bpy

    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**arguments)
    return bpy.context.object


def burnable(obj, preset="wood", flames=False, **settings):
    """Without `flames`, no template has to be baked."""
    import bpy

    select(obj)
    assert bpy.ops.fire.apply_material(preset=preset) == {"FINISHED"}
    for key, value in ({} if flames else {"flame_template": ""}).items() | settings.items():
        setattr(obj.fire, key, value)
    return obj


def ignite(location, frame=1):
    import bpy

    before = set(bpy.data.objects)
    assert bpy.ops.fire.ignite(location=location, frame=frame) == {"FINISHED"}
    (igniter,) = set(bpy.data.objects) - before
    return igniter


def solve():
    import bpy

    assert bpy.ops.fire.solve() == {"FINISHED"}


def evenly(scene, time_scale=10):
    scene.fire.fit_to_range, scene.fire.buoyancy, scene.fire.time_scale = False, 0, time_scale


def read(obj, name="fire_ignition", frame=None):
    """An attribute of the evaluated mesh. `position` is in world space."""
    import bpy

    if frame is not None:
        bpy.context.scene.frame_set(frame)
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    values = np.empty((len(evaluated.data.vertices), 3 if name == "position" else 1), np.float32)
    evaluated.data.attributes[name].data.foreach_get("vector" if name == "position" else "value", values.ravel())
    matrix = np.array(evaluated.matrix_world)
    return values @ matrix[:3, :3].T + matrix[:3, 3] if name == "position" else values[:, 0]


def value_at(obj, place, name="fire_ignition"):
    return read(obj, name)[np.linalg.norm(read(obj, "position") - place, axis=1).argmin()]


def keyframe(obj, path, values):
    """Linear enough for a test: a key on every given frame."""
    for frame, value in values.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)


def instances(word):
    """The matrices of the evaluated instances whose material's name ends in `word`."""
    import bpy

    return np.array([
        np.array(item.matrix_world) for item in bpy.context.evaluated_depsgraph_get().object_instances
        if item.is_instance and item.object.type == "MESH"
        and any(material and material.name.endswith(word) for material in item.object.data.materials)
    ]).reshape(-1, 4, 4)  # fmt: skip


def parts(obj, kind):
    """The object's children of one type: `MESH` for its flames, `LIGHT` for its lamps."""
    return [child for child in obj.children if child.type == kind]


def blob_bake(folder):
    """A tiny loop of a soft orange blob, to burn with as Own Flame."""
    from support.sheets import write_bake

    y, x = np.mgrid[-1:1:16j, -1:1:16j]
    frames = np.full((4, 16, 16, 4), (255, 140, 20, 0), np.uint8)
    frames[..., 3] = 255 * np.clip(1.3 - 1.5 * np.hypot(x, y), 0, 1)
    write_bake(folder, frames, 2, anchor=[0.5, 0.1], extent=[0.6, 1.0])
    return str(folder)


def let_timers_run(until=lambda: False):
    """Timers do not fire in background mode."""
    import bpy

    from fire_addon.ui import upkeep
    from fire_addon.ui.burning import auto_solve, state

    bpy.context.view_layer.update()
    while not until():
        waiting = state.state_of(bpy.context.scene)
        waiting.due = waiting.due and 1e-9  # No more edits are coming.
        if (upkeep.tick(), auto_solve.tick(), upkeep.tick()) == (None, None, None):
            break


def census():
    """Every data-block in the file."""
    import bpy

    return {data.session_uid for data in bpy.data.user_map()}

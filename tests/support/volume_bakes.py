"""Made-up volume bakes whose frames can be told apart, and ways to read a Volume object."""

import numpy as np

from fire_addon.files.manifest import Manifest, write_manifest
from fire_addon.files.volume import VolumeWriter, volume_name
from support.sheets import SQUARE
from support.volumes import sparse

SIDE = 16


def cube(name, values, voxel_size=1 / SIDE):
    """A grid that stands on the origin. With the default voxels it is a metre wide."""
    dense = np.broadcast_to(values, (SIDE,) * 3 + np.shape(values)[3:])
    return sparse(name, dense, voxel_size, (voxel_size * (1 - SIDE) / 2,) * 2 + (voxel_size / 2,))


def write_volume_bake(folder, frames, loop="seamless", **settings):
    """`frames` holds each frame's grids. As in a real bake, new files take the place of the old ones."""
    folder.mkdir(parents=True, exist_ok=True)
    names = [volume_name(index) for index in range(len(frames))]
    for path in (folder / "bake.json", *folder.glob("volume/*.vdb")):
        path.unlink(missing_ok=True)
    with VolumeWriter(folder) as writer:
        for grids in frames:
            writer.add(grids)
        summary = writer.summary()
    sheet = {"width": 16, "height": 16, "columns": len(frames), "rows": 1, "extent": [1, 1], "anchor": [0.5, 0]}
    manifest = Manifest(
        frames=len(frames), fps=24, loop=loop, files=names, settings=settings, outline=SQUARE,
        brightness=[1] * len(frames), volume=summary, **sheet,
    )  # fmt: skip
    write_manifest(folder, manifest)


def set_inputs(obj, **values):
    from fire_addon.nodes.sockets import feed, find_socket
    from fire_addon.scene.volume_material import shader_node

    node = shader_node(obj.active_material)
    for name, value in values.items():
        socket = find_socket(node.inputs, name)
        for link in socket.links:
            node.id_data.links.remove(link)
        feed(socket, value)
    return obj


def show_flame_plainly(obj):
    """Emit white, so that a render shows the integral of `flame`."""
    return set_inputs(obj, Color=(1, 1, 1), Brightness=0.4, Contrast=0, Opacity=0, Vividness=0)


def loaded_grids(obj):
    """What Blender has loaded for the current frame."""
    import bpy

    grids = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.grids
    grids.load()
    return grids

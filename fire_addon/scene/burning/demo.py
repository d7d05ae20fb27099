"""The demo's room: a curtain, a table, papers, a cup and a can, at their real sizes."""

import dataclasses
import math
from typing import cast

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...nodes.builder import Nodes
from ...nodes.layout import arrange
from ...nodes.sockets import set_default
from .. import compat
from ..access import mesh_of, present

Triple = tuple[float, float, float]
_TOP = 0.75  # of the table
_WALL = 0.62


@dataclasses.dataclass
class Demo:
    scene: bpy.types.Scene
    materials: dict[str, list[bpy.types.Object]]  # the burnable objects, by preset
    settings: dict[bpy.types.Object, dict[str, float]]
    first_flame: Triple


def _add(scene: bpy.types.Scene, name: str, data: bpy.types.ID, location: Triple = (0, 0, 0)) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    scene.collection.objects.link(obj)
    return obj


def _patch(name: str, points: np.ndarray) -> bpy.types.Mesh:
    """A smooth mesh from a table of points. Where rows or columns meet again, they are joined."""
    rows, columns, _ = points.shape
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).ravel()
    mesh = bpy.data.meshes.new(name)
    faces = np.column_stack([corner, corner + 1, corner + columns + 1, corner + columns])
    mesh.from_pydata(points.reshape(-1, 3).tolist(), [], faces.tolist())
    editable = bmesh.new()
    editable.from_mesh(mesh)
    bmesh.ops.remove_doubles(editable, verts=list(editable.verts), dist=1e-6)
    editable.to_mesh(mesh)
    editable.free()
    mesh.shade_smooth()
    return mesh


def _turned(name: str, profile: list[tuple[float, float]]) -> bpy.types.Mesh:
    """A profile of radii and heights, turned about the vertical."""
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(profile, axis=0), axis=1))]
    steps = np.union1d(along, np.linspace(0, along[-1], 48)[1:-1])
    radii, heights = (np.interp(steps, along, axis)[:, None] for axis in np.transpose(profile))
    angles = np.linspace(0, 2 * np.pi, 49)
    return _patch(name, np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), axis=-1))


def _boxes(name: str, boxes: list[tuple[Triple, Triple]], step: float) -> bpy.types.Mesh:
    """Boxes by middle and size, cut into faces of about `step`."""
    editable = bmesh.new()
    for middle, size in boxes:
        part = bmesh.new()
        bmesh.ops.create_cube(part, size=1, matrix=Matrix.LocRotScale(middle, None, size))
        for axis, length in enumerate(size):
            for offset in np.linspace(-length / 2, length / 2, max(round(length / step), 1) + 1)[1:-1]:
                normal = Vector(np.eye(3)[axis])
                everything = [*part.verts, *part.edges, *part.faces]
                bmesh.ops.bisect_plane(
                    part, geom=everything, plane_co=Vector(middle) + normal * offset, plane_no=normal[:]
                )
        for face in part.faces:
            editable.faces.new([editable.verts.new(vertex.co) for vertex in face.verts])
        part.free()
    bmesh.ops.remove_doubles(editable, verts=list(editable.verts), dist=1e-6)
    mesh = bpy.data.meshes.new(name)
    editable.to_mesh(mesh)
    editable.free()
    return mesh


def _curtain() -> bpy.types.Mesh:
    across, up = np.meshgrid(np.linspace(0, 1.6, 170), np.linspace(0, 1, 100))
    folds = np.sin(across * 37 + 1.1 * np.sin(across * 11) + 0.9 * (1 - up) * np.sin(across * 7 + 1))
    x = (across - 0.8) * (0.96 - 0.06 * up) + 0.012 * np.cos(across * 37)
    return _patch("Curtain", np.stack([x, folds * (0.04 - 0.018 * up), up * 1.25], axis=-1))


def _sheet(name: str) -> bpy.types.Mesh:
    x, y = np.meshgrid(np.linspace(-0.105, 0.105, 43), np.linspace(-0.1485, 0.1485, 60))
    return _patch(name, np.stack([x, y, 3 * np.maximum(x + y - 0.17, 0) ** 2], axis=-1))


def _table() -> bpy.types.Mesh:
    boards: list[tuple[Triple, Triple]] = [
        ((0, y, _TOP - 0.02), (1.4, 0.186, 0.04)) for y in (-0.285, -0.095, 0.095, 0.285)
    ]
    rails: list[tuple[Triple, Triple]] = [((0, y, _TOP - 0.085), (1.16, 0.025, 0.088)) for y in (-0.3, 0.3)]
    rails += [((x, 0, _TOP - 0.085), (0.025, 0.53, 0.088)) for x in (-0.615, 0.615)]
    legs = [((x, y, 0.354), (0.065, 0.065, 0.708)) for x in (-0.615, 0.615) for y in (-0.3, 0.3)]
    return _boxes("Table", boards + rails + legs, 0.02)


def _masonry(
    name: str, colours: tuple[Triple, Triple, Triple], block: tuple[float, float], upright: bool
) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    nodes = Nodes(compat.node_tree(material))
    nodes.tree.nodes.clear()
    place = nodes.node("ShaderNodeNewGeometry")["Position"]
    bricks = nodes.node(
        "ShaderNodeTexBrick", nodes.combine(place.x, place.z) if upright else place, *colours, Scale=1.0,
        Mortar_Size=0.005, Mortar_Smooth=0.5, Brick_Width=block[0], Row_Height=block[1],
    )  # fmt: skip
    wear = nodes.node("ShaderNodeTexNoise", Vector=place, Scale=9.0, Detail=5.0, Roughness=0.7)
    bump = nodes.node("ShaderNodeBump", Strength=0.6, Distance=0.008, Height=wear - bricks["Fac"])
    surface = nodes.node("ShaderNodeBsdfPrincipled", Base_Color=bricks * (wear + 0.5), Roughness=0.8, Normal=bump)
    nodes.node("ShaderNodeOutputMaterial", surface)
    arrange(nodes.tree)
    return material


def _aim(obj: bpy.types.Object, target: Triple) -> None:
    obj.rotation_euler = (Vector(target) - obj.location).to_track_quat("-Z", "Y").to_euler()


def _room(scene: bpy.types.Scene) -> None:
    wall = _add(scene, "Wall", _boxes("Wall", [((0, _WALL + 0.1, 2), (12, 0.2, 4))], 20))
    mesh_of(wall).materials.append(
        _masonry("Wall", ((0.085, 0.085, 0.1), (0.055, 0.055, 0.068), (0.025, 0.025, 0.028)), (0.24, 0.075), True)
    )
    floor = _add(scene, "Floor", _boxes("Floor", [((0, -3, -0.05), (12, 8, 0.1))], 20))
    mesh_of(floor).materials.append(
        _masonry("Floor", ((0.12, 0.12, 0.12), (0.08, 0.08, 0.085), (0.03, 0.03, 0.03)), (0.6, 0.4), False)
    )
    rod = _add(
        scene,
        "Curtain Rod",
        _turned("Curtain Rod", [(0, -0.9), (0.012, -0.9), (0.012, 0.9), (0, 0.9)]),
        (-0.05, 0.44, 1.85),
    )
    rod.rotation_euler.y = math.pi / 2
    mesh_of(rod).materials.append(floor.active_material)
    moon = cast(bpy.types.AreaLight, bpy.data.lights.new("Window Light", "AREA"))
    moon.energy, moon.size, moon.color = 42, 1.2, (0.62, 0.76, 1.0)
    _aim(_add(scene, moon.name, moon, (2.2, -1.3, 2.4)), (0, 0, _TOP))
    scene.world = bpy.data.worlds.new("Night")
    set_default(compat.node_tree(scene.world).nodes["Background"].inputs["Color"], (0.02, 0.026, 0.04, 1))
    lens = bpy.data.cameras.new("Camera")
    lens.lens = 34
    scene.camera = _add(scene, lens.name, lens, (0.45, -2.45, 1.75))
    _aim(scene.camera, (0.0, 0.1, 1.27))


def build_demo() -> Demo:
    """A new scene, so that the user's own is left alone."""
    scene = bpy.data.scenes.new("Fire Demo")
    scene.render.engine, present(scene.view_settings).view_transform = compat.EEVEE, "AgX"  # type: ignore[assignment]
    scene.frame_end = 400
    _room(scene)
    curtain, table = _add(scene, "Curtain", _curtain(), (-0.05, 0.44, 0.6)), _add(scene, "Table", _table())
    papers = []
    for layer, (x, y, turn) in enumerate([(-0.2, -0.05, 0.35), (0.03, -0.16, -0.25), (0.52, -0.17, 0.9)]):
        papers.append(_add(scene, "Paper", _sheet("Paper"), (x, y, _TOP + 0.002 * (layer + 1))))
        papers[-1].rotation_euler.z = turn
    cup_profile = [(0, 0.002), (0.032, 0.002), (0.048, 0.13), (0.052, 0.132), (0.052, 0.127)]
    cup = _add(scene, "Plastic Cup", _turned("Plastic Cup", cup_profile), (0.27, 0.05, _TOP))
    ribs = [(0.05 - 0.0016 * (index % 2), 0.03 + 0.008 * index) for index in range(11)]
    can_profile = [
        (0, 0),
        (0.052, 0),
        (0.052, 0.005),
        (0.05, 0.007),
        *ribs,
        (0.05, 0.133),
        (0.052, 0.135),
        (0.052, 0.14),
    ]
    can_profile += [(0.048, 0.14), (0.047, 0.135), (0, 0.135)]
    can = _add(scene, "Metal Can", _turned("Metal Can", can_profile), (-0.6, -0.29, _TOP))
    materials = {"fabric": [curtain], "wood": [table], "paper": papers, "plastic": [cup], "metal": [can]}
    # These meshes are fine enough as they are, and so play back faster.
    settings: dict[bpy.types.Object, dict[str, float]] = {
        obj: {"detail": 0} for objects in materials.values() for obj in objects
    }
    settings[table] |= {"flame_size": 0.7, "flame_density": 1.1, "light": 1.6}  # low, to leave the can in view
    settings[can] |= {"ignitable_distance": 0.17, "ignition_delay": 0.8}  # thin tin
    for seed, paper in enumerate(papers):
        settings[paper]["seed"] = seed
    return Demo(scene, materials, settings, (-0.8, 0.44, 0.6))

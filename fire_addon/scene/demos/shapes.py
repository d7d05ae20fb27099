"""Meshes for the demos."""

from collections.abc import Sequence

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector, noise

Triple = tuple[float, float, float]
Box = tuple[Triple, Triple]  # its middle and its size


def patch(name: str, points: np.ndarray) -> bpy.types.Mesh:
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


def turned(name: str, profile: list[tuple[float, float]]) -> bpy.types.Mesh:
    """A profile of radii and heights, turned about the vertical."""
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(profile, axis=0), axis=1))]
    steps = np.union1d(along, np.linspace(0, along[-1], 48)[1:-1])
    radii, heights = (np.interp(steps, along, axis)[:, None] for axis in np.transpose(profile))
    angles = np.linspace(0, 2 * np.pi, 49)
    return patch(name, np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), axis=-1))


def boxes(name: str, parts: Sequence[Box], step: float) -> bpy.types.Mesh:
    """Boxes by middle and size, cut into faces of about `step`."""
    editable = bmesh.new()
    for middle, size in parts:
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


def rod(name: str, profile: Sequence[tuple[float, float]], step: float, sides: int = 16) -> bpy.types.Mesh:
    """Like `turned`, but about X, along which the grain of wood runs, and with rings about `step` apart."""
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(profile, axis=0), axis=1))]
    steps = np.union1d(along, np.arange(step / 2, along[-1], step))
    radii, x = (np.interp(steps, along, axis)[:, None] for axis in np.transpose(profile))
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    return patch(name, np.stack(np.broadcast_arrays(x, radii * np.cos(angles), radii * np.sin(angles)), axis=-1))


def capsule(name: str, length: float, first: float, last: float, step: float = 1.0) -> bpy.types.Mesh:
    """Along X, between two balls of these radii."""
    turns = np.linspace(0, np.pi / 2, 7)
    start = [(first * np.sin(turn), -first * np.cos(turn)) for turn in turns]
    return rod(name, start + [(last * np.cos(turn), length + last * np.sin(turn)) for turn in turns], step, 24)


def roughened(mesh: bpy.types.Mesh, depth: float, scale: Triple, seed: int) -> bpy.types.Mesh:
    """Dented by noise that has about `scale` bumps in a metre along each axis."""
    shift, normals = Vector((7.3 * seed, 0, 0)), [vertex.normal.copy() for vertex in mesh.vertices]
    for vertex, normal in zip(mesh.vertices, normals, strict=True):
        vertex.co += normal * depth * noise.fractal(vertex.co * Vector(scale) + shift, 0.9, 2.1, 3)
    return mesh


def stone(name: str, size: Triple, seed: int) -> bpy.types.Mesh:
    """A ball with a few flat faces knocked off it."""
    editable, mesh, random = bmesh.new(), bpy.data.meshes.new(name), np.random.default_rng(seed)
    bmesh.ops.create_icosphere(editable, subdivisions=3, radius=0.62)
    for way in (Vector(way).normalized() for way in random.normal(size=(14, 3))):
        for vertex in editable.verts:
            vertex.co -= way * max(vertex.co.dot(way) - 0.43, 0)
    bmesh.ops.scale(editable, vec=size, verts=list(editable.verts))
    editable.to_mesh(mesh)
    editable.free()
    mesh.shade_smooth()
    return roughened(mesh, 0.04 * size[0], (2 / size[0],) * 3, seed)

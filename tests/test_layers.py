"""Imports point one way."""

import ast
import importlib.util

from support.places import ROOT

BLENDER = {"bpy", "bmesh", "mathutils", "gpu", "gpu_extras", "bpy_extras"}
MAY_IMPORT = {
    "errors": set(),
    "settings": {"errors"},
    "core": {"errors", "settings", "numba", "llvmlite"},
    "files": {"errors", "settings", "core"},
    "worker": {"errors", "settings", "core", "files"},
    "cli": {"errors", "settings", "files", "worker"},
    "nodes": {"errors", "settings", "files", *BLENDER},
    "scene": {"errors", "settings", "core", "files", "worker", "nodes", *BLENDER},
    "ui": {"errors", "settings", "core", "files", "worker", "nodes", "scene", *BLENDER},
}


def imported_layers(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package).split(".")
            assert node.level or module[0] != "fire_addon", f"{path}: an extension needs relative imports"
            yield from ([*module, alias.name][module[0] == "fire_addon"] for alias in node.names)


def test_each_layer_imports_only_from_those_below_it():
    guarded = {*MAY_IMPORT, *BLENDER, "numba", "llvmlite", "scipy"}
    package = ROOT / "fire_addon"
    layers = {path: path.relative_to(package).parts[0].removesuffix(".py") for path in package.rglob("*.py")}
    assert set(layers.values()) == {*MAY_IMPORT, "__init__", "__main__"}
    for path, layer in layers.items():
        if layer in MAY_IMPORT:
            assert set(imported_layers(path)) & guarded <= MAY_IMPORT[layer] | {layer}, path

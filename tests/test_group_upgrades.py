"""Our node groups across releases: upgraded in place, linked beside newer ones, and merged when appended."""

import shutil
from collections import Counter

import pytest

from support.burning import burnable, primitive, solve
from support.materials import new_material, without_handlers
from support.places import ROOT

bpy = pytest.importorskip("bpy", reason="bpy has wheels for Python 3.11 and 3.13 only")

from fire_addon.nodes.builder import RECIPES, Recipe, group_name, revision_of  # noqa: E402
from fire_addon.nodes.burn import burn  # noqa: E402
from fire_addon.nodes.interfaces import sockets_of  # noqa: E402
from fire_addon.nodes.sockets import default_of, feed  # noqa: E402
from fire_addon.scene import compat  # noqa: E402


@pytest.fixture
def stored(scene, tmp_path):
    return shutil.copytree(ROOT / "tests" / "stored" / "0.1.0", tmp_path / "stored")


def append(path, kind, name):
    bpy.ops.wm.append(directory=str(path / kind), filename=name, do_reuse_local_id=False)


def our_groups():
    return Counter(filter(None, (group_name(tree) for tree in bpy.data.node_groups if not tree.library)))


def key(owner, path, values):
    for frame, value in values.items():
        if path.startswith("["):
            owner[path[2:-2]] = value
        else:
            setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def drive(owner, path):
    owner.driver_add(path).driver.expression = "frame / 100"


def numbers_of(modifier):
    return [item.name for item in sockets_of(modifier.node_group, "INPUT") if item.socket_type == "NodeSocketFloat"]


def at_frame(frame, data):
    bpy.context.scene.frame_set(frame)
    return data.evaluated_get(bpy.context.evaluated_depsgraph_get())


def test_a_release_s_groups_are_upgraded_with_the_users_values_links_keys_and_drivers(stored):
    with without_handlers():
        bpy.ops.wm.open_mainfile(filepath=str(stored / "used.blend"))
    sockets = {
        tree.name: {(item.name, item.identifier) for item in sockets_of(tree)}
        for tree in bpy.data.node_groups
        if group_name(tree)
    }
    material, nodes, _, _ = new_material()
    node = nodes.node("ShaderNodeGroup", node_tree=bpy.data.node_groups["Fire Burn"], name="Mine", Cracks=0.25).node
    feed(node.inputs["Ash"], nodes.node("ShaderNodeTexChecker", name="Checks"))
    key(node.inputs["Melt"], "default_value", {1: 0.0, 21: 0.5})
    drive(node.inputs["Soot"], "default_value")
    bpy.data.objects["Bystander"].data.materials.append(material)
    modifier = bpy.data.objects["Torch"].modifiers[0]
    plain, keyed, driven = numbers_of(modifier)[:3]
    compat.set_modifier_inputs(modifier, {plain: 0.75})
    key(*compat.modifier_input_property(modifier, keyed), {1: 0.0, 21: 0.5})
    drive(*compat.modifier_input_property(modifier, driven))
    assert revision_of(node.node_tree) == 1 and "Opacity" not in node.inputs
    modifier.node_group["fire_revision"] = 0  # so that it is rebuilt, whether or not this release has changed it
    with without_handlers():
        bpy.ops.wm.save_mainfile()

    bpy.ops.wm.open_mainfile(filepath=str(stored / "used.blend"))
    for name, before in sockets.items():
        if tree := bpy.data.node_groups.get(name):
            assert revision_of(tree) == RECIPES[group_name(tree)].revision
            assert before <= {(item.name, item.identifier) for item in sockets_of(tree)}, name
    modifier = at_frame(21, bpy.data.objects["Torch"]).modifiers[0]
    assert [compat.modifier_input(modifier, name) for name in (plain, keyed, driven)] == pytest.approx(
        [0.75, 0.5, 0.21]
    )
    node = bpy.data.materials["Mine"].node_tree.nodes["Mine"]
    values = [default_of(node.inputs[name]) for name in ("Cracks", "Melt", "Soot", "Opacity")]
    assert values == pytest.approx([0.25, 0.5, 0.21, 1]) and node.inputs["Ash"].links[0].from_node.name == "Checks"


@pytest.mark.parametrize("is_overridden", [False, True])
def test_a_library_s_old_groups_work_beside_the_file_s_own(stored, is_overridden, capfd):
    bpy.ops.wm.open_mainfile(filepath=str(stored / "linking.blend"))
    scene, asset = bpy.context.scene, bpy.data.collections["Asset"]
    if is_overridden:
        asset.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    else:
        scene.collection.children.link(asset)
    own = burnable(primitive("cube", location=(9, 0, 0)), detail=4)
    own.data.materials.append(new_material()[0])
    scene.fire.show_ignition = True
    solve()
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(stored / "linking.blend"))
    revisions = {bool(tree.library): revision_of(tree) for tree in bpy.data.node_groups if burn.matches(tree)}
    assert revisions == {True: 1, False: burn.revision}
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.parametrize("is_from_release", [True, False])
def test_appending_adds_no_copies_of_our_groups(stored, is_from_release):
    library = stored / "library.blend"
    if not is_from_release:
        bpy.ops.wm.open_mainfile(filepath=str(library))
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.read_homefile(use_empty=True)
    for name in "Fire Burn", "Fire Surface", "Fire Card":  # made afresh, while the library's are upgraded
        RECIPES[name].tree()
    for _ in range(3):
        for kind, name in ("Object", "Asset Card"), ("Object", "Log"), ("Material", "Bark"):
            append(library, kind, name)
    assert set(our_groups().values()) == {1}
    assert not [tree.name for tree in bpy.data.node_groups if tree.name.rpartition(".")[0] in RECIPES]
    barks = {obj.active_material for obj in bpy.context.scene.objects if "Fire" in obj.modifiers}
    assert len(barks) >= 3
    for bark in barks:
        (node,) = burn.nodes_in(bark.node_tree)
        assert node.inputs["Shader"].links[0].from_node.type == "BSDF_PRINCIPLED" and len(node.outputs[0].links) == 2
        assert node.inputs["Burnt Shader"].is_linked and default_of(node.inputs["Opacity"]) == 1


@pytest.mark.parametrize("change", ["edited", "driven", "renamed", "newer", "asked for"])
def test_an_appended_group_that_is_not_plainly_ours_is_kept(scene, tmp_path, change):
    from fire_addon.nodes.time import time

    material, nodes, _, _ = new_material()
    tree = nodes.use(time).node.node_tree
    if change == "edited":
        next(node for node in tree.nodes if node.type == "MATH").operation = "MULTIPLY"
    if change == "driven":
        drive(next(node for node in tree.nodes if node.type == "MATH").inputs[0], "default_value")
    tree.name = "My Clock" if change == "renamed" else tree.name
    tree["fire_revision"] += change == "newer"
    bpy.data.libraries.write(str(tmp_path / "other.blend"), {material})
    bpy.ops.wm.read_homefile(use_empty=True)
    own = time.tree()
    if change == "asked for":
        with bpy.data.libraries.load(str(tmp_path / "other.blend")) as (_, wanted):
            wanted.node_groups = ["Fire Time"]
        assert wanted.node_groups[0].name == "Fire Time.001"
    for _ in range(2):
        append(tmp_path / "other.blend", "Material", "Mine")
    assert our_groups() == {"Fire Time": 3 if change == "driven" else 2} and time.tree() == own


def test_a_merge_keeps_values_keys_and_drivers_where_identifiers_differ(scene, tmp_path):
    def recipe(revision, names):
        def build(g):
            geometry = g.input("Geometry", "Geometry", "")
            numbers = {name: g.number(name, "", 0, 0, 9) for name in names}
            g.output("Geometry", "", g.node("GeometryNodeSetPosition", geometry, Offset=[numbers["A"]] * 3))

        return Recipe("Growing", revision, "GeometryNodeTree", build)

    from fire_addon.nodes.builder import Group, new_group

    old, new = recipe(1, "ABC"), recipe(2, "NABC")
    obj = primitive("cube")
    modifier = obj.modifiers.new("Ours", "NODES")
    modifier.node_group = old.tree()
    compat.set_modifier_inputs(modifier, {"A": 3.0})
    key(*compat.modifier_input_property(modifier, "B"), {1: 0.0, 21: 0.5})
    drive(*compat.modifier_input_property(modifier, "C"))
    g = Group(new_group("Theirs", "GeometryNodeTree"))
    node = g.use(old, g.input("Geometry", "Geometry", ""), A=2, name="Ours")
    g.output("Geometry", "", node)
    key(node.node.inputs["B"], "default_value", {1: 0.0, 21: 0.75})
    obj.modifiers.new("Theirs", "NODES").node_group = g.tree
    new.upgrade()
    bpy.data.libraries.write(str(tmp_path / "other.blend"), {obj})
    bpy.ops.wm.read_homefile(use_empty=True)
    own = new.tree()
    append(tmp_path / "other.blend", "Object", "Cube")
    assert our_groups() == {"Growing": 1} and bpy.data.objects["Cube"].modifiers[0].node_group == own
    cube = at_frame(21, bpy.data.objects["Cube"])
    assert [compat.modifier_input(cube.modifiers[0], name) for name in "NABC"] == pytest.approx([0, 3, 0.5, 0.21])
    inputs = bpy.data.node_groups["Theirs"].nodes["Ours"].inputs
    assert [default_of(inputs[name]) for name in "NABC"] == [0, 2, 0.75, 0]
    assert max(vertex.co.x for vertex in cube.data.vertices) == 1 + 3 + 2

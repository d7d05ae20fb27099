"""What makes a scene of many objects quick must leave its burn as it is."""

import dataclasses
import json
import os
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fire_addon.core.spread import contacts, network
from fire_addon.core.spread.model import Body, Igniter, Setup
from fire_addon.core.spread.recall import Recall
from fire_addon.core.spread.solve import solve as solve_arrays
from fire_addon.settings.flames import FlameSettings
from fire_addon.settings.materials import BurnSettings, MaterialSettings, ObjectSettings
from fire_addon.settings.presets import Library
from fire_addon.settings.schema import as_values
from fire_addon.worker.client import Worker
from fire_addon.worker.jobs import burn as burn_job
from fire_addon.worker.requests import DraftFlames, RehearseBurn, SolveBurn
from support.burning import blob_bake, burnable, ignite, instances, keyframe, primitive, read, select, solve
from support.meshes import grid
from support.places import ROOT


def sheet(x, count=7):
    positions, triangles = grid(count, 1)
    return Body(positions + (x, 0, 0), triangles)


def times(bodies, recall=None, frames=(1,)):
    setup = Setup(bodies, [Igniter(np.zeros((1, 3)), 1)], [], BurnSettings(20, False), frames=np.array(frames, float))
    return np.concatenate([(burn.arrival, burn.end) for burn in solve_arrays(setup, recall=recall).burns], axis=1)


EDITS = {
    "move": lambda body, amount: {"positions": body.positions + (0, amount, amount / 20)},
    "seed": lambda body, amount: {"settings": ObjectSettings(seed=round(amount * 99))},
    "fuel": lambda body, amount: {"material": dataclasses.replace(body.material, fuel=5 + 50 * amount)},
    "reach": lambda body, amount: {"material": MaterialSettings(ignitable_distance=amount / 2, search_margin=0.5)},
    "margin": lambda body, amount: {"material": MaterialSettings(ignitable_distance=0.4, search_margin=amount / 5)},
    "paint": lambda body, amount: {"fuel": np.linspace(amount, 1, len(body.positions))},
    "faces": lambda body, amount: {"triangles": body.triangles[1:]},
}


@given(
    st.lists(st.tuples(st.integers(0, 2), st.sampled_from(sorted(EDITS)), st.floats(0.1, 1)), min_size=2, max_size=5)
)
def test_a_solve_after_any_edits_is_the_same_as_a_fresh_one(edits):
    bodies, recall = [sheet(x) for x in range(3)], Recall()
    assert np.isfinite(times(bodies, recall)).all()
    for index, name, amount in edits:
        bodies[index] = dataclasses.replace(bodies[index], **EDITS[name](bodies[index], amount))
        assert np.array_equal(times(bodies, recall), times(bodies))


@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.sampled_from([*sorted(EDITS), "douse"]), st.floats(0.1, 1)),
        min_size=2,
        max_size=4,
    )
)
def test_the_workers_whole_answer_after_any_edits_is_the_same_as_a_fresh_one(edits):
    def answer():
        fields = [
            {"positions": body.positions, "triangles": body.triangles, "fuel": body.fuel, "wind": body.wind}
            | {"material": as_values(body.material), "settings": as_values(body.settings)}
            for body in bodies
        ]
        request = SolveBurn(
            bodies=fields, igniters=[{"places": np.zeros((1, 3)), "frame": 1}], extinguishers=extinguishers,
            settings={}, frame_start=1, frame_end=250, fps=24, frames=np.ones(1),
        )  # fmt: skip
        return json.dumps(burn_job.solve(lambda *_: None, request), default=lambda array: array.tolist())

    bodies, extinguishers = [sheet(x) for x in range(3)], []
    answer()
    for index, name, amount in edits:
        if name == "douse":
            extinguishers = [{"matrices": np.diag([index + 1.0, 9, 9, 1])[None], "frame": 200 * amount}]
        else:
            bodies[index] = dataclasses.replace(bodies[index], **EDITS[name](bodies[index], amount))
        recalled = answer()
        burn_job._SURFACES.clear()
        burn_job._LOOKS.clear()
        assert recalled == answer()


def test_a_solve_rewrites_only_the_objects_whose_burn_has_changed(scene, monkeypatch):
    from fire_addon.scene.burning import store

    scene.fire.fit_to_range = False
    first, middle, last = (burnable(primitive("plane", location=(5 * x, 0, 0)), detail=4) for x in range(3))
    for obj, frame in (first, 1), (middle, 50), (last, 100):
        ignite(obj.location, frame)
    solve()
    before, written = read(middle, "fire_burnout"), []
    monkeypatch.setattr(
        store, "store_burn", lambda item, *rest, real=store.store_burn: written.append(item.obj) or real(item, *rest)
    )
    middle.fire.fuel *= 2
    solve()
    assert written == [middle] and (read(middle, "fire_burnout") > before).all()
    first.fire.flames.data["fire_result"] = "of another solve"
    solve()
    assert set(written) == {first, middle, last}


def test_only_the_edited_body_is_prepared_again_and_nothing_older_is_kept(monkeypatch):
    bodies, recall, prepared = [sheet(x) for x in range(3)], Recall(), []
    times(bodies, recall)
    monkeypatch.setattr(network, "surface_of", lambda body, real=network.surface_of: prepared.append(1) or real(body))
    times([*bodies[:2], sheet(2.01)], recall)
    assert len(prepared) == 1
    times(bodies, recall)
    assert len(prepared) == 2


def test_fire_crosses_to_a_sliding_sheet_almost_as_soon_with_the_fewest_searches(monkeypatch):
    frames, lower, upper = np.arange(1, 251), sheet(0, 41), sheet(0, 41)
    upper.positions = upper.positions + (0, 0, 0.02)
    upper.poses = np.tile(np.eye(4), (250, 1, 1))
    upper.poses[:, 0, 3] = np.linspace(0.7, 0, 250)
    full = times([lower, upper], frames=frames)[0, 41 * 41 :]
    monkeypatch.setattr(contacts, "_MOVING_SEARCHES", 0)
    late = times([lower, upper], frames=frames)[0, 41 * 41 :] - full
    assert 0 < np.abs(late).mean() < 0.05 * np.ptp(full)


def test_motion_is_followed_through_burning_parents_and_targets_without_their_fire(scene):
    import bpy

    from fire_addon.scene.burning.motion import matrix_of
    from fire_addon.scene.burning.sampler import scratch_scene

    carrier, child, chaser = (burnable(primitive("cube", location=(x, 0, 0)), detail=2) for x in (0, 3, 6))
    keyframe(carrier, "rotation_euler", {1: (0, 0, 0), 50: (1, 0, 2)})
    child.parent = carrier
    child.matrix_parent_inverse.translation = 0, 2, 1
    chaser.constraints.new("TRACK_TO").target = child
    followed = [child, chaser, ignite((1, 1, 1))]
    blocks = len(bpy.data.objects) + len(bpy.data.meshes)
    with scratch_scene(scene, (), followed) as sampler:
        sampler.go_to(30)
        found = [matrix_of(sampler.evaluated(obj)) for obj in followed]
        assert not [data.name for data in sampler.depsgraph.ids if re.search(r"Flames|^\.Fire Burn", data.name)]
    scene.frame_set(30)
    assert np.allclose(found, [obj.matrix_world for obj in followed], atol=1e-5)
    assert len(bpy.data.objects) + len(bpy.data.meshes) == blocks


@pytest.mark.parametrize("story", ["doused", "plain", "slow"])
def test_sparing_idle_flames_takes_nothing_from_any_frame(scene, tmp_path, monkeypatch, story):
    import bpy

    from fire_addon.nodes import burn_instances, burn_plume
    from fire_addon.scene.modifiers import update_inputs

    scene.frame_end, scene.fire.viewport_share = 60, 1
    plane = burnable(primitive("plane"), detail=6, flame_bake=blob_bake(tmp_path / "blob"), smoke=1, embers=1)
    plane.fire.flame_speed = 0.3 if story == "slow" else 1
    ignite((0, 0, 0), frame=10)
    if story == "doused":
        bpy.ops.fire.add_extinguisher()
        bpy.context.object.scale, bpy.context.object.fire.frame = (9, 9, 9), 35
    solve()

    def counted():
        shown = []
        for frame in *range(8, 14), *range(14, 420, 7):
            scene.frame_set(frame)
            shown.append(sum(item.is_instance for item in bpy.context.evaluated_depsgraph_get().object_instances))
        return shown

    spared = counted()
    update_inputs(plane.fire.flames.modifiers[0], {"First Frame": -1e9, "Last Frame": 1e9})
    for module in burn_instances, burn_plume:
        monkeypatch.setattr(module, "if_any", lambda g, points, made: made)
    for recipe in burn_instances.flames_group, burn_plume.smoke_group, burn_plume.embers_group:
        recipe.rebuild(recipe.tree())
    assert counted() == spared and spared[0] == spared[-1] == 0 < spared[15]


def test_in_a_crowd_the_viewport_keeps_the_smoke_of_a_few_unless_it_shows_all(scene, tmp_path, monkeypatch):
    from fire_addon.scene.burning import store_effects

    monkeypatch.setattr(store_effects, "_MOST_SMOKING", 2)
    bake = blob_bake(tmp_path / "blob")
    planes = [
        burnable(primitive("plane", location=(5 * x, 0, 0)), detail=4, flame_bake=bake, smoke=1) for x in range(6)
    ]
    for plane in planes:
        ignite(plane.location)
    solve()
    scene.frame_set(120)

    def places(word):
        return {round(matrix[0][3] / 5) for matrix in instances(word)}

    assert 1 <= len(places("Smoke")) <= 3 and len(places("Flame")) == 6
    scene.fire.viewport_share = 1
    assert len(places("Smoke")) == 6


@pytest.fixture
def idle_cube(scene):
    scene.fire.simplify_idle = True
    cube = burnable(primitive("cube"), detail=8)
    ignite((1, 1, 1), frame=20)
    solve()
    return cube


def test_an_idle_mesh_is_bare_in_the_viewport_only_while_it_shows_no_change(scene, idle_cube):
    def states(frame):
        return np.array([read(idle_cube, name, frame) for name in ("fire_burn", "fire_exposure", "fire_temperature")])

    frames = *range(16, 24), *range(30, 900, 30)
    simplified = [states(frame) for frame in frames]
    scene.fire.simplify_idle = False
    assert len(read(idle_cube, frame=100)) > 8 and not idle_cube.modifiers[0].node_warnings
    assert simplified[0].shape == simplified[-1].shape == (3, 8) and simplified[10].shape[1] > 50
    for frame, shown in zip(frames, simplified, strict=True):
        whole = states(frame)
        assert whole.shape[1] == idle_cube.fire.vertices
        assert (
            np.abs(whole - (shown if shown.shape == whole.shape else shown[:, :1])).max(axis=1) <= (0.01, 0.01, 60)
        ).all()


def test_a_half_burnt_mesh_never_idles(scene, idle_cube):
    import bpy

    all_alight = float(read(idle_cube, frame=100).max()) + 1
    bpy.ops.fire.add_extinguisher()
    bpy.context.object.scale, bpy.context.object.fire.frame = (9, 9, 9), all_alight
    solve()
    assert len(read(idle_cube, frame=1)) == 8 and np.ptp(read(idle_cube, "fire_burn", 5000)) > 0.1


def test_renders_solves_and_exports_see_an_idle_mesh_in_detail(scene, idle_cube, tmp_path):
    import bpy

    from fire_addon.scene.burning.sampler import own_scene, scratch_scene

    vertices, seen = idle_cube.fire.vertices, []
    for sampling in own_scene, scratch_scene:
        with sampling(scene, [idle_cube]) as sampler:
            sampler.go_to(1)
            seen.append(len(sampler.evaluated(idle_cube).data.vertices))
    solve()
    assert seen == [vertices] * 2 == [idle_cube.fire.vertices] * 2 and vertices > 50
    maps = []
    for is_simplified in False, True:
        scene.fire.simplify_idle = is_simplified
        select(idle_cube)
        bpy.ops.fire.export_burn_texture(directory=str(tmp_path / str(is_simplified)))
        maps.append([path.read_bytes() for path in sorted((tmp_path / str(is_simplified)).rglob("*.png"))])
    assert maps[0] and maps[0] == maps[1] and len(read(idle_cube)) == 8

    class Counter(bpy.types.RenderEngine):
        bl_idname = bl_label = "COUNTER"

        def render(self, depsgraph):
            seen.append(len(idle_cube.evaluated_get(depsgraph).data.vertices))

    bpy.utils.register_class(Counter)
    try:
        bpy.ops.object.camera_add()
        scene.camera, scene.render.engine, scene.render.resolution_percentage = bpy.context.object, "COUNTER", 1
        bpy.ops.render.render()
    finally:
        bpy.utils.unregister_class(Counter)
    assert seen == [vertices] * 3


def test_a_new_user_first_gets_a_sketch_and_only_while_the_solver_is_not_compiled(tmp_path):
    request = DraftFlames(settings=FlameSettings(frames=4), side=32, count=4, may_sketch=True)
    script = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer).run(lambda *_: None), sys.stdout.buffer)"

    def drafted(**environment):
        command, given = [sys.executable, "-c", script], pickle.dumps(request)
        return pickle.loads(subprocess.check_output(command, input=given, cwd=ROOT, env=os.environ | environment))

    sketch, real = drafted(NUMBA_CACHE_DIR=str(tmp_path)), dataclasses.replace(request, may_sketch=False).run(print)
    assert (
        sketch["is_sketch"]
        and sketch["frames"].shape == real["frames"].shape
        and np.ptp(sketch["frames"], axis=0).any()
    )
    assert not real["is_sketch"] and np.array_equal(drafted()["frames"], real["frames"])


def test_after_the_rehearsal_a_first_burn_and_its_template_need_no_other_kernel(scene, tmp_path, monkeypatch):
    requests = []
    monkeypatch.setattr(Worker, "submit", lambda self, job, real=Worker.submit: requests.append(job) or real(self, job))
    burnable(primitive("monkey"), detail=8), burnable(primitive("plane", size=9), "paper", detail=8)
    ignite((0, 0, 0))
    solve()
    template = Library("flames", FlameSettings(), tmp_path).load(MaterialSettings().flame_template).settings
    requests.append(DraftFlames(settings=dataclasses.replace(template, frames=2), side=32, count=1))
    script = """
import gc, pickle, sys
from numba.core.dispatcher import Dispatcher
from fire_addon.worker.jobs import run_job
def kernels():
    found = (item for item in gc.get_objects() if isinstance(item, Dispatcher))
    return {f"{item.__name__} {kind}" for item in found for kind in item.signatures}
first, *others = pickle.load(sys.stdin.buffer)
run_job(first, lambda *_: None)
known = kernels()
for request in others: run_job(request, lambda *_: None)
assert len(known) > 20 and kernels() == known, kernels() - known
"""
    jobs = pickle.dumps([RehearseBurn(), *requests])
    run = subprocess.run([sys.executable, "-c", script], input=jobs, cwd=ROOT, capture_output=True, check=False)
    assert run.returncode == 0, run.stderr.decode()

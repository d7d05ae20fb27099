"""What a user does with the installed extension. Each runs in a new Blender, in the folder that driver.py was given."""

import contextlib
import importlib
import threading
import time
from pathlib import Path

import bpy
import numpy as np

from support.burning import burnable, ignite, instances, primitive, read, solve
from support.rendering import add_camera
from support.simulating import save_burning_tile

REPOSITORY = "fire"
PACKAGE = f"bl_ext.{REPOSITORY}.fire_addon"
SMALL = {"width": 48, "height": 48, "frames": 4}


def ours(name):
    return importlib.import_module(f"{PACKAGE}.{name}")


def worker():
    return ours("scene.services").worker()


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@contextlib.contextmanager
def fails_with(words):
    try:
        yield
    except (RuntimeError, ours("errors").FireError) as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"It did not fail with '{words}'")


def brightest():
    """The most red in a tiny render, above whatever burns."""
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising, scene.world = "CYCLES", 2, False, None
    scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = (
        48,
        32,
        str(Path("shot.png").absolute()),
    )
    bpy.ops.render.render(write_still=True)
    return np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (32, 48, 4))[14:, :, 0].max()


def bake(folder, preset="campfire", **arguments):
    assert bpy.ops.fire.bake(preset=preset, directory=str(folder), **SMALL | arguments) == {"FINISHED"}


def start_long_bake(folder):
    """Returns the job once it is writing frames."""
    settings = ours("settings.flames").FlameSettings(frames=1024, width=256, height=256)
    job = worker().submit(ours("worker.requests").BakeFlames(settings=settings, folder=folder.absolute()))
    wait_for(lambda: job.poll() or job.progress.seconds_left)
    assert not job.poll(), job.outcome
    return job


def the_repository():
    repositories = bpy.context.preferences.extensions.repos
    return next(index for index, found in enumerate(repositories) if found.module == REPOSITORY)


def install(url):
    repositories = bpy.context.preferences.extensions.repos
    for other in [found for found in repositories if found.use_remote_url]:
        repositories.remove(other)  # No test may call Blender's own server.
    bpy.context.preferences.system.use_online_access = True
    repositories.new(name="Fire", module=REPOSITORY, remote_url=url)
    bpy.ops.extensions.repo_sync_all()
    bpy.ops.extensions.package_install(repo_index=the_repository(), pkg_id="fire_addon")
    assert PACKAGE in bpy.context.preferences.addons
    # A neighbour in the repository, which Blender imports as `bl_ext.fire.queue`.
    neighbour = Path(repositories[the_repository()].directory, "queue")
    neighbour.mkdir()
    (neighbour / "__init__.py").write_text("import bpy\n")
    bpy.ops.wm.save_userpref()


def update(version):
    """In a Blender whose worker runs, and holds its libraries open."""
    bake("before")
    bpy.ops.fire.save_preset(name="Mine")
    earlier = worker().process
    assert importlib.import_module(PACKAGE).__version__ != version
    bpy.ops.extensions.repo_sync_all()
    bpy.ops.extensions.package_upgrade_all()
    assert importlib.import_module(PACKAGE).__version__ == version
    bake("after", "mine")
    wait_for(lambda: earlier.poll() is not None)
    assert f"Fire {version}," in (ours("scene.services").user_folder() / "fire.log").read_text("utf-8")


def bakes():
    bpy.ops.wm.read_homefile(use_empty=True)
    add_camera(bpy.context.scene, (0, -3, 0.5), (0, 0, 0.5))
    bpy.context.scene.fire.export.format = "EXR"
    folder = Path("bakes", "campfire")
    bake(folder, seed=2)
    first = (folder / "sheet.exr").read_bytes()
    assert brightest() > 0.3
    bake(folder)
    assert (folder / "sheet.exr").read_bytes() != first
    assert [path.name for path in folder.glob(".*")] == []
    assert bpy.ops.fire.export(target="web", directory=str(Path("web").absolute())) == {"FINISHED"}
    assert list(Path("web").glob("*.js"))
    for seed in 1, 2:
        bake("volume", seed=seed, display="VOLUME")
        assert "flame" in grids()
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("volume.blend").absolute()))


def opens_a_volume():
    bpy.ops.wm.open_mainfile(filepath=str(Path("volume.blend").absolute()))
    assert "flame" in grids()


def grids():
    (volume,) = (obj for obj in bpy.context.scene.objects if obj.type == "VOLUME")
    found = volume.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.grids
    found.load()
    assert len(found) and all(grid.load() for grid in found), found.error_message
    return {grid.name: np.array(grid.matrix_object) for grid in found}


def solves():
    monkey = burnable(primitive("monkey", location=(3, 0, 0)), flames=True)
    ignite((3, -1, -1))
    solve()
    early, late = (read(monkey, "fire_burn", frame).mean() for frame in (1, 100))
    assert late > early and len(instances(""))


def simulates():
    """Twice into one folder, of which the first is killed on the way and resumed."""
    save_burning_tile(Path("tile.blend").absolute())
    scene, folder = bpy.context.scene, Path("simulation").absolute()

    def kill_after_a_frame():
        wait_for(lambda: any(folder.glob("volume/*.vdb")))
        for process in worker().processes:
            process.popen.kill()

    threading.Thread(target=kill_after_a_frame, daemon=True).start()
    with fails_with("The worker process"):
        bpy.ops.fire.simulate(directory=str(folder), frame_start=5, frame_end=24)
    assert bpy.ops.fire.simulate(directory=str(folder), frame_start=5, frame_end=24) == {"FINISHED"}
    assert len(list(folder.glob("volume/*"))) == 20
    scene.frame_set(7)
    assert brightest() > 0.3
    scene.fire.simulation.display = "VOLUME"
    first = grids()["flame"]

    scene.fire.simulation.cell_size = 0.06
    assert bpy.ops.fire.simulate(directory=str(folder), frame_start=5, frame_end=7) == {"FINISHED"}
    assert not np.allclose(grids()["flame"], first)
    assert len(list(folder.glob("volume/*"))) == 3 and not (folder / "next").exists()
    assert bpy.ops.fire.free_simulation() == {"FINISHED"}
    assert list(folder.iterdir()) == []


def cancels_and_kills():
    bake(folder := Path("stopped"))
    before = contents(folder)

    job = start_long_bake(folder)
    job.cancel()
    with fails_with("Cancelled"):
        job.wait()
    assert contents(folder) == before

    job = start_long_bake(folder)
    worker().process.kill()
    with fails_with("The worker process"):
        job.wait()
    assert contents(folder).items() >= before.items()
    bake(folder)
    assert contents(folder) == before


def bakes_until_killed():
    start_long_bake(Path("orphaned"))
    Path("starting").write_text(worker().processes[0].mailbox.folder.name)
    Path("starting").rename("started")
    time.sleep(600)

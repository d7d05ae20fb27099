"""An artist simulates a burning tile: sees the cost, starts, cancels, resumes, moves the camera, and frees it."""

import importlib

import bpy

# From the sidebar's top left, once Simulate is its first panel. The panel grows and shrinks below its first button.
DRAFT, SIMULATE, CANCEL = (80, 45), (130, 73), (240, 101)
VOLUME, RENDER, FREE, RESUME = (135, 126), (110, 151), (240, 151), (130, 208)


def build_scene(window):
    scene = bpy.context.scene
    scene.frame_end, scene.render.resolution_x, scene.render.resolution_y = 40, 240, 160
    scene.camera.location, scene.camera.rotation_euler = (0, -2, 0.5), (1.5, 0, 0)
    tile = bpy.data.objects["Cube"]
    tile.scale = 0.15, 0.15, 0.01
    with window.context():
        bpy.ops.fire.apply_material(preset="wood")
        tile.fire.detail, tile.fire.speed_sideways, tile.fire.fuel, tile.fire.flame_template = 8, 1000, 12, ""
        scene.fire.fit_to_range, scene.fire.time_scale, scene.fire.simulation.cell_size = False, 2, 0.025
        bpy.ops.fire.ignite(location=(0, 0, 0.01), frame=-30)
        bpy.context.view_layer.objects.active = tile
        bpy.ops.view3d.view_camera()
        bpy.ops.ed.undo_push(message="Build")


def steps(window):
    states = importlib.import_module(f"{window.package}.ui.simulation.state")

    def state():
        return states.state_of(bpy.context.scene)

    def panel():
        return bpy.context.scene.fire.simulation

    def press(place):
        sidebar = window.region()
        yield from window.click(sidebar.x + place[0], sidebar.y + sidebar.height - place[1])
        yield

    def answer(key):
        for value in "PRESS", "RELEASE":
            yield from window.event(key, value, *window.mouse)

    def asked():
        yield from press(SIMULATE)
        assert state().work, "the click started nothing"
        yield from window.until(lambda: state().failure or state().work.has_asked, "the dialog")
        assert not state().failure, state().failure
        yield

    def idle():
        yield from window.until(lambda: not state().work, "the job", 600)
        assert not state().failure, state().failure
        yield

    window.show_only("simulation")
    build_scene(window)
    yield from window.open_tab()
    yield from window.screenshot("simulation-opened")
    yield from press(DRAFT)
    assert panel().quality == "DRAFT"
    yield from asked()
    yield from window.screenshot("simulation-dialog")
    yield from answer("ESC")
    assert not state().work and not panel().folder

    yield from asked()
    yield from answer("RET")
    assert state().work.job and panel().display == "CAMERA"
    window.area().spaces.active.shading.type = "SOLID"  # EEVEE is slow in software.
    yield from window.screenshot("simulation-starting")
    yield from window.until(lambda: state().failure or state().contents.frames_done > 3, "the first frames", 900)
    yield from window.screenshot("simulation-running")
    yield from press(CANCEL)
    yield from idle()
    yield from window.screenshot("simulation-cancelled")
    assert 3 < state().contents.frames_done < 40
    yield from press(RESUME)
    yield from idle()
    assert (state().contents.frames_done, state().contents.pictures_lacking) == (40, 0)

    bpy.context.scene.camera.location.x = 0.1
    yield from window.until(lambda: state().changes.to_pictures, "the panel to notice the camera", 20)
    yield from window.screenshot("simulation-new-camera")
    yield from press(RENDER)
    assert state().work
    yield from idle()
    yield from window.until(lambda: state().check_due is None and not state().check, "the search for changes", 20)
    assert not (state().changes.to_pictures or state().changes.to_simulation)
    yield from press(VOLUME)
    assert panel().display == "VOLUME"
    yield from window.press("Z", ctrl=True)
    assert panel().display == "CAMERA" and state().contents.frames_done == 40

    bpy.context.scene.frame_set(30)
    window.area().spaces.active.shading.type = "MATERIAL"
    panel().seed = 1
    yield from window.until(lambda: state().changes.to_simulation, "the panel to notice the seed", 60)
    for _ in range(10):
        yield
    yield from window.screenshot("simulation-out-of-date")
    window.area().spaces.active.shading.type, folder = "SOLID", state().contents.folder
    yield from press(FREE)
    yield from window.screenshot("simulation-freeing")
    yield from answer("RET")
    assert panel().display == "CARDS" and not any(folder.iterdir())
    yield from window.press("Z", ctrl=True)
    yield from window.screenshot("simulation-missing")
    assert "missing" in state().contents.problem

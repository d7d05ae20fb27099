"""An artist simulates a burning tile: sees the cost, starts, cancels, resumes, moves the camera, and frees it."""

import importlib

import bpy

# From the sidebar's top left, once Simulate is its first panel. The panel grows and shrinks below its first button.
DRAFT, SIMULATE, CANCEL = (80, 45), (130, 73), (240, 101)
VOLUME, RENDER, FREE, RESUME = (135, 126), (110, 151), (240, 151), (130, 183)


def build_scene(window):
    scene = bpy.context.scene
    scene.frame_end, scene.render.resolution_x, scene.render.resolution_y = 500, 240, 160
    scene.camera.location, scene.camera.rotation_euler = (0, -2, 0.5), (1.5, 0, 0)
    # Or Start would switch to EEVEE, which is slow in software.
    scene.render.engine, window.area().spaces.active.shading.type = "BLENDER_WORKBENCH", "RENDERED"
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
    yield from window.screenshot("simulation-starting")
    yield from window.until(lambda: state().failure or state().contents.frames_done > 3, "the first frames", 600)
    yield from window.screenshot("simulation-running")
    yield from press(CANCEL)
    yield from idle()
    yield from window.screenshot("simulation-cancelled")
    done = state().contents.frames_done
    yield from press(RESUME)
    assert state().work, "the click resumed nothing"
    yield from window.until(lambda: state().contents.frames_done > done, "more frames")
    yield from press(CANCEL)
    yield from idle()
    done = state().contents.frames_done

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
    assert panel().display == "CAMERA" and state().contents.frames_done == done

    bpy.context.scene.frame_set(3)
    panel().seed = 1
    yield from window.until(lambda: state().changes.to_simulation, "the panel to notice the seed", 60)
    yield from window.screenshot("simulation-out-of-date")
    folder = state().contents.folder
    yield from press(FREE)
    yield from window.screenshot("simulation-freeing")
    yield from answer("RET")
    assert panel().display == "CARDS" and not any(folder.iterdir())
    yield from window.press("Z", ctrl=True)
    yield from window.screenshot("simulation-missing")
    assert "missing" in state().contents.problem

"""The Volume display of a made-up simulation, rendered."""

import numpy as np
import pytest

from support.displays import block, shown, stored, write_frame
from support.rendering import ENGINES, add_camera, lighten_eevee, render, set_background


@pytest.mark.parametrize("engine", ENGINES)
def test_flames_embers_and_coloured_smoke_stand_where_their_grids_do(scene, tmp_path, engine):
    import bpy

    # Without a unit system, the scale does not count.
    scene.unit_settings.scale_length, scene.unit_settings.system = 0.5, "METRIC" if engine == "CYCLES" else "NONE"
    add_camera(scene, (0, -10, 0), ortho_scale=6.4 if engine == "CYCLES" else 3.2)
    set_background(scene, (0, 0, 0))
    lighten_eevee(scene)
    scene.collection.objects.link(sun := bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN")))
    sun.rotation_euler.x, sun.data.energy, scene.eevee.volumetric_samples = np.pi / 2, 10, 16
    contents = {
        -1.5: {"flame": 0.3, "temperature": 1400},
        -0.4: {"embers": 0.3},
        0.7: {"density": 2, "smoke_colour": (0.02, 0.02, 0.4)},
    }
    grids = [block(name, (x, -0.4, -0.4), value) for x, own in contents.items() for name, value in own.items()]
    write_frame(simulation := stored(tmp_path, range(1, 2)), 1, grids=grids)
    assert shown(scene, simulation, "VOLUME") == [1]
    picture = render(scene, engine, (32, 32), 16 if engine == "CYCLES" else 2)[..., :3]
    flame, embers, smoke = (picture[14:18, x - 2 : x + 2].mean(axis=(0, 1)) for x in (5, 16, 27))
    for red, green, blue in flame, embers:
        assert red > 0.2 and 0.1 < green / red < 0.4 and blue < 0.05 * red
    assert smoke[2] > 5 * smoke[0] > 0 and picture[:6].max() < 0.01

"""EXR and data sheets of a bake that is there already, whether or not its settings still give the same fire."""

import json
import shutil

import numpy as np
import pytest

from fire_addon.core.image.layers import LightLayers
from fire_addon.core.image.paint import Painter
from fire_addon.core.image.palette import to_linear
from fire_addon.core.sheets.passes import paint_frame
from fire_addon.core.sheets.recovery import Recovery
from fire_addon.files.exr import read_exr
from fire_addon.files.png import write_png
from fire_addon.settings.flames import FlameSettings
from support.exports import bake, cells, contents, picture, run, table
from support.places import ROOT

PASSES = "--target", "web", "--format", "exr", "--data", "--no-power-of-two", "--name", "Fire"


def change(folder, **values):
    manifest = table(folder / "bake.json")
    manifest |= {"obstacles": values.pop("obstacles", None), "settings": manifest["settings"] | values}
    (folder / "bake.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize("palette", ["temperature", "classic", "magic"])
@pytest.mark.parametrize("other", ["nothing", "smoke", "blue"])
def test_the_layers_come_back_from_the_pixels(palette, other):
    painter = Painter(FlameSettings(palette=palette, smoke=other == "smoke", blue_base=0.3 * (other == "blue")))
    heat, second = np.meshgrid(*[np.linspace(0, 1, 64, dtype=np.float32)] * 2)
    layers = {"nothing": {}, "smoke": {"smoke": second, "shade": 0.6 * second}, "blue": {"blue": second * (heat == 0)}}
    exact = paint_frame(painter, LightLayers(heat**2, **layers[other]), hdr=True, data=True)
    found = Recovery(painter).frame(exact.pixels, hdr=True, data=True)
    shown = exact.pixels[..., 3] > 0
    miss = np.abs(found.data.astype(int) - exact.data)
    assert miss[shown, 0].mean() < 1.5 and miss[shown & (heat < 0.3), 1:].mean() < 1.5
    assert np.abs(found.hdr - exact.hdr).sum() < 0.02 * exact.hdr.sum() and found.hdr.max() > 2


def test_an_empty_frame_stays_empty():
    found = Recovery(Painter(FlameSettings())).frame(np.zeros((16, 16, 4), np.uint8), hdr=True, data=True)
    assert found.hdr.shape == found.data.shape == (16, 16, 4) and not found.hdr.any() and not found.data.any()


def test_a_bake_of_the_first_release_exports_its_passes_without_a_simulation(tmp_path, capsys):
    folder = shutil.copytree(ROOT / "tests/stored/0.1.0/volume_solver_bake", tmp_path / "old")
    assert run("export", folder, *PASSES) == 0
    said = capsys.readouterr().err
    assert "earlier release" in said and "recovered from its pictures" in said and "Baking" not in said
    sheet, data = picture(folder / "web/sheet.png") / 255, picture(folder / "web/data.png")
    light, flame = (
        to_linear(sheet[..., :3]) * sheet[..., 3:],
        picture(folder / "web/palette.png")[0][data[..., 0]] / 255,
    )
    soot = to_linear(np.array(table(folder / "bake.json")["settings"]["smoke_colour"]))
    repainted = to_linear(flame[..., :3]) * flame[..., 3:] + soot * data[..., 2:3] / 255 * (1 - flame[..., 3:])
    assert np.abs(repainted - light)[sheet[..., 3] > 0].mean() < 0.005 and data[..., 1].max() > 20
    hdr = read_exr(folder / "web/sheet.exr")[..., :3]
    assert hdr.max() > 2 and (hdr > light - 0.01).all()


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"seed": 5}, "no longer give the frames"),
        ({"source": "object"}, "the object that it was made from"),
        ({"obstacles": 2}, "its obstacles"),
        ({"source": "image", "image": "gone.png"}, "gone.png"),
    ],
)
def test_a_fire_that_cannot_be_repeated_is_recovered(values, reason, tmp_path, capsys):
    exact = picture(bake(tmp_path / "exact", *PASSES, frames=4) / "web/data.png").astype(int)
    change(bake(tmp_path / "later", frames=4), **values)
    assert run("export", tmp_path / "later", *PASSES) == 0 and reason in capsys.readouterr().err
    assert np.abs(picture(tmp_path / "later/web/data.png") - exact)[exact[..., 3] > 0, 0].mean() < 3


def test_passes_follow_a_frame_that_was_retouched(tmp_path, capsys):
    folder = bake(tmp_path, frames=4)
    write_png(folder / "frames/frame_0004.png", np.zeros((96, 96, 4), np.uint8))
    assert run("export", folder, *PASSES) == 0 and "no longer give" in capsys.readouterr().err
    heat = cells(picture(folder / "web/data.png"), table(folder / "web/export.json"))[..., 0]
    assert heat.any(axis=(1, 2)).tolist() == [True, True, True, False]


def test_passes_that_the_bake_has_are_used_as_they_are(tmp_path, capsys):
    exact = contents(bake(tmp_path, *PASSES, frames=4) / "web")
    change(tmp_path, obstacles=1)
    assert run("export", tmp_path, *PASSES, "--out", tmp_path / "again") == 0
    assert contents(tmp_path / "again") == exact and "warning" not in capsys.readouterr().err
    write_png(tmp_path / "data.png", np.zeros((20, 20, 4), np.uint8))
    assert run("export", tmp_path, *PASSES) == 2 and "not the size of its frames" in capsys.readouterr().err

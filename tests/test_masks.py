import numpy as np
import pytest
from PIL import Image, ImageDraw

from fire_addon.core.flames.sequence import plan
from fire_addon.core.image.masks import place_mask
from fire_addon.errors import InputError
from fire_addon.files.masks import image_mask, text_mask
from support.flames import bake, lights, preset
from support.places import shared_images


def letter_l(ink, ground, mode="RGBA"):
    image = Image.new(mode, (64, 64), ground)
    ImageDraw.Draw(image).polygon([(8, 8), (23, 8), (23, 40), (55, 40), (55, 55), (8, 55)], ink)
    return image


FORMS = {
    "white on black.png": lambda: letter_l("white", "black", "RGB"),
    "black on white.png": lambda: letter_l(0, 255, "L"),
    "black on transparent.png": lambda: letter_l("black", (0, 0, 0, 0)),
    "red on green.png": lambda: letter_l("red", "green", "RGB").convert("P"),
    "one bit.png": lambda: letter_l(1, 0, "1"),
    "deep.png": lambda: Image.fromarray(np.asarray(letter_l(200, 20, "L")).astype(np.uint16) * 257),
    "photo.jpg": lambda: letter_l("navy", "white", "RGB"),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_mask_is_the_shape_that_the_user_sees(name, tmp_path):
    FORMS[name]().save(tmp_path / name)
    mask = Image.fromarray(image_mask(tmp_path / name)).resize((48, 48))
    assert ((np.asarray(mask) > 0.5) == (np.asarray(letter_l(1, 0, "L"))[8:56, 8:56] > 0)).mean() > 0.88


def test_every_public_test_image_burns():
    for path in shared_images():
        assert lights(preset("classic", source="image", image=str(path), frames=2))[0].heat.max() > 0.5, path.name


@pytest.mark.parametrize("fault", ["missing", "blank", "clear", "unreadable", "cut short", "huge"])
def test_a_bad_mask_is_named(fault, tmp_path, capsys):
    path = tmp_path / "my logo.png"
    if fault in ("blank", "clear", "huge"):
        Image.new(
            *{"blank": ("RGB", (8, 8), "white"), "clear": ("RGBA", (8, 8)), "huge": ("1", (9000, 9000))}[fault]
        ).save(path)
    elif fault == "unreadable":
        path.write_text("not a picture")
    elif fault == "cut short":
        letter_l("white", "black").save(path)
        path.write_bytes(path.read_bytes()[:90])
    assert bake(tmp_path / "out", "--set", "source=image", "--set", f"image={path}") == 2
    assert "my logo.png" in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.parametrize("solver", ["volume", "classic", "automaton"])
@pytest.mark.parametrize("source", ["image", "text", "object"])
def test_every_solver_burns_every_source_legibly(solver, source, tmp_path):
    letter_l("white", "black").save(tmp_path / "l.png")
    fire = preset(
        "logo", solver=solver, source=source, image=str(tmp_path / "l.png"), text="LT", width=64, height=64, frames=3
    )
    corner = np.array([[[0, 0], [1, 0], [0, 1]]], float)
    mask = {"image": image_mask(tmp_path / "l.png"), "text": text_mask("LT"), "object": np.tri(64)}[source]
    y, x = plan(fire, mask).framing.frame.centres(64, 64)
    heat = np.mean([light.heat for light in lights(fire, triangles=corner)], 0)
    assert np.corrcoef(heat.ravel(), place_mask(mask, y[::-1], x, fire.size, 0).ravel())[0, 1] > 0.8


def test_a_shape_in_the_cooling_map_shows_in_the_flames(tmp_path):
    def upper_light(shape):
        Image.fromarray(np.pad(shape, 1)).save(tmp_path / "shape.png")
        fire = preset(
            "classic", source="line", size=1.2, shape_image=str(tmp_path / "shape.png"), frames=24, turbulence=0.3
        )
        return np.mean([light.heat[12:28] for light in lights(fire)], (0, 1))

    bars = np.zeros((20, 50), np.uint8)
    bars[:, :10] = bars[:, -10:] = 255
    light = upper_light(bars)
    assert min(light[:20].max(), light[28:].max()) > 3 * light[22:26].max()


@pytest.mark.parametrize(("text", "font", "cause"), [("火", "", "火"), ("x" * 81, "", "80"), ("A", "no.ttf", "no.ttf")])
def test_text_that_cannot_be_drawn_is_refused(text, font, cause):
    with pytest.raises(InputError, match=cause):
        text_mask(text, font)

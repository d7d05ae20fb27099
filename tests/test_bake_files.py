import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from fire_addon.cli.main import main
from fire_addon.errors import FireError, InputError
from fire_addon.files.exr import write_exr
from fire_addon.files.manifest import read_manifest
from fire_addon.files.png import write_png
from fire_addon.files.staging import staged
from support.flames import bake, contents
from support.places import ROOT
from support.sheets import numbered_frames, write_bake


@pytest.mark.parametrize(("size", "frames"), [("100x300", 7), ("64X32", 1), ("24", 61), ("2048x2048", 1)])
def test_a_bake_writes_the_sequence_sheet_preview_and_record(size, frames, tmp_path, capsys):
    folder = tmp_path / "mon feu é 火"
    assert bake(folder, "--size", size, "--frames", frames, name="campfire" if frames == 7 else "classic") == 0
    manifest = json.loads((folder / "bake.json").read_text())
    assert sorted(manifest["files"]) == sorted(contents(folder))
    assert (manifest["format_version"], manifest["frames"], manifest["loop"]) == (1, frames, "seamless")
    width, height, sheet = manifest["width"], manifest["height"], np.asarray(Image.open(folder / "sheet.png"))
    assert size.lower() in (f"{width}x{height}", str(width))
    tiles = (
        sheet.reshape(manifest["rows"], height, manifest["columns"], width, 4)
        .swapaxes(1, 2)
        .reshape(-1, height, width, 4)
    )
    for index in range(frames):
        assert np.array_equal(tiles[index], Image.open(folder / f"frames/frame_{index + 1:04d}.png"))
    assert tiles[0, ..., 3].max() > 200 and not tiles[frames:, ..., 3].any()
    assert ("empty cell" in capsys.readouterr().err) == (len(tiles) > frames)
    with Image.open(folder / "preview.png") as preview:
        preview.seek(frames - 1)
        assert preview.n_frames == frames and max(preview.size) <= 256 and np.asarray(preview)[..., 3].any()


def test_the_outline_holds_all_that_any_frame_shows(tmp_path):
    bake(tmp_path, "--size", 64, "--set", "wind=2")
    corners = np.array(read_manifest(tmp_path).outline)
    rows, columns = np.nonzero(np.max([np.asarray(Image.open(path))[..., 3] for path in tmp_path.glob("frames/*")], 0))
    offsets = np.column_stack([columns + 0.5, 63.5 - rows])[:, None] / 64 - corners
    edges = np.roll(corners, -1, 0) - corners
    assert (edges[:, 0] * offsets[..., 1] - edges[:, 1] * offsets[..., 0]).min() > 0


def test_a_shorter_bake_leaves_no_stale_frame_and_spares_the_users_files(tmp_path):
    assert bake(tmp_path, "--frames", 6) == 0
    for name in "notes.txt", "frames/frame_0099.png":
        (tmp_path / name).write_text("mine")
    assert bake(tmp_path, "--frames", 4) == 0
    assert sorted(path.name for path in tmp_path.glob("frames/*")) == [f"frame_{n:04d}.png" for n in (1, 2, 3, 4, 99)]
    assert (tmp_path / "notes.txt").read_text() == (tmp_path / "frames/frame_0099.png").read_text() == "mine"


@pytest.mark.parametrize("name", ["sheet.png", "bake.json"])
def test_a_bake_never_overwrites_a_strangers_file(name, tmp_path, capsys):
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    assert bake(tmp_path) == 2
    assert name in capsys.readouterr().err and contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--size", "99999"], "16 to 4096"),
        (["--size", "big"], "WIDTHxHEIGHT"),
        (["--frames", "0"], "1 to 1024"),
        (["--size", "4096", "--frames", "64"], "limit is 16 frames"),
        (["--set", "wind"], "KEY=VALUE"),
        (["--set", "wnid=1"], "Did you mean 'wind'"),
        (["--set", "source=object"], "only in Blender"),
    ],
)
def test_bad_input_is_refused_with_status_two(options, words, tmp_path, capsys):
    assert bake(tmp_path / "out", *options) == 2
    assert words in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_an_unknown_preset_gets_a_suggestion(tmp_path, capsys):
    assert main(["bake", "campfier", "--out", str(tmp_path)]) == 2
    assert "Did you mean 'campfire'" in capsys.readouterr().err


def bake_in_a_child(folder, prelude, *options):
    script = f"{prelude}\nfrom fire_addon.cli.main import main\nraise SystemExit(main())"
    command = [sys.executable, "-B", "-c", script, "bake", "classic", "--out", folder, "--size", "128", "--frames", "4"]
    return subprocess.run([*command, *options], cwd=ROOT, capture_output=True, text=True, check=False)


NO_ROOM = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
# Root may write anywhere, until it drops the capability that lets it.
NO_PRIVILEGE = """import ctypes
header, data = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
ctypes.CDLL(None).capset(header, data)"""
KILLED_MID_SWAP = """import os, pathlib
replace = pathlib.Path.replace
pathlib.Path.replace = lambda path, to: os._exit(9) if path.match("new/sheet.png") else replace(path, to)"""


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and capabilities")
@pytest.mark.parametrize(
    ("prelude", "cause"), [(NO_ROOM, errno.EFBIG), (NO_PRIVILEGE, errno.EACCES)], ids=["full", "read-only"]
)
def test_a_folder_that_cannot_be_written_keeps_the_previous_bake(prelude, cause, tmp_path):
    bake(tmp_path)
    before = contents(tmp_path)
    tmp_path.chmod(0o555 if cause == errno.EACCES else 0o755)
    run = bake_in_a_child(tmp_path, prelude)
    tmp_path.chmod(0o755)
    assert run.returncode == 1 and os.strerror(cause) in run.stderr and "Traceback" not in run.stderr
    assert contents(tmp_path) == before and bake(tmp_path) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")
def test_a_volume_that_fills_the_disk_keeps_the_previous_bake(tmp_path):
    assert bake(tmp_path, "--volume", name="campfire") == 0
    before, room = contents(tmp_path), (tmp_path / "volume/fire_0001.vdb").stat().st_size // 2
    assert room > 10 * (tmp_path / "sheet.png").stat().st_size
    options = "--size", "32", "--seed", "1", "--set", "solver=volume", "--volume"
    run = bake_in_a_child(tmp_path, NO_ROOM.replace("2000", str(room)), *options)
    assert run.returncode == 1 and os.strerror(errno.EFBIG) in run.stderr and "Traceback" not in run.stderr
    assert contents(tmp_path) == before


def test_an_exr_that_cannot_be_written_keeps_the_previous_bake(tmp_path):
    bake(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(FireError, match="Cannot write to"), staged(tmp_path, [], lambda folder: []) as aside:
        write_exr(aside / "missing" / "light.exr", np.ones((64, 64, 4)))
    assert contents(tmp_path) == before


def test_a_swap_that_is_killed_half_way_is_undone_by_the_next(tmp_path):
    bake(tmp_path)
    before = contents(tmp_path)
    assert bake_in_a_child(tmp_path, KILLED_MID_SWAP).returncode == 9
    with pytest.raises(KeyError), staged(tmp_path, [], lambda folder: []):
        raise KeyError
    assert contents(tmp_path) == before


def test_a_file_held_open_by_another_program_rolls_the_swap_back(tmp_path, monkeypatch, capsys):
    bake(tmp_path)
    before, replace = contents(tmp_path), Path.replace

    def as_on_windows(source, target):
        if source == tmp_path / "sheet.png":
            raise PermissionError(errno.EACCES, "The file is in use", str(source))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert bake(tmp_path, "--seed", 1) == 1
    assert "in use" in capsys.readouterr().err and contents(tmp_path) == before


def test_a_file_that_a_scanner_holds_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    replace, refused = Path.replace, set()

    def as_on_windows(source, target):
        if source not in refused:
            refused.add(source)
            raise PermissionError(errno.EACCES, "The file is in use", str(source))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert bake(tmp_path) == 0 and len(refused) > 4 and (tmp_path / "sheet.png").exists()


def test_two_bakes_cannot_share_a_folder(tmp_path):
    with staged(tmp_path, ["a"], lambda folder: []) as aside:
        (aside / "a").write_text("first")
        with pytest.raises(FireError, match="Another bake"), staged(tmp_path, ["a"], lambda folder: []):
            pass
    assert (tmp_path / "a").read_text() == "first"


@pytest.mark.parametrize("name", ["../precious", "frames/../../precious", "/precious", "C:\\precious", ""])
def test_a_record_that_lists_a_file_outside_its_folder_is_refused(tmp_path, name):
    write_bake(tmp_path, numbered_frames(), 5, files=[name])
    with pytest.raises(InputError, match="'files' is missing or damaged"):
        read_manifest(tmp_path)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5), st.lists, max_leaves=5
)


@given(st.data(), JSON | st.sampled_from([["../precious"], ["/precious"], ["C:\\precious"]]))
def test_a_damaged_record_is_read_safely_or_refused(tmp_path, data, value):
    if not (tmp_path / "good").exists():
        bake(tmp_path / "good")
    table = json.loads((tmp_path / "good" / "bake.json").read_text())
    (tmp_path / "bake.json").write_text(json.dumps(table | {data.draw(st.sampled_from(["files", *table])): value}))
    try:
        assert all((tmp_path / name).resolve().is_relative_to(tmp_path) for name in read_manifest(tmp_path).files)
    except InputError as error:
        assert "bake.json" in str(error)


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 99))
def test_pillow_reads_our_png_back(tmp_path, height, width, seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    write_png(tmp_path / "a.png", pixels)
    assert np.array_equal(Image.open(tmp_path / "a.png"), pixels)

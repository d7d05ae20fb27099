"""Repositories of the extension, and a Blender that has installed from one."""

import contextlib
import functools
import http.server
import os
import shutil
import subprocess
import sys
import threading

import fire_addon
from support.places import ROOT

DRIVER = ROOT / "tests" / "installed" / "driver.py"
NEXT_VERSION = "99.0.0"


def build_repository(out, platform, python, source=ROOT):
    tool = source / "tools" / "build_extension.py"
    options = ["--repository", "--platform", platform, "--python", python]
    subprocess.run([sys.executable, tool, "--out", out, *options], check=True)
    return out


def next_release(folder):
    """A copy of the project, with a higher version."""
    for name in "fire_addon", "presets", "tools":
        shutil.copytree(ROOT / name, folder / name)
    for name in "LICENSE", "blender_manifest.toml", "fire_addon/__init__.py":
        text = (ROOT / name).read_text("utf-8")
        (folder / name).write_text(text.replace(f'"{fire_addon.__version__}"', f'"{NEXT_VERSION}"'), "utf-8")
    (folder / "build").symlink_to(ROOT / "build")  # for the wheels
    return folder


@contextlib.contextmanager
def serving(folder):
    """Yields the index's URL."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/index.json"
        finally:
            server.shutdown()


def start_scenario(python, home, *scenario):
    """Its output goes to a file. A pipe would stay open for as long as Wine's own services run."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("NUMBA", "FIRE", "PYTHON"))}
    home.mkdir(exist_ok=True)
    with (home / "output").open("wb") as output:
        return subprocess.Popen(
            [*python, DRIVER, home, *scenario],
            stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment | {"no_proxy": "127.0.0.1"},
        )  # fmt: skip


def output_of(home):
    return (home / "output").read_text("utf-8", "replace")


def run_scenario(python, home, *scenario):
    """`python` is the command that runs a script with bpy, and `scenario` a function's name with its arguments."""
    with start_scenario(python, home, *scenario) as blender:
        try:
            status = blender.wait(900)
        finally:
            blender.kill()
    assert status == 0, output_of(home)[-6000:]

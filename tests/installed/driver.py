"""Runs in a Blender that has no numba and cannot see the checkout: driver.py HOME SCENARIO [arguments]

The scenario is a function of scenarios.py. HOME holds Blender's preferences, its temporary files and the results.
"""

import importlib.util
import os
import sys
import traceback
from pathlib import Path

TESTS = Path(__file__).absolute().parents[1]


def main(home, scenario, *arguments):
    (home / "temp").mkdir(parents=True, exist_ok=True)
    os.environ.update(dict.fromkeys(("TEMP", "TMP", "TMPDIR"), str(home / "temp")), BLENDER_USER_RESOURCES=str(home))
    os.chdir(home)
    assert not importlib.util.find_spec("numba") and not importlib.util.find_spec("fire_addon")
    import bpy

    if (home / "config" / "userpref.blend").exists():
        bpy.ops.wm.read_userpref()  # The wheel enables no extension as it starts.
    sys.path.append(str(TESTS))
    getattr(importlib.import_module("installed.scenarios"), scenario)(*arguments)
    assert "numba" not in sys.modules


if __name__ == "__main__":
    status = 1
    try:
        main(Path(sys.argv[1]).absolute(), *sys.argv[2:])
        status = 0
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
    sys.stdout.flush()
    os._exit(status)  # The bpy 4.5 wheel at times hangs as it shuts down.

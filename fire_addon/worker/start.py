"""The script that becomes the worker: `python -P start.py RUNTIME_FOLDER [the worker's arguments]`.

It imports the package by its place. With the extensions' folder on the search path, a neighbour named `queue` or
`numba` would hide that module.
"""

import importlib.util
import os
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    runtime, package = sys.argv.pop(1), Path(__file__).parents[1]
    if sys.platform == "win32" and runtime:
        os.add_dll_directory(runtime)
    spec = importlib.util.spec_from_file_location(package.name, package / "__init__.py")
    assert spec and spec.loader
    sys.modules[package.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[package.name])
    runpy.run_module(f"{package.name}.worker", run_name="__main__")

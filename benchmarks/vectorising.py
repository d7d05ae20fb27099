"""Which kernels use vector instructions: python -m benchmarks.vectorising

Compiles the three flame solvers afresh, and counts the arithmetic in each kernel's x86-64 machine code.
"""

import contextlib
import os
import re
import sys
import tempfile

from fire_addon.cli.main import main as command

ARITHMETIC = re.compile(r"(?m)^\s+v?(?:add|sub|mul|div|min|max|sqrt|fn?m(?:add|sub)\d+)([ps])[sd]\b")
FEWEST = 12


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
        os.environ["NUMBA_CACHE_DIR"] = folder
        for preset in "smoke", "classic", "automaton":
            command(["bake", preset, "--out", f"{folder}/{preset}", "--size", "32", "--frames", "2"])
    for name, module in sorted(sys.modules.items()):
        for kernel in vars(module).values() if name.startswith("fire_addon.core") else ():
            is_kernel = getattr(kernel, "targetoptions", {}).get("nogil") and kernel.__module__ == name
            kinds = ARITHMETIC.findall("".join(kernel.inspect_asm().values())) if is_kernel else []
            if len(kinds) >= FEWEST:
                label = f"{name.rsplit('.', 1)[1]}.{kernel.__name__}"
                print(f"{label:<36}{kinds.count('p'):>5} vector and {kinds.count('s'):>4} scalar operations")


if __name__ == "__main__":
    main()

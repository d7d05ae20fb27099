"""Random work in a used file changes nothing of the user's, and every card and burn still renders.

FIRE_RANDOM_RUNS=200 does more runs, or FIRE_RANDOM_RUNS=200:400 others. A run that fails is then cut down as well.
"""

import os
import subprocess
import sys

import pytest
from production.steps import random_run, reduced

from support.places import ROOT

ASKED = os.environ.get("FIRE_RANDOM_RUNS")
SEEDS, STEPS = range(*map(int, (ASKED or "8").split(":"))), 30
# Orders that have gone wrong before.
KNOWN = {
    "background solve, bake, undo": "apply ignite wait bake move:1 move:2 move:1 undo wait undo:8 undo:8 redo:8 wait",
    "set-up and a copied lamp": "apply ignite solve set_up_parts:1 copy_lamp:1 edit:1 solve remove wait",
    "a second scene": "apply ignite solve link_to_scene switch_scene solve switch_scene wait",
    "an append that makes a template needless": "append append",
}

pytestmark = pytest.mark.blender


class Blender:
    """In a process of its own, so that a crash is a failure like any other."""

    def __init__(self):
        self._process = None

    def failure_of(self, steps):
        """Blender's output, if the run failed."""
        if not self._process:
            command = [sys.executable, "-u", "-m", "production"]
            # glibc then overwrites what is freed, so that a dangling pointer crashes every time.
            environment = {**os.environ, "PYTHONPATH": str(ROOT), "MALLOC_PERTURB_": "165"}
            self._process = subprocess.Popen(
                command, cwd=ROOT / "tests", env=environment,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
            )  # fmt: skip
        print(*steps, file=self._process.stdin, flush=True)
        output = ""
        for line in self._process.stdout:
            if line == "END OF RUN\n":
                return output if "Traceback" in output else ""  # That of a handler or a timer too.
            output += line
        return f"{output}\nBlender crashed, with status {self.close()}."

    def close(self):
        process, self._process = self._process, None
        if process:
            process.communicate()
        return process and process.returncode


@pytest.fixture(scope="module")
def blender():
    pytest.importorskip("bpy", reason="needs the bpy wheel and its system libraries")
    blender = Blender()
    yield blender
    blender.close()


def check(blender, steps):
    if not (failure := blender.failure_of(steps)):
        return
    if ASKED:
        steps = reduced(steps[: failure.count("STEP ")], blender.failure_of)
        failure = blender.failure_of(steps) or failure
    last_step = failure[max(failure.split("Traceback")[0].rfind("STEP "), 0) :]
    pytest.fail(f"In tests/: PYTHONPATH=.. python -m production {' '.join(steps)}\n{last_step[:5000]}", pytrace=False)


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_order_loses_nothing(blender, name):
    check(blender, KNOWN[name].split())


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_order_loses_nothing(blender, seed):
    check(blender, random_run(seed, STEPS))

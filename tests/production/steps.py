"""A run is a list of steps such as `rename:3`. The number picks among whatever the step can act on just then.

So any part of a run is a run too, and a failing one can be cut down.
"""

import random

WEIGHTS = {
    "apply": 4, "ignite": 4, "edit": 2, "move": 1, "solve": 2, "solve_by_timer": 2, "wait": 8, "interrupt": 3,
    "toggle_auto_solve": 0.5, "bake": 2, "duplicate": 3, "rename": 2, "link_to_scene": 1.5, "switch_scene": 1.5,
    "link_library": 1, "append": 1, "remove": 1.5, "delete": 1.5, "set_up_parts": 2, "copy_lamp": 1.5,
    "edit_unkeyed": 1, "undo": 8, "redo": 4, "reopen": 1,
}  # fmt: skip


def random_run(seed, length, without=()):
    """It starts by lighting something, and each run favours some steps, so that rare orders come up."""
    dice = random.Random(seed)
    weights = {name: weight * dice.choice([0.3, 1, 1, 3]) for name, weight in WEIGHTS.items() if name not in without}
    names = ["apply", "ignite", "wait"][: dice.randrange(1, 4)] + dice.choices(
        list(weights), weights.values(), k=length
    )
    return [f"{name}:{dice.randrange(12)}" for name in names]


def reduced(steps, fails):
    """A part of the run that still fails, from which no single step can be dropped."""
    size = max(len(steps) // 2, 1)
    while size:
        before = steps
        for start in reversed(range(0, len(steps), size)):
            if fails(shorter := steps[:start] + steps[start + size :]):
                steps = shorter
        size = size // 2 if size > 1 or steps == before else 1
    return steps

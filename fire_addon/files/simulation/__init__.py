"""A simulation's folder, which `docs/farm.md` describes. Blender must not import `frames`, which loads numba.

`preparing` writes a job's inputs. `folder` finds, discards and frees simulations, and `stored` reads one.
"""

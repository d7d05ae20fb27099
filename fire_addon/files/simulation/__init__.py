"""A simulation's folder, which `docs/farm.md` describes. No numba, so Blender may import all of it.

`preparing` writes a job's inputs. `folder` finds, discards and frees simulations, and `stored` reads one.
"""

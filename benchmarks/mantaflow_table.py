"""Mantaflow on a burning table top, with its files: blender -b -P benchmarks/mantaflow_table.py -- FRAMES FOLDER

Cells are 16 mm and its noise has 4 mm voxels. It crashes in the bpy wheels, so it needs a real Blender.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import cast

import bpy

frames, folder = int(sys.argv[-2]), Path(sys.argv[-1]).resolve()
folder.mkdir(parents=True, exist_ok=True)
os.chdir(folder)  # Mantaflow leaves a large noise tile in the working folder.
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 0.73), scale=(1.0, 0.6, 0.04))
bpy.ops.object.quick_smoke(style="FIRE")
box = cast(bpy.types.Object, bpy.context.object)
box.location, box.dimensions = (0, 0, 1.5), (2.1, 1.28, 2.3)
domain = cast(bpy.types.FluidDomainSettings, cast(bpy.types.FluidModifier, box.modifiers["Fluid"]).domain_settings)
domain.resolution_max, domain.use_adaptive_domain = 144, True
domain.use_noise, domain.noise_scale = True, 4
domain.cache_directory, domain.cache_type, domain.cache_frame_end = str(folder), "ALL", frames
start = time.process_time()
bpy.ops.fluid.bake_all()
print(f"Processor seconds: {time.process_time() - start}")

# Its files do not say where the adaptive domain stands, which a picture of them needs.
cast(bpy.types.Scene, bpy.context.scene).frame_set(frames)
adapted = cast(bpy.types.Object, box.evaluated_get(bpy.context.evaluated_depsgraph_get()))
corners = [adapted.matrix_world @ vertex.co for vertex in cast(bpy.types.Mesh, adapted.data).vertices]
(folder / "corner.json").write_text(json.dumps([min(corner[axis] for corner in corners) for axis in range(3)]))

"""Run by Blender: imports a map with the example's script, and draws it from its first camera."""

import runpy
import sys
from pathlib import Path

import bpy

script, scene_file, picture = sys.argv[-3:]
bpy.ops.wm.read_factory_settings(use_empty=True)
runpy.run_path(script)["import_lit_map"](Path(scene_file))

scene = bpy.context.scene
scene.camera = next(each for each in scene.objects if each.type == "CAMERA")
scene.render.engine = "CYCLES"
scene.cycles.samples = 8
scene.cycles.use_denoising = False
scene.render.resolution_x, scene.render.resolution_y = 160, 120
scene.render.filepath = picture
bpy.ops.render.render(write_still=True)

"""Run by Blender: imports a glTF file, and writes what it then holds as JSON."""

import json
import sys

import bpy
import numpy

# The importer of Blender 3.4 uses this name, which the NumPy of Debian 12 no longer has.
setattr(numpy, "bool", bool)

model, findings = sys.argv[-2:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=model)

graph = bpy.context.evaluated_depsgraph_get()
parts = [each.evaluated_get(graph) for each in bpy.data.objects if each.type == "MESH"]
places = numpy.array([part.matrix_world @ vertex.co
                      for part in parts for vertex in part.data.vertices])
with open(findings, "w", encoding="utf-8") as file:
    json.dump({
        "triangles": sum(len(part.data.polygons) for part in parts),
        "box": numpy.round([places.min(axis=0), places.max(axis=0)], 3).tolist(),
        "objects": sorted(bpy.data.objects.keys()),
        "bones": sum(len(armature.bones) for armature in bpy.data.armatures),
        "actions": sorted(bpy.data.actions.keys()),
        "images": sorted(list(image.size) for image in bpy.data.images),
    }, file)

"""Imports a scene of `kiln-pack --target gltf --light lightmap` with its baked light.

    blender --python lightmaps.py -- map.glb

Blender's importer passes over MOZ_lightmap. Here each such material emits its colour times its
lightmap, so the map needs no lamp, and lamps that you add shine on top.
"""

import json
import struct
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy

# The importer of Blender 3.4 uses this name, which the NumPy of Debian 12 no longer has.
setattr(numpy, "bool", bool)


def read_glb(path: Path) -> tuple[Any, bytes]:
    """The JSON, and the binary chunk with its header."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20:20 + length]), data[20 + length:]


def import_glb(gltf: Any, chunk: bytes) -> None:
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(chunk), len(text), b"JSON")
    with tempfile.NamedTemporaryFile(suffix=".glb") as file:
        file.write(header + text + chunk)
        file.flush()
        bpy.ops.import_scene.gltf(filepath=file.name)


def load_image(gltf: Any, chunk: bytes, texture: int) -> Any:
    image = gltf["images"][gltf["textures"][texture]["source"]]
    view = gltf["bufferViews"][image["bufferView"]]
    data = chunk[8 + view.get("byteOffset", 0):][:view["byteLength"]]
    loaded = bpy.data.images.new(image.get("name", "lightmap"), 1, 1)
    loaded.pack(data=data, data_len=len(data))
    loaded.source = "FILE"
    return loaded


def add_light(material: Any, lightmap: Any, intensity: float) -> None:
    nodes, links = material.node_tree.nodes, material.node_tree.links

    def compute(operation: str, *values: Any) -> Any:
        node = nodes.new("ShaderNodeVectorMath")
        node.operation = operation
        for socket, value in zip(node.inputs, values):
            if isinstance(value, tuple):
                socket.default_value = value
            else:
                links.new(value, socket)
        return node.outputs[0]

    def color_of(socket: Any) -> Any:
        return socket.links[0].from_socket if socket.links else tuple(socket.default_value[:3])

    uvs = nodes.new("ShaderNodeUVMap")
    uvs.uv_map = "UVMap.001"
    page = nodes.new("ShaderNodeTexImage")
    page.image, page.extension = lightmap, "EXTEND"
    links.new(uvs.outputs[0], page.inputs[0])
    # The bounces are in the lightmap already.
    bounced = nodes.new("ShaderNodeLightPath").outputs["Is Diffuse Ray"]
    gain = compute("MULTIPLY_ADD", bounced, (-intensity,) * 3, (intensity,) * 3)

    surface = next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs
    emission = surface["Emission Color" if bpy.app.version >= (4, 0) else "Emission"]
    strength = surface["Emission Strength"]
    glow = color_of(emission) if strength.default_value > 0 else (0, 0, 0)
    light = compute("MULTIPLY", page.outputs[0], gain)
    links.new(compute("MULTIPLY_ADD", color_of(surface["Base Color"]), light, glow), emission)
    strength.default_value = 1


def import_lit_map(path: Path) -> None:
    gltf, chunk = read_glb(path)
    # Extras reach Blender's materials, whose names need not be the file's.
    for material in gltf.get("materials", []):
        if lightmap := material.get("extensions", {}).get("MOZ_lightmap"):
            material.setdefault("extras", {})["MOZ_lightmap"] = lightmap
    import_glb(gltf, chunk)
    images: dict[int, Any] = {}
    for material in bpy.data.materials:
        if lightmap := material.get("MOZ_lightmap"):
            texture = lightmap["index"]
            if texture not in images:
                images[texture] = load_image(gltf, chunk, texture)
            add_light(material, images[texture], lightmap.get("intensity", 1))
            del material["MOZ_lightmap"]
    bpy.context.scene.view_settings.view_transform = "Standard"


if __name__ == "__main__":
    import_lit_map(Path(sys.argv[-1]))

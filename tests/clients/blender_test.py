"""Blender's own importer opens what kiln-model writes by default, and maps with their light."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]


def run_blender(script: str, *arguments: Path | str) -> None:
    command = ["blender", "--background", "--factory-startup", "--python-exit-code", "1"]
    subprocess.run([*command, "--python", Path(__file__).with_name("in_blender") / script, "--",
                    *arguments], check=True, capture_output=True)


def seen_by_blender(model: Path) -> Any:
    with tempfile.NamedTemporaryFile(suffix=".json") as findings:
        run_blender("describe.py", model, findings.name)
        return json.load(findings)


def drawn_yard(light: str) -> Any:
    """The demo's map from its spawn point, in cells of 10 pixels."""
    picture = ROOT / f"build/clients/renders/blender-yard-{light}.png"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["kiln-pack", "-q", ROOT / "testdata/demo/packs/yard.pk3", "-o", folder,
                        "--target", "gltf", "--light", light, "--strength", "0"], check=True)
        run_blender("draw_map.py", ROOT / "examples/blender/lightmaps.py",
                    Path(folder, "yard/yard.glb"), picture)
    return numpy.asarray(Image.open(picture).convert("RGB").reduce(10), dtype=float)


class BlenderTest(unittest.TestCase):
    def test_a_baked_model_is_its_source(self) -> None:
        source = ROOT / "testdata/demo/characters/figure.glb"
        with tempfile.TemporaryDirectory() as folder:
            baked = Path(folder, "figure.glb")
            subprocess.run(["kiln-model", "-q", source, "-o", baked], check=True)
            found = seen_by_blender(baked)
        self.assertGreater(found["triangles"], 0)
        self.assertGreater(len(found["actions"]), 0)
        self.assertEqual(found, seen_by_blender(source))

    def test_the_script_lights_a_map_as_its_vertex_colours_do(self) -> None:
        by_vertex, by_lightmap = drawn_yard("vertex"), drawn_yard("lightmap")
        self.assertGreater(by_vertex.mean(), 40)
        self.assertLess(numpy.abs(by_lightmap - by_vertex).mean(), 0.05 * by_vertex.mean())

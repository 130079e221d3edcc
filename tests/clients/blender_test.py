"""Blender's own importer opens what kiln-model writes by default."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def seen_by_blender(model: Path) -> Any:
    script = Path(__file__).with_name("in_blender") / "describe.py"
    command = ["blender", "--background", "--factory-startup", "--python-exit-code", "1"]
    with tempfile.NamedTemporaryFile(suffix=".json") as findings:
        subprocess.run([*command, "--python", script, "--", model, findings.name],
                       check=True, capture_output=True)
        return json.load(findings)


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

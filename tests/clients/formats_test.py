"""Every pixel format in every container, as Mesa and Pillow decode it, against its source."""
import json
import math
import re
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

import basis
import mesa
from mesa import Pixels

WIDTH, HEIGHT = 70, 45  # No block size divides both, and rows need padding in KTX.


@dataclass(frozen=True)
class Case:
    format: str
    channels: int
    steps: float  # The RMS error allowed, in 8-bit steps.
    role: str = "data"
    holes: bool = False

    @property
    def fits_dds(self) -> bool:
        return not self.format.startswith(("astc", "etc", "eac", "uastc"))

    @property
    def fits_legacy_dds(self) -> bool:
        return self.format in ("bgra8", "bc1", "bc3", "bc4", "bc5")

    @property
    def other_containers(self) -> list[str]:
        return [] if self.format == "uastc" else [".ktx", ".dds"] if self.fits_dds else [".ktx"]

    @property
    def name(self) -> str:
        return f"{self.format}_{self.role}_{self.channels}"


def palette_error(entries: int) -> float:
    """The error of rounding to an even palette across a 4 x 4 block, which spans about 45 steps."""
    return 45 / (entries - 1) / math.sqrt(12)


EXACT = 0.3
CASES = [
    *(Case(name, 1, EXACT) for name in ("r8", "r16", "r16f")),
    *(Case(name, 2, EXACT) for name in ("rg8", "rg16f")),
    Case("rgb9e5", 3, EXACT, "color"),
    Case("r11g11b10f", 3, 0.6, "color"),
    *(Case(name, 1, palette_error(8)) for name in ("bc4", "eac-r")),
    *(Case(name, 2, palette_error(8)) for name in ("bc5", "eac-rg")),
    Case("bc6h", 3, palette_error(8), "color"),
    *(case for role in ("color", "data") for case in (
        Case("rgba8", 4, EXACT, role),
        Case("bgra8", 4, EXACT, role),
        Case("rgba16f", 4, EXACT, role),
        Case("rgba32f", 4, EXACT, role),
        Case("bc1", 3, palette_error(4), role),
        Case("bc3", 4, palette_error(4), role),
        Case("bc7", 4, palette_error(16), role),
        Case("uastc", 4, palette_error(8), role),
        # The halves of a block each have one hue, whose brightness alone varies.
        Case("etc2", 3, palette_error(3), role),
        Case("etc2a", 4, palette_error(3), role),
        Case("astc4x4", 4, palette_error(8), role),
        Case("astc6x6", 4, palette_error(4), role),
        Case("astc8x8", 4, palette_error(4), role))),
    Case("bc1", 4, palette_error(4), "color", holes=True),
]


def narrowed(pixels: Pixels, case: Case) -> Pixels:
    """With what a GPU gives for the channels that the format lacks."""
    pixels[..., case.channels:] = [0, 0, 0, 1][case.channels:]
    return pixels


def make_source(case: Case) -> Pixels:
    """A wave without symmetry. Its colours lie on a line, so every block format can hold them."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    wave = np.sin(x / 17 + y / 11 + x * y / 2000)[..., np.newaxis]
    source: Pixels = np.round([140, 120, 90, 170] + wave * [100, -80, 50, 70]) / 255
    if case.holes:
        source[..., 3] = (x + 2 * y) % 13 > 3
    return narrowed(source, case)


def as_stored(sampled: Pixels, case: Case) -> Pixels:
    """A shader gets colour as linear light, whatever the format. This leads back to sRGB."""
    if case.role == "data":
        return sampled
    light = sampled[..., :3]
    color = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.dstack([color, sampled[..., 3]])


def rms_steps(decoded: Pixels, expected: Pixels) -> float:
    """In the worst channel. The colour of a hole does not count."""
    difference = decoded - expected
    difference[expected[..., 3] == 0, :3] = 0
    return float(255 * np.sqrt(np.mean(difference ** 2, axis=(0, 1))).max())


def open_picture(path: Path) -> Pixels:
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"), np.float64) / 255


class Formats(unittest.TestCase):
    folder: Path
    sampler: mesa.Sampler

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.sampler = mesa.Sampler(WIDTH)
        jobs = []
        for case in CASES:
            source = np.round(255 * make_source(case)).astype(np.uint8)
            Image.fromarray(source if case.channels == 4 else source[..., :3]).save(
                cls.folder / f"{case.name}.png")
            options = {"format": case.format, "role": case.role, "wrap": "clamp"}
            outputs = {suffix: options for suffix in (".ktx2", *case.other_containers)}
            outputs[".exact.ktx2"] = {**options, "format": "rgba32f"}
            if case.fits_legacy_dds:
                outputs[".legacy.dds"] = {**options, "dds-header": "legacy"}
            jobs += [{"tool": "texture", "inputs": [f"{case.name}.png"],
                      "output": case.name + suffix, "options": chosen}
                     for suffix, chosen in outputs.items()]
            jobs.append({"tool": "texture", "inputs": [f"{{out}}/{case.name}.ktx2"],
                         "output": f"{case.name}.decoded.ktx2",
                         "options": outputs[".exact.ktx2"]})
        manifest = cls.folder / "kiln.json"
        manifest.write_text(json.dumps({"version": 1, "jobs": jobs}))
        subprocess.run(["kiln-build", "-q", manifest], check=True)

    def baked(self, case: Case, suffix: str) -> Path:
        return self.folder / "baked" / (case.name + suffix)

    def sample(self, case: Case, suffix: str) -> list[Pixels]:
        path = self.baked(case, suffix)
        if case.format == "uastc" and suffix == ".ktx2":
            upload = basis.transcode(path)["astc"]
        else:
            upload = mesa.READERS[path.suffix](path.read_bytes())
        return [as_stored(level, case) for level in self.sampler.sample(upload)]

    def test_no_format_is_left_out(self) -> None:
        refusal = subprocess.run(["kiln-texture", "a.png", "-o", "a.ktx2", "--format", "?"],
                                 capture_output=True, text=True).stderr
        offered = re.split(", | or ", refusal.split("It takes ")[1].strip())
        beyond_mesa = {"astc4x4-hdr", "astc6x6-hdr"}
        self.assertEqual(set(offered), {case.format for case in CASES} | beyond_mesa)

    def test_mesa_samples_the_source(self) -> None:
        for case in CASES:
            with self.subTest(case.name):
                error = rms_steps(self.sample(case, ".ktx2")[0], make_source(case))
                self.assertLess(error, case.steps)

    def test_mesa_and_kiln_decode_alike(self) -> None:
        for case in CASES:
            with self.subTest(case.name):
                ours = narrowed(self.sample(case, ".decoded.ktx2")[0], case)
                self.assertLess(rms_steps(self.sample(case, ".ktx2")[0], ours), 1)

    def test_each_mip_follows_the_uncompressed_one(self) -> None:
        for case in (case for case in CASES if not case.holes):
            levels = zip(self.sample(case, ".ktx2"), self.sample(case, ".exact.ktx2"), strict=True)
            for level, (stored, exact) in enumerate(levels):
                with self.subTest(case.name, level=level):
                    # A block spans twice as much of the wave with each level, up to all of it.
                    self.assertLess(rms_steps(stored, exact), case.steps * 2 ** min(level, 3))

    def test_the_containers_hold_the_same(self) -> None:
        for case in CASES:
            for suffix in case.other_containers:
                with self.subTest(case.name + suffix):
                    np.testing.assert_equal(self.sample(case, suffix), self.sample(case, ".ktx2"))

    def test_pillow_decodes_the_legacy_dds(self) -> None:
        for case in CASES:
            if not case.fits_legacy_dds:
                continue
            with self.subTest(case.name):
                decoded = narrowed(open_picture(self.baked(case, ".legacy.dds")), case)
                self.assertLess(rms_steps(decoded, make_source(case)), case.steps)

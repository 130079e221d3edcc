"""Kiln's block decoders against Mesa's and three.js's, texel for texel."""
import struct
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

import basis
import mesa
from mesa import Format, Pixels, Upload

WIDTH, HEIGHT = 150, 91


@dataclass(frozen=True)
class Case:
    format: str
    internal: int
    block_bytes: int
    channels: int
    steps: float = 0  # How far any sample may be off, in 8-bit steps.
    written: bool = True
    signed: bool = False


# The specification leaves the rounding of BC1 to BC5 open, and Mesa keeps only 8 bits of ASTC.
# Kiln's 16 bits of EAC are a 257th of a step apart.
CASES = [
    Case("bc1", 0x83F0, 8, 3, 2),
    Case("bc3", 0x83F3, 16, 4, 2),
    Case("bc4", 0x8DBB, 8, 1, 2),
    Case("bc5", 0x8DBD, 16, 2, 2),
    Case("bc6h", 0x8E8F, 16, 3),
    Case("bc7", 0x8E8C, 16, 4),
    Case("etc2", 0x9274, 8, 3),
    Case("etc2a", 0x9278, 16, 4),
    Case("eac-r", 0x9270, 8, 1, 1 / 257),
    Case("eac-rg", 0x9272, 16, 2, 1 / 257),
    *(Case(f"astc{side}x{side}", code, 16, 4, 1)
      for side, code in ((4, 0x93B0), (6, 0x93B4), (8, 0x93B7))),
    Case("bc2", 0x83F2, 16, 4, 2, written=False),
    Case("etc2a1", 0x9276, 8, 4, written=False),
    Case("eac-rs", 0x9271, 8, 1, 2 / 257, written=False, signed=True),
    Case("eac-rgs", 0x9273, 16, 2, 2 / 257, written=False, signed=True),
]


def make_source() -> Image.Image:
    """Ramps, patches and noise of every strength, so that an encoder has use for all its modes."""
    random = np.random.default_rng(1)
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    patches = random.random((HEIGHT, WIDTH, 4))[(y + x // 3) // 5, (x + y // 2) // 7]
    ramps = 0.2 * np.sin((x / 9 + y / 14)[..., np.newaxis] * [1, 2, 3, 1])
    noise = random.normal(size=patches.shape) * ((x / WIDTH) ** 4 / 4)[..., np.newaxis]
    source = patches + ramps * (y > 20)[..., np.newaxis] + noise
    source[HEIGHT // 2:, :, 3] = 1
    source[HEIGHT // 3:HEIGHT // 2, :, 1:3] = source[HEIGHT // 3:HEIGHT // 2, :, :1]
    return Image.fromarray(np.round(255 * source.clip(0, 1)).astype(np.uint8))


def ktx_of(upload: Upload) -> bytes:
    header = (0x04030201, 0, 1, 0, upload.format.internal, 0, upload.width, upload.height, 0, 0, 1)
    return (b"\xabKTX 11\xbb\r\n\x1a\n" + struct.pack("<14I", *header, 1, 0, len(upload.levels[0]))
            + upload.levels[0])


def only_level(ktx2: bytes, level: int) -> bytes:
    """The same file, with a header that knows no other."""
    file = bytearray(ktx2)
    sides = (max(side >> level, 1) for side in struct.unpack_from("<2I", file, 20))
    struct.pack_into("<2I", file, 20, *sides)
    struct.pack_into("<I", file, 40, 1)
    file[80:104] = file[80 + 24 * level:104 + 24 * level]
    return bytes(file)


class Blocks(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.sampler = mesa.Sampler(WIDTH)
        make_source().save(self.folder / "source.png")

    def bake(self, *arguments: str) -> None:
        subprocess.run(["kiln-texture", "-q", "--role", "data", *arguments], cwd=self.folder,
                       check=True, stderr=subprocess.DEVNULL)

    def encode(self, name: str, *options: str) -> Path:
        self.bake("source.png", "-o", "baked.ktx2", "--format", name, *options)
        return self.folder / "baked.ktx2"

    def decode(self, files: list[bytes]) -> list[Pixels]:
        names = [f"{index}.ktx" for index in range(len(files))]
        for name, file in zip(names, files):
            (self.folder / name).write_bytes(file)
        self.bake(*names, "-o", "floats", "--format", "rgba32f", "--no-mips")
        uploads = [mesa.read_ktx2((self.folder / f"floats/{name}2").read_bytes()) for name in names]
        return [np.frombuffer(each.levels[0], np.float32).reshape(each.height, each.width, 4)
                .astype(np.float64) for each in uploads]

    def decode_levels(self, path: Path, count: int) -> list[Pixels]:
        return self.decode([only_level(path.read_bytes(), level) for level in range(count)])

    def assert_alike(self, ours: list[Pixels], theirs: list[Pixels], channels: int,
                     steps: float) -> None:
        for our_level, their_level in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(our_level[..., :channels], their_level[..., :channels],
                                       rtol=0, atol=(steps + 1e-3) / 255)

    def test_mesa_decodes_every_mip_as_kiln_does(self) -> None:
        for case in (case for case in CASES if case.written):
            for quality in ("fast", "best"):
                with self.subTest(case.format, quality=quality):
                    path = self.encode(case.format, "--quality", quality)
                    theirs = self.sampler.sample(mesa.read_ktx2(path.read_bytes()))
                    self.assert_alike(self.decode_levels(path, len(theirs)), theirs,
                                      case.channels, case.steps)

    def test_mesa_decodes_random_blocks_as_kiln_does(self) -> None:
        # Most random ASTC is illegal, and astcenc decodes it anyway.
        for case in (case for case in CASES if not case.format.startswith("astc")):
            with self.subTest(case.format):
                blocks = np.random.default_rng(2).bytes(32 * 32 * case.block_bytes)
                upload = Upload(Format(case.internal), 128, 128, [blocks])
                (theirs,) = self.sampler.sample(upload, with_mips=False)
                self.assert_alike(self.decode([ktx_of(upload)]),
                                  [(theirs + 1) / 2 if case.signed else theirs],
                                  case.channels, case.steps)

    def test_three_transcodes_every_mip_of_uastc(self) -> None:
        for quality in ("fast", "default", "best"):
            with self.subTest(quality):
                path = self.encode("uastc", "--quality", quality)
                sampled = {target: self.sampler.sample(upload)
                           for target, upload in basis.transcode(path).items()}
                ours = self.decode_levels(path, len(sampled["rgba"]))
                self.assert_alike(ours, sampled["rgba"], 4, 0)
                self.assert_alike(ours, sampled["astc"], 4, 1)

    def test_the_hints_of_uastc_give_nearly_what_encoding_anew_would(self) -> None:
        source = np.asarray(make_source()) / 255

        def error(upload: Upload) -> float:
            return float(np.mean((self.sampler.sample(upload)[0] - source) ** 2))

        transcoded = basis.transcode(self.encode("uastc"))
        direct = mesa.read_ktx2(self.encode("etc2a", "--quality", "fast").read_bytes())
        self.assertLess(error(transcoded["bc7"]), 1.25 * error(transcoded["rgba"]))
        self.assertLess(error(transcoded["etc2"]), 4 * error(direct))

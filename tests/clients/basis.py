"""Gives UASTC files to three.js's transcoder, and what comes out to Mesa."""
import base64
import json
import struct
import subprocess
from pathlib import Path

from mesa import Format, Upload

GL_RGBA, GL_UNSIGNED_BYTE = 0x1908, 0x1401
# Untagged, and sRGB.
TARGETS = {
    "rgba": [Format(code, GL_RGBA, GL_UNSIGNED_BYTE) for code in (0x8058, 0x8C43)],
    "astc": [Format(0x93B0), Format(0x93D0)],
    "bc7": [Format(0x8E8C), Format(0x8E8D)],
    "etc1": [Format(0x9274), Format(0x9275)],
    "etc2": [Format(0x9278), Format(0x9279)],
}


def transcode(path: Path) -> dict[str, Upload]:
    """Raises unless every level becomes every target."""
    file = path.read_bytes()
    width, height = struct.unpack_from("<2I", file, 20)
    (descriptor,) = struct.unpack_from("<I", file, 48)
    is_srgb = file[descriptor + 14] == 2
    script = Path(__file__).with_name("transcode.js")
    levels = json.loads(subprocess.check_output(["node", script, path, *TARGETS]))
    return {name: Upload(formats[is_srgb], width, height, [*map(base64.b64decode, levels[name])])
            for name, formats in TARGETS.items()}

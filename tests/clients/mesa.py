"""Samples texture files with Mesa's software OpenGL, reading the containers without Kiln."""
import os
import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# PyOpenGL and Mesa read these as they load.
os.environ.update(PYOPENGL_PLATFORM="egl", EGL_PLATFORM="surfaceless", LIBGL_ALWAYS_SOFTWARE="1")

from OpenGL import EGL, GL  # noqa: E402
from OpenGL.GL import shaders  # noqa: E402
from OpenGL.raw.GL.VERSION import GL_1_0, GL_1_3  # noqa: E402

Pixels = NDArray[np.float64]  # Rows from the top, columns, RGBA.


@dataclass(frozen=True)
class Format:
    internal: int
    layout: int = 0  # This and the type are 0 for a block format, as in a KTX header.
    type: int = 0


@dataclass(frozen=True)
class Known:
    vulkan: int
    dxgi: int | None
    block_side: int
    block_bytes: int
    gl: Format


KNOWN = [
    Known(9, 61, 1, 1, Format(GL.GL_R8, GL.GL_RED, GL.GL_UNSIGNED_BYTE)),
    Known(16, 49, 1, 2, Format(GL.GL_RG8, GL.GL_RG, GL.GL_UNSIGNED_BYTE)),
    Known(37, 28, 1, 4, Format(GL.GL_RGBA8, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)),
    Known(43, 29, 1, 4, Format(GL.GL_SRGB8_ALPHA8, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)),
    Known(44, 87, 1, 4, Format(GL.GL_RGBA8, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE)),
    Known(50, 91, 1, 4, Format(GL.GL_SRGB8_ALPHA8, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE)),
    Known(70, 56, 1, 2, Format(GL.GL_R16, GL.GL_RED, GL.GL_UNSIGNED_SHORT)),
    Known(76, 54, 1, 2, Format(GL.GL_R16F, GL.GL_RED, GL.GL_HALF_FLOAT)),
    Known(83, 34, 1, 4, Format(GL.GL_RG16F, GL.GL_RG, GL.GL_HALF_FLOAT)),
    Known(97, 10, 1, 8, Format(GL.GL_RGBA16F, GL.GL_RGBA, GL.GL_HALF_FLOAT)),
    Known(109, 2, 1, 16, Format(GL.GL_RGBA32F, GL.GL_RGBA, GL.GL_FLOAT)),
    Known(122, 26, 1, 4,
          Format(GL.GL_R11F_G11F_B10F, GL.GL_RGB, GL.GL_UNSIGNED_INT_10F_11F_11F_REV)),
    Known(123, 67, 1, 4, Format(GL.GL_RGB9_E5, GL.GL_RGB, GL.GL_UNSIGNED_INT_5_9_9_9_REV)),
    Known(131, None, 4, 8, Format(0x83F0)),  # BC1, opaque; then its sRGB form, as below.
    Known(132, None, 4, 8, Format(0x8C4C)),
    Known(133, 71, 4, 8, Format(0x83F1)),  # BC1, with holes.
    Known(134, 72, 4, 8, Format(0x8C4D)),
    Known(137, 77, 4, 16, Format(0x83F3)),  # BC3.
    Known(138, 78, 4, 16, Format(0x8C4F)),
    Known(139, 80, 4, 8, Format(GL.GL_COMPRESSED_RED_RGTC1)),
    Known(141, 83, 4, 16, Format(GL.GL_COMPRESSED_RG_RGTC2)),
    Known(143, 95, 4, 16, Format(GL.GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT)),
    Known(145, 98, 4, 16, Format(GL.GL_COMPRESSED_RGBA_BPTC_UNORM)),
    Known(146, 99, 4, 16, Format(GL.GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM)),
    Known(147, None, 4, 8, Format(GL.GL_COMPRESSED_RGB8_ETC2)),
    Known(148, None, 4, 8, Format(GL.GL_COMPRESSED_SRGB8_ETC2)),
    Known(151, None, 4, 16, Format(GL.GL_COMPRESSED_RGBA8_ETC2_EAC)),
    Known(152, None, 4, 16, Format(GL.GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC)),
    Known(153, None, 4, 8, Format(GL.GL_COMPRESSED_R11_EAC)),
    Known(155, None, 4, 16, Format(GL.GL_COMPRESSED_RG11_EAC)),
    Known(157, None, 4, 16, Format(0x93B0)),  # ASTC.
    Known(158, None, 4, 16, Format(0x93D0)),
    Known(165, None, 6, 16, Format(0x93B4)),
    Known(166, None, 6, 16, Format(0x93D4)),
    Known(171, None, 8, 16, Format(0x93B7)),
    Known(172, None, 8, 16, Format(0x93D7)),
]


@dataclass
class Upload:
    format: Format
    width: int
    height: int
    levels: list[bytes]
    row_alignment: int = 1

    def size(self, level: int) -> tuple[int, int]:
        return max(self.width >> level, 1), max(self.height >> level, 1)


def read_ktx2(file: bytes) -> Upload:
    code, _, width, height, _, _, _, count = struct.unpack_from("<8I", file, 12)
    index = struct.iter_unpack("<3Q", file[80:80 + 24 * count])
    known = next(known for known in KNOWN if known.vulkan == code)
    return Upload(known.gl, width, height, [file[at:at + size] for at, size, _ in index])


def read_ktx(file: bytes) -> Upload:
    gl_type, _, layout, internal, _, width, height = struct.unpack_from("<7I", file, 16)
    count, metadata_bytes = struct.unpack_from("<2I", file, 56)
    upload = Upload(Format(internal, layout, gl_type), width, height, [], row_alignment=4)
    at = 64 + metadata_bytes
    for _ in range(count):
        (size,) = struct.unpack_from("<I", file, at)
        upload.levels.append(file[at + 4:at + 4 + size])
        at += 4 + size
    assert at == len(file)
    return upload


def read_dds(file: bytes) -> Upload:
    height, width, _, _, count = struct.unpack_from("<5I", file, 12)
    (code,) = struct.unpack_from("<I", file, 128)
    known = next(known for known in KNOWN if known.dxgi == code)
    upload = Upload(known.gl, width, height, [])
    at = 148
    for level in range(count):
        across, down = (-(-side // known.block_side) for side in upload.size(level))
        upload.levels.append(file[at:at + across * down * known.block_bytes])
        at += across * down * known.block_bytes
    assert at == len(file)
    return upload


READERS = {".ktx2": read_ktx2, ".ktx": read_ktx, ".dds": read_dds}

VERTEX_SHADER = """#version 130
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"""
FRAGMENT_SHADER = """#version 130
uniform sampler2D map;
uniform int level;
void main() { gl_FragColor = texelFetch(map, ivec2(gl_FragCoord), level); }"""


class Sampler:
    """Gives what a shader gets from each texel of each level."""

    def __init__(self, largest_side: int) -> None:
        display = EGL.eglGetDisplay(EGL.EGL_DEFAULT_DISPLAY)
        EGL.eglInitialize(display, None, None)
        EGL.eglBindAPI(EGL.EGL_OPENGL_API)
        context = EGL.eglCreateContext(display, EGL.EGLConfig(), EGL.EGL_NO_CONTEXT, None)
        EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)

        target = GL.glGenRenderbuffers(1)
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, target)
        GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_RGBA32F, largest_side, largest_side)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0,
                                     GL.GL_RENDERBUFFER, target)
        self.program = shaders.compileProgram(
            shaders.compileShader(VERTEX_SHADER, GL.GL_VERTEX_SHADER),
            shaders.compileShader(FRAGMENT_SHADER, GL.GL_FRAGMENT_SHADER))
        GL.glUseProgram(self.program)

    def sample(self, upload: Upload, with_mips: bool = True) -> list[Pixels]:
        # The default filter reads mips, so a chain that stops short of 1 x 1 gives black.
        GL.glBindTexture(GL.GL_TEXTURE_2D, GL.glGenTextures(1))
        if not with_mips:
            GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAX_LEVEL, 0)
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, upload.row_alignment)
        gl = upload.format
        for level, data in enumerate(upload.levels):
            image = (GL.GL_TEXTURE_2D, level, gl.internal, *upload.size(level), 0)
            if gl.type == 0:
                GL_1_3.glCompressedTexImage2D(*image, len(data), data)
            else:
                GL_1_0.glTexImage2D(*image, gl.layout, gl.type, data)
        return [self._draw(level, *upload.size(level)) for level in range(len(upload.levels))]

    def _draw(self, level: int, width: int, height: int) -> Pixels:
        GL.glViewport(0, 0, width, height)
        GL.glUniform1i(GL.glGetUniformLocation(self.program, "level"), level)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
        pixels = GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_FLOAT)
        return np.frombuffer(pixels, np.float32).reshape(height, width, 4).astype(np.float64)

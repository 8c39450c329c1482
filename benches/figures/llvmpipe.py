"""Mesa's llvmpipe, drawing a finished mesh through EGL with no display."""

import os
import time
from collections.abc import Iterable

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from command import Unsound
from files import Floats, Mesh
from shots import FOV_DEGREES, SIZE, Shot

VERTEX_SHADER: str = """
#version 330 core
uniform mat4 clip_from_world;
in vec3 point;
in vec2 st;
out vec2 place;

void main() {
    gl_Position = clip_from_world * vec4(point, 1.0);
    place = vec2(st.s, 1.0 - st.t);
}
"""
# This does less per pixel than basrelief: the light is white, and there is no gamma.
FRAGMENT_SHADER: str = """
#version 330 core
uniform sampler2D color_map;
uniform sampler2D normal_map;
in vec2 place;
out vec4 pixel;
const vec3 TOWARD_SUN = vec3(-0.604, 0.616, 0.506);

void main() {
    vec3 normal = normalize(texture(normal_map, place).rgb - 0.5);
    float sunlit = clamp(dot(normal, TOWARD_SUN), 0.0, 1.0);
    pixel = vec4(texture(color_map, place).rgb * mix(0.3, 1.1, sunlit), 1.0);
}
"""
# A vertex of `basrelief render --export` is a position, a normal and texture coordinates.
POSITION_AND_ST: list[int] = [0, 1, 2, 6, 7]


class Llvmpipe:
    """Holds one shot's textures. Nothing is uploaded while frames are timed."""

    def __init__(self, shot: Shot) -> None:
        os.environ.update(LIBGL_ALWAYS_SOFTWARE="true", GALLIUM_DRIVER="llvmpipe")
        try:
            self.context: moderngl.Context = moderngl.create_standalone_context(backend="egl")  # type: ignore[arg-type]
        except Exception as error:
            raise Unsound(f"EGL did not start ({error}); docs/benchmarks.md lists the packages it needs") from error
        self.name: str = self.context.info["GL_RENDERER"]
        if "llvmpipe" not in self.name:
            raise Unsound(f"EGL chose {self.name}; set __EGL_VENDOR_LIBRARY_FILENAMES to Mesa's JSON file")
        self.shot: Shot = shot
        self.program: moderngl.Program = self.context.program(VERTEX_SHADER, FRAGMENT_SHADER)
        self.add_texture(0, "color_map", Image.open(shot.colors))
        self.add_texture(1, "normal_map", normal_map(shot.heights))
        self.screen: moderngl.Framebuffer = self.context.simple_framebuffer(SIZE)
        self.screen.use()
        self.context.enable_only(moderngl.CULL_FACE | moderngl.DEPTH_TEST)

    def add_texture(self, unit: int, name: str, image: Image.Image) -> None:
        texture: moderngl.Texture = self.context.texture(image.size, 4, image.convert("RGBA").tobytes())
        texture.build_mipmaps()
        # Bilinear on one level, which is the cheapest filter that is near basrelief's.
        texture.filter = (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR)
        texture.use(unit)
        self.program[name] = unit

    def draw(self, mesh: Mesh, eyes: Iterable[Floats]) -> list[float]:
        """Draws a frame from each eye, and returns their milliseconds."""
        vertices: moderngl.Buffer = self.context.buffer(mesh.vertices[:, POSITION_AND_ST].astype(np.float32).tobytes())
        indices: moderngl.Buffer = self.context.buffer(mesh.triangles.astype(np.uint32).tobytes())
        array: moderngl.VertexArray = self.context.vertex_array(
            self.program, [(vertices, "3f 2f", "point", "st")], indices
        )
        times: list[float] = []
        for eye in eyes:
            self.program["clip_from_world"] = tuple(clip_from_world(self.shot, eye).flatten("F"))
            start: float = time.perf_counter()
            self.screen.clear()
            array.render()
            self.context.finish()
            times.append((time.perf_counter() - start) * 1000)
        return times

    def picture(self) -> NDArray[np.uint8]:
        """The last frame as RGBA, top row first."""
        return np.flipud(np.frombuffer(self.screen.read(components=4), np.uint8).reshape(SIZE[1], SIZE[0], 4))

    def close(self) -> None:
        self.context.release()


def normal_map(heights: Floats) -> Image.Image:
    """In world space, for level ground whose columns run along +X and rows along +Z."""
    normals: Floats = np.dstack([-np.gradient(heights, axis=1), np.ones(heights.shape), -np.gradient(heights, axis=0)])
    normals /= np.sqrt(np.square(normals).sum(axis=2, keepdims=True))
    return Image.fromarray(np.rint((normals + 1) * 127.5).astype(np.uint8))


def clip_from_world(shot: Shot, eye: Floats) -> Floats:
    """OpenGL's perspective, with +Y up and no far plane."""
    forward: Floats = shot.forward / np.linalg.norm(shot.forward)
    right: Floats = np.array([-forward[2], 0, forward[0]]) / np.hypot(forward[0], forward[2])
    zoom: float = 1 / np.tan(np.radians(FOV_DEGREES / 2))
    rows: Floats = np.array([right * zoom * SIZE[1] / SIZE[0], np.cross(right, forward) * zoom, forward, forward])
    near: float = shot.extent / 500
    return np.column_stack([rows, -rows @ eye - [0, 0, 2 * near, 0]])

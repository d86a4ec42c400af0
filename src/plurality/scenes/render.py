"""One object on a chequered floor, ray-cast by MuJoCo and shaded here, so that no OpenGL is needed."""

from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float64]

# MuJoCo's sizes: half-widths and radii, and half the length of a cylinder or of a capsule's middle.
SHAPES = {
    "box": (0.36, 0.36, 0.36),
    "sphere": (0.48, 0.0, 0.0),
    "cylinder": (0.3, 0.52, 0.0),
    "capsule": (0.22, 0.46, 0.0),
    "ellipsoid": (0.66, 0.4, 0.3),
}
COLOURS = {
    "red": (230, 30, 30),
    "orange": (255, 140, 0),
    "yellow": (250, 235, 30),
    "green": (30, 190, 50),
    "cyan": (20, 220, 230),
    "blue": (40, 70, 245),
    "magenta": (225, 40, 215),
    "white": (250, 250, 250),
}
# Muted, so that every object stands out from every floor.
FLOORS = {
    "charcoal": ((28, 28, 32), (72, 72, 78)),
    "stone": ((118, 118, 120), (165, 165, 165)),
    "navy": ((24, 36, 76), (62, 84, 132)),
    "moss": ((28, 62, 34), (72, 112, 66)),
    "brick": ((84, 32, 28), (138, 76, 62)),
    "sand": ((140, 116, 72), (190, 170, 122)),
    "plum": ((62, 32, 78), (118, 80, 134)),
    "teal": ((44, 108, 112), (108, 160, 160)),
}
FACTORS = {"shape": list(SHAPES), "colour": list(COLOURS), "floor": list(FLOORS)}

CAMERA = np.array([0.0, -2.6, 2.3])
LOOK_AT = np.array([0.0, 0.0, 0.3])
FIELD_OF_VIEW = np.radians(36)
LIGHT = np.array([-0.42, -0.48, 0.77])
AMBIENT = 0.42
TILE = 0.7
MAX_SHIFT = 0.36
SUPERSAMPLING = 2


@dataclass(frozen=True)
class Scene:
    shape: int
    colour: int
    floor: int
    position: tuple[float, float]
    turn: float
    """About the vertical, in radians."""


def random_scenes(count: int, generator: np.random.Generator) -> list[Scene]:
    """A longer list starts with the shorter one."""
    return [
        Scene(
            shape=int(shape * len(SHAPES)),
            colour=int(colour * len(COLOURS)),
            floor=int(floor * len(FLOORS)),
            position=((2 * x - 1) * MAX_SHIFT, (2 * y - 1) * MAX_SHIFT),
            turn=2 * np.pi * turn,
        )
        for shape, colour, floor, x, y, turn in generator.random((count, 6)).tolist()
    ]


class Renderer:
    """The camera never moves, so each floor is drawn once and only rays near the object are cast again."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.rays = _camera_rays(size * SUPERSAMPLING)
        self.objects = [_World(_object_geom(name, sizes)) for name, sizes in SHAPES.items()]
        self.colours = np.array(list(COLOURS.values()), np.float32)
        distances, normals = _World('<geom type="plane" size="0 0 1"/>').cast(self.rays)
        x, y, _ = np.floor((CAMERA + distances[:, None] * self.rays) / TILE).astype(int).T
        tiles = np.array(list(FLOORS.values()))[:, (x + y) % 2]  # floors × rays × 3
        self.floors = (tiles * _brightness(normals)).astype(np.float32)

    def render(self, scene: Scene) -> NDArray[np.uint8]:
        """A picture of size × size × 3."""
        world = self.objects[scene.shape]
        world.place(scene.position, scene.turn)
        near = world.rays_near(self.rays)
        distances, normals = world.cast(self.rays[near])
        hit = distances >= 0
        samples = self.floors[scene.floor].copy()
        samples[near[hit]] = self.colours[scene.colour] * _brightness(normals[hit])
        blocks = samples.reshape(self.size, SUPERSAMPLING, self.size, SUPERSAMPLING, 3)
        total = sum(blocks[:, row, :, column] for row, column in np.ndindex(SUPERSAMPLING, SUPERSAMPLING))
        return np.asarray(np.rint(total / SUPERSAMPLING**2), np.uint8)


class _World:
    """A MuJoCo model of one movable geom."""

    def __init__(self, geom: str) -> None:
        self.model = mujoco.MjModel.from_xml_string(
            f'<mujoco><worldbody><body mocap="true">{geom}</body></worldbody></mujoco>'
        )
        self.data = mujoco.MjData(self.model)
        self.place((0, 0), 0)

    def place(self, position: tuple[float, float], turn: float) -> None:
        self.data.mocap_pos[0, :2] = position
        self.data.mocap_quat[0] = np.cos(turn / 2), 0, 0, np.sin(turn / 2)
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)

    def rays_near(self, rays: Vectors) -> NDArray[np.intp]:
        """The rays that meet the geom's bounding sphere."""
        offset = self.data.geom_xpos[0] - CAMERA
        return np.flatnonzero(rays @ offset >= np.sqrt(offset @ offset - self.model.geom_rbound[0] ** 2))

    def cast(self, rays: Vectors) -> tuple[Vectors, Vectors]:
        """Each ray's distance from the camera to the surface, or −1, and the normal there."""
        count = len(rays)
        distances, normals = np.empty(count), np.empty((count, 3))
        mujoco.mj_multiRay(
            self.model,
            self.data,
            pnt=CAMERA,
            vec=rays.ravel(),
            geomgroup=None,
            flg_static=True,
            bodyexclude=-1,
            geomid=np.empty(count, np.int32),
            dist=distances,
            normal=normals.ravel(),
            nray=count,
            cutoff=mujoco.mjMAXVAL,
        )
        return distances, normals


def _object_geom(shape: str, sizes: tuple[float, float, float]) -> str:
    """Rests the object on the floor. The capsule lies down, and the cylinder stands."""
    height = {"sphere": sizes[0], "capsule": sizes[0], "cylinder": sizes[1]}.get(shape, sizes[2])
    axis = "1 0 0" if shape == "capsule" else "0 0 1"
    return f'<geom type="{shape}" size="{" ".join(map(str, sizes))}" pos="0 0 {height}" zaxis="{axis}"/>'


def _camera_rays(side: int) -> Vectors:
    """Unit vectors through the centres of side × side samples, row by row from the top left."""
    forward = (LOOK_AT - CAMERA) / np.linalg.norm(LOOK_AT - CAMERA)
    right = np.array([1.0, 0.0, 0.0])
    down = np.cross(forward, right)
    steps = ((np.arange(side) + 0.5) * 2 / side - 1) * np.tan(FIELD_OF_VIEW / 2)
    rays = (forward + steps[:, None, None] * down + steps[None, :, None] * right).reshape(-1, 3)
    return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))


def _brightness(normals: Vectors) -> Vectors:
    lit: Vectors = np.clip(normals @ LIGHT, 0, 1)
    return AMBIENT + (1 - AMBIENT) * lit[:, None]

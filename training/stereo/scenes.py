"""Random rooms, streets and clutter, each with a camera."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from training.pictures import Image, as_image, log_uniform
from training.stereo import things
from training.stereo.finishes import Painter, Row
from training.stereo.things import BOX, Part, rotation

Maker = Callable[[Generator], list[Part]]
CLUTTER: list[Maker] = [
    *[things.block] * 5,
    *[things.heap] * 3,
    *[things.furniture, things.twigs] * 2,
    *[things.rails, things.cutout, things.tree],
]
# With the least and the greatest size, in metres.
STREET_THINGS: list[tuple[Maker, float, float]] = [
    *[(things.car, 3.8, 5), (things.tree, 2, 14)] * 3,
    *[(things.signpost, 1.5, 7), (things.block, 0.6, 10)] * 2,
    *[(things.rails, 1, 3), (things.cutout, 1, 4), (things.heap, 0.8, 3), (things.twigs, 1, 5)],
]


@dataclass(frozen=True)
class Camera:
    focal_length: float
    principal_point: Image
    place: Image
    axes: Image  # The rows point to the picture's right, to its top, and ahead.

    def row(self) -> Image:
        return as_image([self.focal_length, *self.principal_point, *self.place, *self.axes.flat])

    def ray(self, at: ArrayLike) -> Image:
        x, y = (as_image(at) - self.principal_point) / self.focal_length
        return as_image((x, -y, 1)) @ self.axes


class Scene:
    def __init__(self, painter: Painter, width: int, height: int) -> None:
        self.painter, self.random, self.size = painter, painter.random, np.array((width, height))
        self.solids: list[Row] = []
        self._walls: list[tuple[Image, Image]] = []
        kinds = self._room, self._street, self._clutter
        kinds[self.random.choice(3, p=(0.46, 0.31, 0.23))]()

    def _aim(self, height: float, pitch: float, focal_length: float) -> None:
        """The picture is any part of a larger one."""
        random = self.random
        axes = rotation((0, 0, random.normal(0, 0.03))) @ rotation((-pitch, 0, 0))
        centre = as_image(self.size / 2 + random.normal(0, (0.25, 0.1)) * focal_length)
        self.camera = Camera(focal_length, centre, as_image((0, height, 0)), axes)

    def _pixel(self, depth: float) -> float:
        return depth / self.camera.focal_length

    def _count(self, most: int) -> int:
        sparse = self.random.random() < 0.12
        return int(self.random.integers(1, 4) if sparse else self.random.integers(4, most))

    def _add_wall(self, place: ArrayLike, axes: Image, finish: Row, reach: float = 60) -> None:
        """It is seen from the side that its last axis points away from."""
        self._walls.append((as_image(place), axes))
        self.solids.append([BOX, *(place + 0.5 * axes[2]), reach, reach, 0.5, *axes.flat, *finish])

    def _add_floor(self, yaw: Image, depth: float, reach: float = 60) -> None:
        finish = self.painter.finish(self._pixel(depth), gloss=0.15, backdrop=True)
        self._add_wall((0, 0, 0), rotation((-np.pi / 2, 0, 0)) @ yaw, finish, reach)

    def _add_sky(self) -> None:
        sky = [BOX, 0, 0, 5000, 1e5, 1e5, 1, *np.eye(3).flat]
        self.solids.append(sky + self.painter.sky(self._pixel(5000)))

    def _add_thing(self, make: Maker, foot: Image, axes: Image, size: float) -> None:
        pixel = self._pixel(float(np.linalg.norm(foot - self.camera.place)))
        gloss = 1 if make is things.car else 0.25
        finishes: dict[bool, Row] = {}
        varied = self.random.choice((0, 0.5))
        for part in make(self.random):
            if part.has_holes not in finishes or self.random.random() < varied:
                finishes[part.has_holes] = self.painter.finish(pixel, gloss, part.has_holes)
            centre, half = (
                foot + size * as_image(part.centre) @ axes,
                size * as_image(part.half_size),
            )
            shape = [part.form, *centre, *half, *(part.axes @ axes).flat]
            self.solids.append(shape + finishes[part.has_holes])

    def _any_sight(self) -> tuple[Image, float, int]:
        """A ray through the picture, and the depth and the number of the wall that it meets."""
        ray = self.camera.ray(self.random.uniform(-0.05, 1.05, 2) * self.size)
        depths = [
            (place - self.camera.place) @ axes[2] / max(ray @ axes[2], 1e-6)
            for place, axes in self._walls
        ]
        return ray, min(*depths, 25), int(np.argmin(depths))

    def _scatter(self, count: int, yaw: Image | None) -> None:
        """With a yaw, the first wall is a floor, and most things are upright."""
        random, nearest = self.random, self.random.uniform(0.3, 0.9)
        for _ in range(count):
            ray, depth, wall = self._any_sight()
            standing = yaw is not None and wall == 0 and random.random() < 0.8
            depth *= 1 if standing else random.uniform(nearest, 1)
            size = min(log_uniform(random, 20, 260) * self._pixel(depth), 0.45 * depth)
            axes = rotation(random.normal(0, 1, 3))
            if yaw is not None and (standing or random.random() < 0.6):
                axes = yaw if random.random() < 0.5 else rotation((0, random.uniform(0, 7), 0))
            foot = self.camera.place + depth * ray - (0 if standing else size / 2) * axes[1]
            self._add_thing(CLUTTER[random.integers(len(CLUTTER))], foot, axes, size)

    def _room(self) -> None:
        random = self.random
        height, depth = log_uniform(random, 0.3, 1.8), log_uniform(random, 1.5, 8)
        self._aim(height, random.uniform(-0.15, 0.7), log_uniform(random, 280, 900))
        yaw = rotation((0, random.normal(0, 0.45), 0))
        self._add_floor(yaw, min(depth, 2.5 * height))
        sides = [
            (rotation((0, turn, 0)), random.uniform(0.2, 1)) for turn in (np.pi / 2, -np.pi / 2)
        ]
        ceiling = rotation((np.pi / 2, 0, 0)), random.uniform(0.2, 0.8)
        for turn, share in [(rotation((0, 0, 0)), 1), *sides, ceiling]:
            axes, finish = turn @ yaw, self.painter.finish(self._pixel(depth), 0.1, backdrop=True)
            self._add_wall(self.camera.place + share * depth * axes[2], axes, finish)
        for _ in range(random.integers(5)):  # Pictures, doors and rugs.
            ray, distance, wall = self._any_sight()
            pixel = self._pixel(distance)
            half = *(pixel * np.exp(random.normal(3.3, 0.8, 2))), log_uniform(random, 0.002, 0.1)
            shape = [BOX, *(self.camera.place + distance * ray), *half, *self._walls[wall][1].flat]
            self.solids.append(shape + self.painter.finish(pixel))
        self._scatter(self._count(30), yaw)

    def _street(self) -> None:
        random = self.random
        self._aim(random.uniform(1, 2.2), random.normal(0.02, 0.07), log_uniform(random, 260, 760))
        yaw = rotation((0, random.normal(0, 0.1 if random.random() < 0.7 else 1), 0))
        self._add_floor(yaw, 8, reach=2000)
        self._add_sky()
        for _ in range(random.integers(6)):  # Buildings.
            half = np.exp(random.normal((1.3, 1.6, 2), 0.6))
            x = random.choice((-1, 1)) * (half[0] + log_uniform(random, 3, 25))
            centre = as_image((x, 0, log_uniform(random, 8, 90))) @ yaw
            finish = self.painter.finish(self._pixel(float(np.linalg.norm(centre))), 0.15)
            self.solids.append([BOX, *centre, *half, *yaw.flat, *finish])
        nearest = log_uniform(random, 4, 14)
        for _ in range(self._count(26)):
            make, least, greatest = STREET_THINGS[random.integers(len(STREET_THINGS))]
            size = log_uniform(random, least, greatest)
            depth = log_uniform(random, nearest + size / 2, 70)
            foot = depth * self.camera.ray(random.uniform(-0.1, 1.1, 2) * self.size) * (1, 0, 1)
            axes = yaw if random.random() < 0.7 else rotation((0, random.uniform(0, 7), 0))
            self._add_thing(make, as_image(foot), axes, size)

    def _clutter(self) -> None:
        random = self.random
        self._aim(0, 0, log_uniform(random, 350, 900))
        self.camera = replace(self.camera, principal_point=as_image(self.size / 2))
        axes = rotation(random.normal(0, random.choice((0.05, 0.45)), 3).clip(-0.8, 0.8))
        self._add_wall((0, 0, 4), axes, self.painter.finish(self._pixel(4), 0.1, backdrop=True))
        self._scatter(self._count(36), None)
        if random.random() < 0.45:  # The wall has only given the things their distances.
            del self.solids[0]
            self._add_sky()


def any_light(random: Generator) -> Image:
    direction = random.normal(0, 0.7), random.uniform(0.3, 1), random.normal(-0.4, 0.6)
    direct = log_uniform(random, 0.08, 3) * np.exp(random.normal(0, 0.08, 3))
    ambient = 0.5 * np.exp(random.normal(0, 0.08, 3))
    return as_image([*direction, *direct, *ambient, log_uniform(random, 0.005, 0.1)])

"""Pairs with their truth, in linear light: rendered, or cut from Middlebury's."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.pictures import Image, Photographs, as_image, log_uniform
from training.stereo import native
from training.stereo.finishes import Painter
from training.stereo.scenes import Scene, any_light
from training.stereo.textures import SIDE, draw_textures
from training.stereo.things import rotation

# Width, height and labels. The last two are more than Middlebury's scenes can fill.
SHAPES = [(320, 192, 64)] * 4 + [(288, 224, 48), (256, 256, 32), (384, 128, 96)] * 2
SHAPES += [(448, 128, 128), (480, 320, 48)]


@dataclass(frozen=True)
class Pair:
    views: Image  # 2 × height × width × BGR.
    truths: Image  # Of the left view, and if there are two of the right one. NaN is unknown.
    labels: int

    def mirrored(self) -> "Pair":
        return Pair(self.views[::-1, :, ::-1], self.truths[::-1, :, ::-1], self.labels)


def misalignment(random: Generator) -> tuple[float, float]:
    """What rectification leaves of a vertical offset, in pixels, and of a turn."""
    size = 0.45 if random.random() < 0.2 else 0.12
    return random.normal(0, size), random.normal(0, size / 300)


def render(random: Generator, photographs: Photographs) -> Pair:
    width, height, labels = SHAPES[random.integers(len(SHAPES))]
    textures, mean_colours = draw_textures(random, photographs)
    blank_share = random.choice((0.1, 0.25, 0.4, 0.6, 0.9), p=(0.2, 0.3, 0.25, 0.15, 0.1))
    scene = Scene(Painter(random, mean_colours, blank_share), width, height)
    solids, light = as_image(scene.solids), any_light(random)
    views = np.empty((2, height, width, 3), np.float32)
    depths = np.empty((2, height, width), np.float32)
    camera = scene.camera

    def take(side: int) -> None:
        with native.opened("stage", textures, len(textures), SIDE, solids, len(solids), light) as s:
            native.call("photograph", s, camera.row(), height, width, views[side])
            native.call("measure_depth", s, camera.row(), height, width, depths[side])

    take(0)
    # Half of the pairs have their principal points apart, which leaves out the disparities that
    # lie beyond the scene.
    furthest, nearest = np.quantile(1 / depths[0, ::3, ::3], (0, 0.99)) + (0, 1e-6)
    beyond = furthest * random.choice((0, 1))
    span = (labels - 3) * random.uniform(0.06, 1) ** 0.5
    scale = min(span / (nearest - beyond), 0.28 * camera.focal_length / nearest)
    room = labels - 2 - scale * (nearest - beyond)
    apart = max(scale * beyond - room * random.random(), 0)
    apart += random.uniform(0, span) if random.random() < 0.06 else 0
    lower, turn = misalignment(random)
    camera = replace(
        camera,
        principal_point=as_image(camera.principal_point + (apart, lower)),
        place=as_image(camera.place + scale / camera.focal_length * camera.axes[0]),
        axes=rotation((0, 0, turn)) @ camera.axes,
    )
    if random.random() < 0.1:
        light += (any_light(random) - light) * random.uniform(0.2, 1)
    take(1)
    return Pair(views, as_image(scale / depths - apart), labels)


class Middlebury:
    """Every scene under a folder that has view1.png, view5.png and disp1.png, at third size."""

    def __init__(self, folder: Path) -> None:
        self._scenes = []
        for path in sorted(folder.rglob("disp1.png")):
            views = [cv2.imread(str(path.with_name(f"view{k}.png"))) for k in (1, 5)]
            truth = as_image(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) / 3
            self._scenes.append((as_image(views) / 255, np.where(truth > 0, truth, np.nan)))
        if not self._scenes:
            raise ValueError(f"{folder} holds none of Middlebury's scenes")

    def crop(self, random: Generator) -> Pair:
        """Stretching and shearing the right view slants the scene."""
        views, whole_truth = self._scenes[random.integers(len(self._scenes))]
        width, height, labels = SHAPES[random.integers(len(SHAPES) - 2)]
        spare = np.array(whole_truth.shape[::-1]) / (width, height)
        step = np.minimum(log_uniform(random, 0.6, 1.4) * np.exp(random.normal(0, 0.1, 2)), spare)
        corner = random.random(2) * (spare - step) * (width, height)
        corner[0] *= random.random() < 0.8
        to_left = np.c_[np.diag(step), corner]
        if random.random() < 0.3:
            to_left[1, 1:] = -step[1], corner[1] + step[1] * (height - 1)

        def warp(image: Image, to_source: Image, method: int) -> Image:
            flags = method | cv2.WARP_INVERSE_MAP
            warped = cv2.warpAffine(
                image, to_source, (width, height), None, flags, cv2.BORDER_REFLECT
            )
            return as_image(warped)

        y, x = np.indices((height, width), np.float32)
        stretch, shear = random.normal(0, (0.03, 0.1)) * (random.random() < 0.6)
        truth = warp(whole_truth, to_left, cv2.INTER_NEAREST) / step[0]
        truth = x - (x - truth - shear * (y - height / 2)) / (1 + stretch)
        furthest, nearest = np.nanquantile(truth[::4, ::4], (0.002, 0.998))
        apart = furthest - random.random() * np.clip(labels - 2 - nearest + furthest, 0, 24)
        lower, turn = misalignment(random)
        to_right = to_left @ [
            [1 + stretch, shear, -shear * height / 2 - (1 + stretch) * apart],
            [turn, 1, lower - turn * width / 2],
            [0, 0, 1],
        ]
        warped = [
            warp(*each, cv2.INTER_CUBIC) for each in zip(views, (to_left, to_right), strict=True)
        ]
        colours = random.permutation(3) if random.random() < 0.5 else np.arange(3)
        light = as_image(warped).clip(0)[..., colours] ** 2
        return Pair(light, as_image(truth - apart)[None], labels)

"""Clean pictures: crops of photographs, and rendered content that photographs lack.

Each is height × width × 3, with values from 0 to 1.
"""

import string
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Image = NDArray[np.float32]


def as_image(values: object) -> Image:
    return np.asarray(values, np.float32)


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def blur(image: Image, width: float) -> Image:
    return as_image(cv2.GaussianBlur(image, (0, 0), width)).reshape(image.shape)


def normal(random: Generator, *shape: int) -> Image:
    return random.standard_normal(shape, np.float32)


def smooth_field(random: Generator, side: int, knots: int, channels: int = 1) -> Image:
    values = normal(random, knots, knots, channels)
    field = cv2.resize(values, (side, side), interpolation=cv2.INTER_CUBIC)
    return as_image(field).reshape(side, side, channels)


class Photographs:
    """Every photograph in a folder, at several sizes. Shrinking takes out their own noise."""

    def __init__(self, folder: Path) -> None:
        paths = sorted(path for path in folder.rglob("*") if cv2.haveImageReader(str(path)))
        if not paths:
            raise ValueError(f"{folder} holds no photographs")
        self._sharp, self._soft = [], []
        for path in paths:
            photograph = np.asarray(cv2.imread(str(path)))
            for factor in (1, 1.5, 2, 3, 4, 6):
                size = [round(length / factor) for length in photograph.shape[1::-1]]
                if min(size) < 160:
                    break
                shrunk = cv2.resize(photograph, size, interpolation=cv2.INTER_AREA)
                if max(size) <= 1100:
                    self._sharp.append(shrunk)
                if factor <= 2:
                    self._soft.append(shrunk)

    def crop(self, random: Generator, side: int, soft: bool = False) -> Image:
        """`soft` ones are nearer to a camera's full size. Of two, the busier is often taken."""
        pool = self._soft if soft else self._sharp or self._soft
        pool = [each for each in pool if min(each.shape[:2]) >= side]
        crops = []
        for _ in range(1 if soft else random.integers(1, 3)):
            photograph = pool[random.integers(len(pool))]
            y, x = (random.integers(length - side + 1) for length in photograph.shape[:2])
            crops.append(photograph[y : y + side, x : x + side])
        crop = max(crops, key=lambda each: each[::8, ::8, 1].std())
        crop = np.rot90(crop[:: random.choice((-1, 1))], random.integers(4))
        if random.random() < 0.3:
            crop = crop[..., random.permutation(3)]
        return as_image(crop) / np.float32(255)


def stripes(random: Generator, photograph: Image) -> Image:
    """Cloth, fences and bricks: warped periodic patterns on a part of a photograph."""
    side = len(photograph)
    y, x = np.indices((side, side, 1), np.float32)[:2]
    pattern = np.zeros_like(x)
    angle, period = random.uniform(0, np.pi), log_uniform(random, 2.4, 14)
    for turn in range(random.choice((1, 1, 2))):
        across = x * np.cos(angle + turn * np.pi / 2) + y * np.sin(angle + turn * np.pi / 2)
        across += random.uniform(0, 5) * smooth_field(random, side, int(random.integers(2, 5)))
        wave = np.sin(2 * np.pi * across / period)
        pattern += np.tanh(log_uniform(random, 0.7, max(period / 3, 1)) * wave)
    region = (20 * smooth_field(random, side, 3) + 10).clip(0, 1)
    contrast = log_uniform(random, 0.02, 0.35) * (1 + 0.3 * normal(random, 3))
    cloth = (0.2 + 0.6 * blur(photograph, 3)) * (1 + 2 * contrast * pattern)
    return as_image(photograph + region * (cloth - photograph)).clip(0, 1)


def felt(random: Generator, photograph: Image) -> Image:
    """Felt, sand and grass: a grain that is much like noise, on a part of a photograph."""
    side = len(photograph)
    widths = log_uniform(random, 0.4, 1.3), log_uniform(random, 0.4, 1.3)
    grain = as_image(
        cv2.GaussianBlur(normal(random, side, side), (0, 0), widths[0], None, widths[1])
    )
    region = (6 * smooth_field(random, side, 3) + 1).clip(0, 1)
    contrast = log_uniform(random, 0.03, 0.3) / grain.std()
    return as_image(photograph * (1 + contrast * region * grain[..., None])).clip(0, 1)


def lettering(random: Generator, side: int) -> Image:
    ink, size = np.zeros((side, side), np.uint8), log_uniform(random, 0.25, 0.9)
    letters = list(string.ascii_letters + string.digits + ".,:;-'" * 3 + " " * 16)
    for baseline in range(random.integers(5, 20), side, round(size * log_uniform(random, 26, 70))):
        text = "".join(random.choice(letters, random.integers(1, 48)))
        origin = int(random.integers(-8, side // 3)), baseline
        cv2.putText(ink, text, origin, int(random.integers(4)), size, 255, 1, cv2.LINE_AA)
    return as_image(ink > 100 if random.random() < 0.5 else ink / 255)


def pixel_lettering(random: Generator, side: int) -> Image:
    """Lines of a made-up bitmap font, with strokes one pixel wide and full stops of one pixel."""
    width, height = int(random.integers(3, 7)), int(random.integers(5, 10))
    glyphs = np.zeros((24, height + random.integers(2, 9), width + random.integers(1, 3)), np.uint8)
    for glyph in glyphs[:16]:
        corners = random.integers(3, size=(random.integers(3, 7), 2)) * (width - 1, height - 1) // 2
        cv2.polylines(glyph, [corners.astype(np.int32)], False, 1)
    glyphs[16:19, height - 1, 1] = glyphs[18, height // 2, 1] = 1
    lines = glyphs[random.integers(len(glyphs), size=(side // 5, side // 3))]
    page = np.vstack([np.hstack(line) for line in lines])
    return as_image(page[random.integers(8) :, random.integers(8) :][:side, :side])


def screen(random: Generator, side: int) -> Image:
    """Panels, rules, dithering, dots and text, often with no smoothing of the pixels."""

    def colour() -> list[int]:
        shade = random.choice((0, 255, int(random.integers(256))))
        return list(
            random.integers(256, size=3).tolist() if random.random() < 0.4 else [int(shade)] * 3
        )

    def point() -> list[int]:
        return list(random.integers(-side // 4, side * 5 // 4, 2).tolist())

    canvas = np.full((side, side, 3), colour(), np.uint8)
    for _ in range(random.integers(4)):
        cv2.rectangle(canvas, point(), point(), colour(), int(random.choice((-1, -1, 1))))
    for _ in range(random.integers(3)):
        cv2.line(
            canvas, point(), point(), colour(), 1, int(random.choice((cv2.LINE_8, cv2.LINE_AA)))
        )
    if random.random() < 0.15:
        dots = random.random((random.integers(2, 5),) * 2) < 0.4
        canvas[: side // 2][np.tile(dots, (side, side))[: side // 2, :side]] = colour()

    if random.random() < 0.15:
        canvas[random.random((side, side)) < log_uniform(random, 1e-3, 0.02)] = colour()

    cover = (lettering if random.random() < 0.6 else pixel_lettering)(random, side)[..., None]
    return as_image(canvas + cover * (np.array(colour()) - canvas)) / np.float32(255)


def stars(random: Generator, side: int, faintest: float = 0.004) -> Image:
    """From single pixels to discs, and from lone to crowded. The brightest saturate."""
    count = round(side**2 * log_uniform(random, 1e-3, 0.1))
    width = log_uniform(random, 0.35, 1.6)
    centres = random.uniform(0, side, (2, count, 1))
    rows, columns = as_image(np.exp(-0.5 * ((np.arange(side) - centres) / width).clip(-8, 8) ** 2))
    peaks = (
        faintest * log_uniform(random, 1, 75) * (1 + random.pareto(random.uniform(0.6, 1.5), count))
    )
    field = ((rows.T * as_image(peaks)) @ columns)[..., None] * random.uniform(0.7, 1, 3)
    nebula = random.choice((0, 5 * faintest)) * smooth_field(random, side, 4, 3) ** 2
    return as_image(field + nebula + log_uniform(random, 0.01, 0.2)).clip(0, 1)


def specimen(random: Generator, photograph: Image) -> Image:
    """Fluorescence: blobs, filaments and specks on a dark ground, through a microscope's blur."""
    side = len(photograph)
    light = np.zeros((side, side, 1), np.float32)
    if random.random() < 0.6:
        for _ in range(random.integers(1, 25)):
            heading = random.uniform(0, 7) + np.cumsum(normal(random, 12) * 0.2)
            steps = log_uniform(random, 0.3, 10) * np.stack([np.cos(heading), np.sin(heading)], 1)
            path = (16 * (random.uniform(0, side, 2) + steps.cumsum(0))).astype(np.int32)
            cv2.polylines(
                light, [path], False, random.random(), int(random.integers(1, 3)), shift=4
            )
    blobs = smooth_field(random, side, int(random.integers(2, 9))) + random.uniform(-1, 1)
    texture = photograph ** random.uniform(0.5, 2) if random.random() < 0.7 else 0.5
    light = as_image(
        light + (log_uniform(random, 0.3, 6) * blobs).clip(0, 1) * texture * np.ones(3)
    )
    sharp = blur(light, log_uniform(random, 0.7, 2.2))
    haze = random.uniform(0, 0.5) * blur(light, 5) + log_uniform(random, 0.002, 0.15)
    return as_image(0.6 * (sharp + haze)).clip(0, 1)

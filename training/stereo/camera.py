"""Two cameras that are not quite alike."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from training.pictures import Image, as_image, blur, log_uniform, normal


def shading(random: Generator, height: int, width: int, strength: float) -> Image:
    """Each lens darkens its corners about a centre of its own."""
    y, x = (
        np.linspace(-1, 1, n, dtype=np.float32) + random.normal(0, 0.15) for n in (height, width)
    )
    return as_image(np.exp(-strength * (y[:, None] ** 2 + x**2)))[..., None]


def develop(random: Generator, views: Image, noisiest: float) -> NDArray[np.uint8]:
    """From linear light to bytes. `noisiest` bounds the deviation of the noise, of 255."""
    grey = random.random() < 0.2
    typical, bright = np.quantile(views[0, ::8, ::8], (0.5, 0.97)) + 1e-4
    exposure = min(log_uniform(random, 0.07, 0.45) / typical, log_uniform(random, 0.8, 6) / bright)
    unlike = random.choice((0.02, 0.08, 0.4), p=(0.5, 0.4, 0.1))
    falloff = random.uniform(0, 0.4) * (random.random() < 0.3)
    softness, gamma = (
        log_uniform(random, 0.25, 0.9),
        random.uniform(0.42, 0.8 if random.random() < 0.3 else 0.5),
    )
    noise = log_uniform(random, 0.3, noisiest) / 255 * (random.random() < 0.96)
    noise_width = random.choice((0, 0.55, 0.8))
    sharpening = random.uniform(0, 1.2) * (random.random() < 0.25)
    quality = int(random.integers(60, 96)) if random.random() < 0.08 else 0

    developed = []
    for view in views:
        gains = exposure * np.exp(random.normal(0, unlike) + random.normal(0, unlike / 4, 3))
        mix = np.array([[0.2, 0.55, 0.25]]) * gains if grey else np.diag(gains)
        light = as_image(cv2.transform(np.ascontiguousarray(view), mix)).reshape(
            *view.shape[:2], -1
        )
        light = blur(light, softness * log_uniform(random, 0.85, 1.2))
        if falloff:
            light *= shading(random, view.shape[0], view.shape[1], falloff)
        image = light.clip(1e-6, 1.3) ** np.float32(gamma)
        grain = normal(random, *image.shape)
        image += np.float32(noise) * (2 * blur(grain, noise_width) if noise_width else grain)
        if sharpening:
            image += np.float32(sharpening) * (image - blur(image, 1.2))
        pixels = np.asarray(cv2.convertScaleAbs(image.clip(0), alpha=255))
        if quality:
            packed = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
            pixels = np.asarray(cv2.imdecode(packed, cv2.IMREAD_UNCHANGED))
        developed.append(np.broadcast_to(pixels.reshape(image.shape), view.shape))
    return np.ascontiguousarray(developed, np.uint8)

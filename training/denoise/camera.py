"""A camera's noise, as it is after the camera's own processing."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from training.pictures import Image, as_image, blur, log_uniform, normal

GAMMA = np.float32(2.2)
DEMOSAICING = (cv2.COLOR_BayerBG2RGB, cv2.COLOR_BayerBG2RGB_EA, cv2.COLOR_BayerBG2RGB_VNG)


def to_bytes(image: Image) -> np.ndarray:
    return np.rint(255 * image.clip(0, 1)).astype(np.uint8)


def jpeg(random: Generator, image: Image) -> Image:
    quality = int(random.choice((random.integers(70, 96), random.integers(92, 100))))
    sampling = int(random.choice((0x111111, 0x211111, 0x221111)))
    settings = cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling
    # A cropped picture's blocks begin anywhere.
    top, left = random.integers(8, size=2) * (random.random() < 0.6)
    padded = cv2.copyMakeBorder(to_bytes(image), top, 0, left, 0, cv2.BORDER_REFLECT)
    decoded = cv2.imdecode(cv2.imencode(".jpg", padded, settings)[1], cv2.IMREAD_UNCHANGED)
    return as_image(decoded)[top:, left:].reshape(image.shape) / np.float32(255)


def mosaic(image: Image) -> Image:
    raw = image[..., 1].copy()
    raw[::2, ::2], raw[1::2, 1::2] = image[::2, ::2, 0], image[1::2, 1::2, 2]
    return raw


@dataclass(frozen=True)
class Processing:
    demosaicing: int
    colour_matrix: Image
    demosaics_after_gamma: bool
    smoothing: float
    sharpening: float
    sharpening_width: float

    def develop(self, raw: Image) -> Image:
        """As brightness and two colour differences."""
        raw = raw.clip(0, 1)
        if self.demosaics_after_gamma:
            linear = as_image(cv2.cvtColor(to_bytes(raw ** (1 / GAMMA)), self.demosaicing)) / 255
            linear **= GAMMA
        else:
            linear = (
                as_image(cv2.cvtColor((65535 * raw).astype(np.uint16), self.demosaicing)) / 65535
            )
        linear = as_image(cv2.transform(linear, self.colour_matrix)).clip(0, 1)
        colours = as_image(cv2.cvtColor(linear ** (1 / GAMMA), cv2.COLOR_BGR2YCrCb))
        luma = colours[..., 0].copy()
        if self.smoothing:
            luma += 0.8 * (cv2.bilateralFilter(luma, 5, self.smoothing, 1.5) - luma)
        colours[..., 0] = luma + self.sharpening * (luma - blur(luma, self.sharpening_width))
        return colours


def photograph(random: Generator, scene: Image) -> tuple[Image, Image]:
    """The scene through a random camera: the mean of many shots, and one."""
    mixing = as_image(random.uniform(0.3, 1, (3, 3)) * (1 - np.eye(3)) * random.uniform(0, 0.5))
    demosaicing = int(random.choice(DEMOSAICING))
    read_noise = log_uniform(random, 0.0006, 0.012 if random.random() < 0.8 else 0.05)
    shot_noise = log_uniform(random, 0.1, 3) * read_noise**1.2
    in_camera = random.random() < 0.8
    processing = Processing(
        demosaicing,
        as_image(np.diag(1 + mixing.sum(1)) - mixing),
        demosaicing == cv2.COLOR_BayerBG2RGB_VNG or random.random() < 0.3,
        smoothing=in_camera * (random.random() < 0.7) * random.uniform(0.3, 2.5) * shot_noise**0.5,
        sharpening=in_camera * random.uniform(0, 1.2),
        sharpening_width=random.uniform(0.8, 2.5),
    )
    exposed = blur(scene, log_uniform(random, 0.35, 1.3)) ** GAMMA * log_uniform(random, 0.3, 1.1)
    raw = mosaic(as_image(cv2.transform(exposed, np.linalg.inv(processing.colour_matrix))))
    gains = as_image((random.uniform(1.1, 2.4), 1, random.uniform(1.1, 2.4)))
    balance = mosaic(np.broadcast_to(gains, scene.shape))
    deviation = np.sqrt(shot_noise * raw.clip(0) * balance + (read_noise * balance) ** 2)
    clean = processing.develop(raw)
    draw = deviation * normal(random, *raw.shape)
    noise, opposite = (processing.develop(raw + each) - clean for each in (draw, -draw))
    # Clipping and the tone curve bias the noise. The mean of many shots has that bias too.
    bias = blur(noise + opposite, 3) / np.float32(2)
    clean, noise = clean + bias, noise - bias
    if in_camera:  # Its own denoising, which spares the picture's edges but for their colours.
        clean[..., 1:] = blur(clean, random.uniform(0.5, 1.3))[..., 1:]
        blotches = blur(noise, log_uniform(random, 0.8, 4.5))[..., 1:]
        noise = np.dstack([blur(noise[..., 0], random.uniform(0.3, 0.8)), blotches])
    clean, noisy = (
        as_image(cv2.cvtColor(each, cv2.COLOR_YCrCb2BGR)).clip(0, 1)
        for each in (clean, clean + noise)
    )
    if random.random() < (0.7 if in_camera else 0.2):
        noisy = jpeg(random, noisy)
    return clean, noisy

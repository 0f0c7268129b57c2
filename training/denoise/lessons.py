"""Each of the two networks learns alone."""

from functools import partial

import numpy as np
import torch
from numpy.random import Generator

from training.denoise import field_network, noise_network
from training.fit import Lesson, Schedule
from training.network import Network
from training.pictures import Photographs

NETWORKS = {
    "noise": (noise_network, Schedule(13_000, 1.5e-3)),
    "field": (field_network, Schedule(50_000, 1e-3)),
}


def lesson(name: str, photographs: Photographs, seed: int) -> Lesson[Generator]:
    torch.manual_seed(seed)
    module = NETWORKS[name][0]
    network = Network(module.layout())
    loss = partial(module.loss, photographs, network)
    return Lesson({name: network}, lambda step: np.random.default_rng((seed, step)), loss)

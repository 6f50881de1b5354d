"""Independent random streams from one seed."""

from enum import IntEnum

import numpy as np

from permlearn_core.checks import whole_number


class Purpose(IntEnum):
    """Separate streams keep a learner's draws independent of losses made from the same seed."""

    LOSSES = 0
    PREDICTION = 1
    ESTIMATE = 2
    MEANS = 10


def check_seed(seed: object) -> int:
    return whole_number(seed, "seed")


def stream(seed: int, purpose: Purpose, trial: int = 0) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(check_seed(seed), spawn_key=(int(purpose), trial)))

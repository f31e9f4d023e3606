"""Users' `rng` arguments as generators."""

import copy
from typing import Any

import numpy as np


def as_generator(rng: Any) -> np.random.Generator:
    """A generator that can spawn others, from None, an integer, a `SeedSequence`, a `Generator` or a `RandomState`.

    >>> seed = np.random.SeedSequence(1)
    >>> as_generator(seed).spawn(1)[0].random() == as_generator(seed).spawn(1)[0].random()
    True
    """
    # A sequence counts the children that it has spawned, so without a copy the same seed would not repeat its draws.
    generator = np.random.default_rng(copy.copy(rng) if isinstance(rng, np.random.SeedSequence) else rng)
    if isinstance(generator.bit_generator.seed_seq, np.random.SeedSequence):
        return generator
    # A `RandomState` has no sequence to spawn from, so its next draws seed a generator that has one.
    return np.random.default_rng(generator.integers(2**63, size=4))

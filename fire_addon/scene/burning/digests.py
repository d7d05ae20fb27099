"""Short names for values and arrays, to tell whether they have changed."""

import hashlib
import json
import zlib

import numpy as np


def _summed(array: np.ndarray) -> tuple[int, int]:
    return array.size, zlib.crc32(np.ascontiguousarray(array).data)


def digest_of(*values: object) -> str:
    """Of what JSON can hold, and arrays."""
    return hashlib.sha256(json.dumps(values, default=_summed).encode()).hexdigest()[:16]

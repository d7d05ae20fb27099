"""Fields as sums of whole waves, which tile exactly and look the same at any resolution."""

import numpy as np

from ..jit import kernel
from ..threads import across_threads

MOST_WAVES = 48  # across the map, on each axis
_COUNTS = np.arange(-MOST_WAVES, MOST_WAVES + 1)
# A spectrum is indexed like these: how many waves fit along y, then along x.
WAVES_Y, WAVES_X = np.meshgrid(_COUNTS.astype(float), _COUNTS.astype(float), indexing="ij")


@kernel
def _add_waves(
    part: int, parts: int, rows: np.ndarray, cosines: np.ndarray, sines: np.ndarray, out: np.ndarray
) -> None:
    width = out.shape[1]
    real, imaginary = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(part, out.shape[0], parts):
        real[:] = 0
        imaginary[:] = 0
        for wave in range(rows.shape[1]):
            a, b, cosine, sine = rows[y, wave].real, rows[y, wave].imag, cosines[wave], sines[wave]
            for x in range(width):
                real[x] += a * cosine[x] - b * sine[x]
                imaginary[x] += a * sine[x] + b * cosine[x]
        for x in range(width):
            out[y, x] = complex(real[x], imaginary[x])


def _phases(size: int) -> np.ndarray:
    """Every wave at the middle of every pixel, but for those too fine for the pixels."""
    turns = np.outer(_COUNTS, (np.arange(size) + 0.5) / size)
    return np.exp(2j * np.pi * turns) * (np.abs(_COUNTS) < size / 2)[:, None]


def synthesise(spectrum: np.ndarray, width: int, height: int) -> np.ndarray:
    # einsum, since a BLAS product would leave its own threads spinning against the kernel's.
    """The complex64 field of (height, width) whose spectrum, shaped like `WAVES_X`, is given."""
    rows = np.einsum("jy,jk->yk", _phases(height), spectrum).astype(np.complex64, order="C")
    across, field = _phases(width), np.empty((height, width), np.complex64)
    across_threads(_add_waves, rows, across.real.astype(np.float32), across.imag.astype(np.float32), field)
    return field


def analyse(field: np.ndarray) -> np.ndarray:
    """The spectrum, shaped like `WAVES_X`, of a small field of (height, width)."""
    height, width = field.shape
    return _phases(height).conj() @ field @ _phases(width).conj().T / field.size


def random_spectrum(random: np.random.RandomState, heights: np.ndarray) -> np.ndarray:
    """The spectrum of a real noise with these wave heights."""
    waves = heights * np.exp(2j * np.pi * random.random_sample(heights.shape))
    return waves + waves[::-1, ::-1].conj()


def with_rms(spectrum: np.ndarray, rms: float) -> np.ndarray:
    return spectrum * (rms / np.sqrt((np.abs(spectrum) ** 2).sum()))

"""Arrays and sample rates, as the native module wants them."""

from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import MAX_CHANNELS

# Of the floats that were given.
Audio = NDArray[Any]


def checked(audio: ArrayLike, channels: int | None = None) -> Audio:
    """Without `channels`, more rows than columns are taken for a transposed array."""
    array = np.asarray(audio)
    if array.dtype.kind != "f":
        raise TypeError(f"audio must be floats, with full scale at 1, and it is {array.dtype}")
    wanted = f"audio must be (samples,) or (channels, samples), and its shape is {array.shape}"
    if array.ndim not in (1, 2):
        raise ValueError(wanted)
    rows, columns = np.atleast_2d(array).shape
    if channels is None:
        is_transposed = rows > columns and 1 <= columns <= MAX_CHANNELS
    else:
        is_transposed = array.ndim == 2 and rows != channels and columns == channels
    if is_transposed:
        raise ValueError(f"{wanted}, which looks transposed; pass audio.T")
    if not 1 <= rows <= MAX_CHANNELS:
        raise ValueError(f"{wanted}; the limit is 1 to {MAX_CHANNELS} channels")
    if channels not in (None, rows):
        raise ValueError(f"{wanted}; this Shifter was made with channels={channels}")
    return array


def to_native(array: Audio) -> NDArray[np.float32]:
    return np.require(np.atleast_2d(array), np.float32, ["C", "A"])


def from_native(samples: bytearray, channels: int, like: Audio) -> Audio:
    array = np.frombuffer(samples, np.float32).astype(like.dtype, copy=False)
    return array if channels == like.ndim == 1 else array.reshape(channels, len(array) // channels)


def whole(name: str, value: SupportsFloat) -> int:
    """Other libraries give a sample rate as a float."""
    if not isinstance(value, SupportsFloat):
        raise TypeError(f"{name} must be a number, and it is {value!r:.40}")
    if not (float(value).is_integer() and 0 < float(value) < 2**32):
        raise ValueError(f"{name} must be a whole number above 0, and it is {value!r:.40}")
    return int(float(value))

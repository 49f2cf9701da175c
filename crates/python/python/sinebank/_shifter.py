"""Shifting a block at a time."""

import functools
from collections.abc import Callable
from typing import Any, SupportsFloat, Unpack

from numpy.typing import ArrayLike

from . import _arrays, _native, _text
from ._arrays import Audio
from ._controls import Controls
from ._keywords import Settings

HIGHEST_VELOCITY = 127


class Shifter:
    """A streaming pitch shifter, whose output comes `latency_samples` after its input.

    One thread can use it at a time. A copy or a pickle has its settings, and none of its sound.
    """

    def __init__(
        self, sample_rate: SupportsFloat, channels: int = 1, **settings: Unpack[Settings]
    ) -> None:
        self._rate = _arrays.whole("sample_rate", sample_rate)
        self._channels = _arrays.whole("channels", channels)
        self._values, _ = _text.spell_all(settings, Settings.__annotations__, "Shifter")
        with _text.errors_as_keywords():
            self._native = _native.Shifter(self._rate, self._channels, self._values)

    def process(self, block: ArrayLike) -> Audio:
        """Takes any number of samples, and returns as many."""
        array = _arrays.checked(block, self._channels)
        return _arrays.from_native(*self._native.process(_arrays.to_native(array)), array)

    def set(self, **controls: Unpack[Controls]) -> None:
        """Applies from the next sample. After an error, nothing has changed."""
        values, _ = _text.spell_all(controls, Controls.__annotations__, "set")
        self._native.set(values)
        self._values |= values

    def note_on(self, note: int | str, velocity: int = HIGHEST_VELOCITY) -> None:
        """Starts a MIDI note, such as 64 or "E4", for `midi_mode` or `follow`."""
        if velocity not in range(HIGHEST_VELOCITY + 1):
            raise ValueError(f"velocity must be 0 to {HIGHEST_VELOCITY}, and it is {velocity!r}")
        self._native.play(_text.spell("note", note), int(velocity))

    def note_off(self, note: int | str) -> None:
        self.note_on(note, 0)

    def reset(self) -> None:
        """Forgets the sound and the held notes, and keeps the controls."""
        self._native.reset()

    @property
    def latency_samples(self) -> int:
        return self._native.latency_samples()

    @property
    def tail_samples(self) -> int | None:
        """How long the output can go on after the input falls silent; None for ever."""
        return self._native.tail_samples()

    def __reduce__(self) -> tuple[Callable[..., "Shifter"], tuple[Any, ...]]:
        values: dict[str, Any] = self._values
        return functools.partial(type(self), **values), (self._rate, self._channels)

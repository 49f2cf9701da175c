"""Takes a shifter's constant delay out, so that its output can be laid over the ideal."""

from dataclasses import dataclass

import numpy as np

import metrics
import signals
from shifters import Shifter
from signals import RATE, Samples


@dataclass(frozen=True)
class Aligned:
    shifter: Shifter
    semitones: float
    delay_samples: int

    def __call__(self, audio: Samples) -> Samples:
        got = self.shifter(audio, self.semitones, False)
        assert got is not None
        return self._undelay(got, len(audio))

    def keeping_formants(self, audio: Samples) -> Samples | None:
        got = self.shifter(audio, self.semitones, True)
        return None if got is None else self._undelay(got, len(audio))

    def _undelay(self, got: Samples, length: int) -> Samples:
        padded = np.pad(got, ((RATE, RATE), (0, 0)))
        return padded[RATE + self.delay_samples :][:length].astype(float)


def aligned(shifter: Shifter, semitones: float) -> Aligned:
    """The shifter at one pitch, with its delay measured on drums."""
    got = shifter(signals.drums(0, 1), semitones, False)
    assert got is not None
    return Aligned(shifter, semitones, metrics.delay(got, signals.drums(0, 2 ** (semitones / 12))))

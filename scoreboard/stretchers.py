"""The time stretchers under test. Each maps (audio, output length over input length) to audio."""

from collections.abc import Callable

import numpy as np
import python_stretch
import soxr
from bungee_python import bungee as bungee_library

import shifters
from signals import RATE, Samples

Stretcher = Callable[[Samples, float], Samples]


def _run(template: str, audio: Samples) -> Samples:
    got = shifters.command(template)(audio, 0, False)
    assert got is not None
    return got


def sinebank(audio: Samples, ratio: float) -> Samples:
    return shifters.sinebank(audio, stretch=ratio)


def sinebank_as_shifter(audio: Samples, semitones: float, keep_formants: bool) -> Samples:
    """Stretching and then resampling is a shift. It moves the formants, unless they were moved
    the other way first."""
    ratio = 2 ** (semitones / 12)
    stretched = shifters.sinebank(audio, stretch=ratio, formant_shift=-semitones * keep_formants)
    return soxr.resample(stretched, RATE * ratio, RATE, "VHQ")


def rubber_band(flags: str) -> Stretcher:
    template = f"rubberband -q --centre-focus {flags} {{input}} {{output}}"
    return lambda audio, ratio: _run(f"{template} -t {ratio}", audio)


def signalsmith(audio: Samples, ratio: float) -> Samples:
    stretch = python_stretch.Signalsmith.Stretch()
    stretch.preset(audio.shape[1], RATE)
    stretch.setTimeFactor(1 / ratio)
    return np.transpose(stretch.process(np.ascontiguousarray(audio.T, np.float32)))


def bungee(audio: Samples, ratio: float) -> Samples:
    stretcher = bungee_library.Bungee(RATE, audio.shape[1], 1 / ratio, 1.0, 0)
    return stretcher.process(np.pad(audio, ((0, RATE // 4), (0, 0))).astype(np.float32))


def soundtouch(audio: Samples, ratio: float) -> Samples:
    return _run(f"soundstretch {{input}} {{output}} -tempo={100 / ratio - 100}", audio)


PEERS: dict[str, Stretcher] = {
    "R3": rubber_band("-3"),
    "R3 short": rubber_band("-3 --window-short"),
    "R2": rubber_band("-2"),
    "Signalsmith": signalsmith,
    "Bungee": bungee,
    "SoundTouch": soundtouch,
}

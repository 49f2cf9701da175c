"""Distances from a range of right answers, in loudness by band and time. Lower is better."""

from functools import cache

import numpy as np
import soxr
from numpy.typing import NDArray
from scipy import fft, ndimage, signal, sparse

from shifters import Shifter
from signals import RATE, Samples

# Attacks, timbre and tuning: the window, bands per ERB, and the top in Hz.
VIEWS = ((512, 1, 14000), (2048, 2, 14000), (8192, 12, 4000))
Views = list[NDArray[np.float32]]


@cache
def ear(size: int, per_erb: int, top_hz: int) -> sparse.csr_array:
    """Triangular bands on the ERB scale, through Terhardt's outer and middle ear."""
    hz = np.maximum(fft.rfftfreq(size, 1 / RATE), 1)
    place = per_erb * 21.4 * np.log10(1 + hz / 228.8)
    centres = np.arange(*np.interp([30, top_hz], hz, place))
    reach = np.maximum(1, np.interp(centres, place, np.gradient(place)))[:, None]
    bands = np.maximum(0, 1 - abs(place - centres[:, None]) / reach) / reach
    khz = hz / 1000
    gain_db = -0.6 * 3.64 * khz**-0.8 + 6.5 * np.exp(-0.6 * (khz - 3.3) ** 2) - 1e-3 * khz**3.6
    return sparse.csr_array((bands * 10 ** (gain_db / 10)).astype(np.float32))


def loudness(audio: Samples, ratio: float = 1, squeeze: float = 1) -> Views:
    """Power to the 0.3, of mid and side, by band and time. A ratio resamples but keeps the time."""
    length, views = len(audio), []
    audio = audio @ np.array([[1, 1], [1, -1]]) if audio.shape[1] == 2 else audio
    audio = soxr.resample(audio, RATE * ratio, RATE) if ratio != 1 else audio
    padded = np.pad(audio.T.astype(np.float32), ((0, 0), (RATE, RATE)))
    for size, per_erb, top_hz in VIEWS:
        span = 2 * round(size / squeeze / 2)
        window = signal.windows.hann(span, sym=False).astype(np.float32)
        starts = np.rint(np.arange(0, length, size // 4) / ratio).astype(int) + RATE - span // 2
        frames = np.lib.stride_tricks.sliding_window_view(padded, span, axis=1)[:, starts]
        power = abs(fft.rfft(frames * window / window.sum(), 2 * size)).reshape(-1, size + 1) ** 2
        views.append((ear(2 * size, per_erb, top_hz) @ power.T) ** 0.3)
    # Holding peaks for 21 ms, as forward masking does, hides the phase of fast beats.
    return [ndimage.maximum_filter1d(views[0], 9, axis=1, origin=4), *views[1:]]


def resampled(audio: Samples, semitones: int) -> list[Views]:
    """A steady partial needs the window's own length, and an attack its span of the input."""
    return [
        loudness(audio, 2 ** (semitones / 12), squeeze) for squeeze in (1, 2 ** (semitones / 12))
    ]


def errors(answers: list[Views], output: Samples) -> list[float]:
    """In each view, at equal loudness: what lies outside the answers' range, in dB."""
    found = []
    for views in zip(loudness(output), *answers, strict=True):
        got, *right = (view / np.sqrt((view**2).sum() + 1e-30) for view in views)
        outside = got - got.clip(np.min(right, axis=0), np.max(right, axis=0))
        found.append(float(10 * np.log10((outside**2).sum() + 1e-6)))
    return found


def harmonics(audio: Samples) -> tuple[Samples, float]:
    """From 0.2 to 5 kHz: the harmonics' tops as loudness, and their mean dB over the valleys."""
    power = signal.spectrogram(audio[:, 0], RATE, "hann", 2048, 1536)[2][8:215] + 1e-18
    tops, valleys = ndimage.maximum_filter(power, (31, 1)), ndimage.median_filter(power, (31, 1))
    loud = tops.sum(axis=0) > 0.003 * tops.sum(axis=0).max()
    return tops**0.3 / np.linalg.norm(tops**0.3), 10 * np.log10(tops / valleys)[:, loud].mean()


def formant_noise(audio: Samples, semitones: int, output: Samples) -> list[float]:
    """How far the harmonics' height over the noise is from that of the resampled input, in dB."""
    ideal = soxr.resample(audio, RATE * 2 ** (semitones / 12), RATE)
    return [abs(float(harmonics(ideal)[1] - harmonics(output)[1]))]


def formant_envelope(audio: Samples, output: Samples) -> list[float]:
    error = harmonics(output)[0] - harmonics(audio)[0]
    return [float(10 * np.log10((error**2).sum() + 1e-6))]


@cache
def delay(shifter: Shifter, semitones: int, keep_formants: bool) -> int:
    """A peer's constant delay in samples, measured on bursts of noise."""
    rng, hits = np.random.default_rng(0), np.zeros(3 * RATE)
    hits[np.cumsum(rng.integers(9000, 15000, 9))] = 0.2
    probe = signal.fftconvolve(hits, np.hanning(960), "same") * rng.normal(size=len(hits))
    got = shifter(probe[:, None], semitones, keep_formants)
    assert got is not None
    heard = np.convolve(got[:, 0].astype(float) ** 2, np.hanning(481), "same")
    return int(signal.correlate(heard, probe**2)[len(hits) - 6001 :][:12000].argmax()) - 6000

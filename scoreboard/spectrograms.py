"""Draws what each shifter makes of the signals that tell them apart, beside the ideal."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import signal

import signals
from alignment import Aligned
from signals import RATE, Samples

SEMITONES = -5
RANGE_DB = 70
# A signal, its window in samples, and the top of its picture in Hz.
ROWS = {
    "chord": (signals.chord, 8192, 800),
    "vibrato": (signals.vibrato, 1024, 4000),
    "mix": (signals.mix, 4096, 1500),
    "drums": (signals.drums, 256, 7000),
}


def _decibels(audio: Samples, window_samples: int, top_hz: float) -> Samples:
    transform = signal.ShortTimeFFT(
        signal.windows.blackman(window_samples), 96, RATE, mfft=2 * window_samples
    )
    spectra = transform.stft(audio[:, 0], p0=200, p1=600)[transform.f < top_hz]
    return 20 * np.log10(np.abs(spectra) + 1e-9)


def draw(shifts: dict[str, Aligned], seed: int, path: Path) -> None:
    names = ["Ideal", *shifts]
    figure = Figure(figsize=(2.1 * len(names), 1.9 * len(ROWS)), layout="constrained")
    grid = figure.subplots(len(ROWS), len(names), sharex=True, sharey="row")
    for row, (label, (make, window_samples, top_hz)) in zip(grid, ROWS.items(), strict=True):
        sounds = [make(seed, 2 ** (SEMITONES / 12)), *(s(make(seed, 1)) for s in shifts.values())]
        pictures = [_decibels(sound, window_samples, top_hz) for sound in sounds]
        for axes, picture in zip(row, pictures, strict=True):
            below_peak = picture - pictures[0].max()
            axes.imshow(
                below_peak,
                "magma",
                vmin=-RANGE_DB,
                vmax=0,
                origin="lower",
                aspect="auto",
                extent=(0.4, 1.2, 0, top_hz),
            )
        row[0].set_ylabel(f"{label}, Hz")
    for top, bottom, name in zip(grid[0], grid[-1], names, strict=True):
        top.set_title(name)
        bottom.set_xlabel("seconds")
    figure.savefig(path, dpi=100)

"""Prints what short clips cost in CPU time in Python, with Sinebank and with its peers."""

import argparse
import resource
from collections.abc import Callable
from pathlib import Path

import librosa
import numpy as np
import pedalboard
import pyrubberband
import sinebank
import soundfile
import soxr

from scoreboard import SAMPLES
from signals import RATE, Samples
from speed import SEMITONES, cpu_seconds

# Each sets itself up for each clip, and is otherwise at its defaults.
SHIFTERS: dict[str, Callable[[Samples], object]] = {
    "Sinebank": lambda clip: sinebank.render(clip, RATE, pitch=SEMITONES),
    "librosa": lambda clip: librosa.effects.pitch_shift(clip, sr=RATE, n_steps=SEMITONES),
    "pedalboard": lambda clip: pedalboard.PitchShift(SEMITONES)(clip, RATE),
    "pyrubberband": lambda clip: pyrubberband.pitch_shift(clip.T, RATE, SEMITONES),
}
# 64 samples cost little but the set-up.
CLIP_SAMPLES = {"64 samples": 64, "1 s": RATE, "10 s": 10 * RATE}


def cost_ms(shifter: Callable[[Samples], object], clip: Samples) -> float:
    def spent() -> float:
        return cpu_seconds(resource.RUSAGE_SELF) + cpu_seconds(resource.RUSAGE_CHILDREN)

    before = spent()
    shifter(clip)
    return 1000 * (spent() - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recording", type=Path, default=SAMPLES / "loop_garzul.flac")
    parser.add_argument("--rounds", type=int, default=11, help="the median round counts")
    args = parser.parse_args()

    audio, rate = soundfile.read(args.recording, dtype="float32", always_2d=True)
    audio = 0.25 * soxr.resample(audio, rate, RATE)
    print(f"| clip | {' | '.join(f'{name}, ms' for name in SHIFTERS)} |")
    print("|---|" + "---:|" * len(SHIFTERS))
    for channels, layout in enumerate(["mono", "stereo"], 1):
        for length, samples in CLIP_SAMPLES.items():
            clip = np.resize(audio[:, np.arange(channels) % audio.shape[1]], (samples, channels))
            clip = np.ascontiguousarray(clip.T)
            rounds = [[cost_ms(it, clip) for it in SHIFTERS.values()] for _ in range(args.rounds)]
            cells = " | ".join(f"{ms:.1f}" for ms in np.median(rounds, axis=0))
            print(f"| {length}, {layout} | {cells} |")


if __name__ == "__main__":
    main()

"""Prints what short clips cost in CPU time in Python, with Sinebank and with its peers."""

import argparse
import resource
import warnings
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
CLIP_SAMPLES = {"64 samples": 64, "1 s": RATE}


def cost_ms(shifter: Callable[[Samples], object], clip: Samples) -> float:
    def spent() -> float:
        return cpu_seconds(resource.RUSAGE_SELF) + cpu_seconds(resource.RUSAGE_CHILDREN)

    before = spent()
    shifter(clip)
    return 1000 * (spent() - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recording", type=Path, default=SAMPLES / "loop_garzul.flac")
    parser.add_argument("--rounds", type=int, default=7, help="the median round counts")
    args = parser.parse_args()

    audio, rate = soundfile.read(args.recording, dtype="float32", always_2d=True)
    audio = 0.25 * soxr.resample(np.resize(audio, (2 * rate, audio.shape[1])), rate, RATE).T
    clips = {
        f"{length}, {layout}": audio[channels, :samples].copy()
        for layout, channels in {"mono": [0], "stereo": [0, -1]}.items()
        for length, samples in CLIP_SAMPLES.items()
    }
    warnings.filterwarnings("ignore", "n_fft=.* is too large")
    rounds = [
        [[cost_ms(shifter, clip) for shifter in SHIFTERS.values()] for clip in clips.values()]
        for _ in range(args.rounds)
    ]
    print(f"| clip | {' | '.join(f'{name}, ms' for name in SHIFTERS)} |")
    print("|---|" + "---:|" * len(SHIFTERS))
    for name, row in zip(clips, np.median(rounds, axis=0), strict=True):
        print(f"| {name} | {' | '.join(f'{ms:.1f}' for ms in row)} |")


if __name__ == "__main__":
    main()

"""Prints what Sinebank and its peers cost in CPU time on the same stereo recording."""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr

import shifters
from scoreboard import SAMPLES
from signals import RATE

SEMITONES = 7
BASELINE = "R3"
EIGHT_VOICES = " ".join(
    f"--voice{voice}-on on --voice{voice}-pitch {semitones}"
    for voice, semitones in enumerate((0, -12, -5, 4, 7, 12, -8, 16), 1)
)
SINEBANK_FLAGS = {
    "Studio": "--mode studio",
    "Live": "--mode live",
    "Classic": "--mode classic",
    "Studio, formants kept": "--formants 100",
    "Studio, eight voices": EIGHT_VOICES,
}
RUBBER_BAND_FLAGS = {BASELINE: "-3", "R3 short": "-3 --window-short", "R2": "-2"}
LIBRARIES = ("Bungee", "Signalsmith")


def cpu_seconds(whose: int) -> float:
    usage = resource.getrusage(whose)
    return usage.ru_utime + usage.ru_stime


def commands(source: str, result: str) -> dict[str, list[str]]:
    render = [shifters.sinebank_path(), "render", source, result, "--device", "cpu"]
    ours = {
        name: [*render, "--pitch", str(SEMITONES), *flags.split()]
        for name, flags in SINEBANK_FLAGS.items()
    }
    rubber_band = ["rubberband", "-q", "--centre-focus", "-p", str(SEMITONES)]
    return ours | {
        name: [*rubber_band, *flags.split(), source, result]
        for name, flags in RUBBER_BAND_FLAGS.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recording", type=Path, default=SAMPLES / "loop_garzul.flac")
    parser.add_argument("--seconds", type=int, default=30, help="the recording is looped to this")
    parser.add_argument("--rounds", type=int, default=7, help="the median round counts")
    args = parser.parse_args()

    audio, rate = soundfile.read(args.recording, always_2d=True)
    audio = 0.25 * soxr.resample(audio, rate, RATE)
    audio = np.resize(audio, (args.seconds * RATE, audio.shape[1]))
    costs: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        source, result = (str(Path(folder, name)) for name in ("in.wav", "out.wav"))
        soundfile.write(source, audio, RATE, "PCM_24")
        for _ in range(args.rounds):
            for name, words in commands(source, result).items():
                before = cpu_seconds(resource.RUSAGE_CHILDREN)
                subprocess.run(words, check=True, capture_output=True)
                costs.setdefault(name, []).append(cpu_seconds(resource.RUSAGE_CHILDREN) - before)
            for name in LIBRARIES:
                before = cpu_seconds(resource.RUSAGE_SELF)
                shifters.PEERS[name](audio, SEMITONES, False)
                costs.setdefault(name, []).append(cpu_seconds(resource.RUSAGE_SELF) - before)

    print(f"| shifter | CPU time, against {BASELINE} | share of one core |\n|---|---:|---:|")
    for name, rounds in costs.items():
        # Within a round, since a machine's pace drifts between them.
        ratio = np.median(np.divide(rounds, costs[BASELINE]))
        print(f"| {name} | {ratio:.2f} | {np.median(rounds) / args.seconds:.1%} |")


if __name__ == "__main__":
    main()

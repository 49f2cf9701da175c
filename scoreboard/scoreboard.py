"""Scores pitch shifters side by side on the same signals. Lower is better in every row."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

import metrics
import shifters
import signals
import spectrograms
from alignment import Aligned, aligned
from signals import RATE, Samples

Scores = Iterator[tuple[str, float]]

MODES = ("studio", "live", "classic")
SHIFTS = (-12, -5, -2, 3, 7, 12)
SPECTRAL_ROWS = {
    "tone": 8192,
    "bass": 8192,
    "chord": 8192,
    "vibrato": 1024,
    "plucks": 1024,
    "mix": 8192,
}
SAMPLES = Path("/usr/share/sonic-pi/samples")
RECORDINGS = [
    *(
        SAMPLES / f"{n}.flac"
        for n in "ambi_choir guit_em9 bass_woodsy_c loop_amen loop_garzul".split()
    ),
    Path("/usr/share/codec2/raw/speech_orig_16k.wav"),
]


def load(path: Path) -> Samples:
    audio, rate = soundfile.read(path, always_2d=True)
    audio = soxr.resample(audio[: 3 * rate], rate, RATE)
    return np.pad(0.3 * audio / np.abs(audio).max(), ((RATE // 5, RATE // 5), (0, 0)))


def synthetic_scores(shift: Aligned, ratio: float, seed: int) -> Scores:
    for name, size in SPECTRAL_ROWS.items():
        make = getattr(signals, name)
        yield name, metrics.spectral_error(shift(make(seed, 1)), make(seed, ratio), size)
    drums = shift(signals.drums(seed, 1))
    yield "smear", metrics.smear(drums, signals.drums(seed, ratio), signals.hit_times(seed))
    yield "pre-echo", metrics.pre_echo(drums, signals.hit_times(seed))
    yield (
        "stereo",
        metrics.stereo_error(shift(signals.stereo(seed, 1)), signals.stereo(seed, ratio)),
    )
    noise = signals.noise(seed, 1)
    yield "noise level", metrics.level_error(shift(noise), noise)
    if (vowel := shift.keeping_formants(signals.vowel(seed, 1))) is not None:
        yield "formants", metrics.spectral_error(vowel, signals.vowel(seed, ratio), 4096)


def recording_scores(
    shift: Aligned, shift_back: Aligned, ratio: float, recording: Samples
) -> Scores:
    got = shift(recording)
    yield "real one-way", metrics.one_way_error(got, recording, ratio)
    yield "real round trip", metrics.perceptual_distance(shift_back(got), recording)


def score(
    shifter: shifters.Shifter, first_seed: int, recordings: list[Samples]
) -> dict[str, float]:
    """Mean of each row over the shifts; every shift gets signals of its own."""
    rows: dict[str, list[float]] = {}
    for index, semitones in enumerate(SHIFTS):
        ratio, shift = 2 ** (semitones / 12), aligned(shifter, semitones)
        results = list(synthetic_scores(shift, ratio, first_seed + 10 * index))
        if recordings:
            shift_back = aligned(shifter, -semitones)
            for recording in recordings:
                results += recording_scores(shift, shift_back, ratio, recording)
        for name, value in results:
            rows.setdefault(name, []).append(value)
    return {name: round(float(np.mean(values)), 2) for name, values in rows.items()}


def print_table(scores: dict[str, dict[str, float]]) -> None:
    print("| row | " + " | ".join(scores) + " |\n|---|" + "---:|" * len(scores))
    for row in dict.fromkeys(name for rows in scores.values() for name in rows):
        cells = (f"{rows[row]:.2f}" if row in rows else "n/a" for rows in scores.values())
        print(f"| {row} | " + " | ".join(cells) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--modes",
        nargs="*",
        default=["studio", "live"],
        choices=MODES,
        help="Sinebank's modes to score",
    )
    parser.add_argument(
        "--peers",
        nargs="*",
        default=shifters.PEERS,
        choices=shifters.PEERS,
        help="the peers to score; bare, none",
    )
    parser.add_argument("--rate", type=int, default=RATE, help="the rate that Sinebank runs at")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--recordings", nargs="*", type=Path, default=RECORDINGS)
    parser.add_argument("--json", type=Path, help="also write the scores here")
    parser.add_argument(
        "--spectrograms", type=Path, help="draw them in this file, and score nothing"
    )
    args = parser.parse_args()

    entries = {mode.title(): shifters.sinebank_in(mode, rate=args.rate) for mode in args.modes}
    entries |= {name: shifters.PEERS[name] for name in args.peers}
    if args.spectrograms:
        shifts = {name: aligned(entry, spectrograms.SEMITONES) for name, entry in entries.items()}
        spectrograms.draw(shifts, args.seed, args.spectrograms)
        return
    recordings = [load(path) for path in args.recordings]
    scores = {name: score(shifter, args.seed, recordings) for name, shifter in entries.items()}
    print_table(scores)
    if args.json:
        args.json.write_text(json.dumps(scores, indent=1) + "\n")


if __name__ == "__main__":
    main()

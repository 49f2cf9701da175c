"""Scores Sinebank's time stretch beside its peers'. Lower is better in every row."""

import argparse
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import signal

import metrics
import scoreboard
import shifters
import signals
import stretchers
import vocal_board
import vocal_metrics
from signals import RATE, Samples
from speed import cpu_seconds
from stretchers import Stretcher

RATIOS = (0.8, 1.25, 2)
VOICE_RATIOS = (0.5, *RATIOS, 4)
LONG_RATIO = 8
CPU_FLAGS = (
    "--pitch 7",
    *(f"--stretch {ratio}" for ratio in (0.125, 0.5, *RATIOS, LONG_RATIO)),
    "--stretch 1.25 --pitch 7",
)
TABLES = ("shift", "stretch", "voice", "cpu")


def aligned(stretcher: Stretcher, ratio: float) -> Callable[[Samples], Samples]:
    """The stretcher at one ratio, less its constant delay, which is measured on drums."""
    drums = signals.drums(0, 1)
    delay = metrics.delay(stretcher(drums, ratio), soxr.resample(drums, RATE, RATE * ratio))

    def stretch(audio: Samples) -> Samples:
        length = round(len(audio) * ratio)
        padded = np.pad(stretcher(audio, ratio), ((RATE, RATE + length), (0, 0)))
        return padded[RATE + delay :][:length].astype(float)

    return stretch


def one_way_error(got: Samples, source: Samples, ratio: float) -> float:
    """The output's spectrogram against the source's, read at the output's pace."""
    centres = np.arange(0, len(source) - 1, 512)
    return metrics._error_db(
        metrics._magnitudes(got.mean(1), 2048, (centres * ratio).astype(int)) ** 0.6,
        metrics._magnitudes(source.mean(1), 2048, centres) ** 0.6,
    )


def ringing_db(noise: Samples) -> float:
    """How much more unevenly than in true noise the power of each third of a second is spread
    over frequency. Chance peaks that last are what makes stretched noise metallic."""

    def unevenness(audio: Samples) -> float:
        hz, _, power = signal.spectrogram(audio[RATE:-RATE, 0], RATE, "hann", 4096, 3072)
        power = power[(hz > 400) & (hz < 8000)]
        power = power[:, : power.shape[1] // 16 * 16].reshape(len(power), -1, 16).mean(2)
        return float(power.var() / power.mean() ** 2)

    true_noise = np.random.default_rng(0).normal(size=noise.shape)
    return float(abs(10 * np.log10(unevenness(noise) / unevenness(true_noise))))


def attack_ms(got: Samples, times: Samples) -> float:
    """How long the first half of each hit's energy takes to arrive, from its first hundredth."""

    def attack(time: float) -> float:
        energy = np.cumsum(got[int((time - 0.3) * RATE) : int((time + 0.3) * RATE), 0] ** 2)
        first, half = np.searchsorted(energy, [0.01 * energy[-1], 0.5 * energy[-1]])
        return float(half - first) * 1000 / RATE

    return float(np.mean([attack(time) for time in times]))


def stretch_scores(stretcher: Stretcher, seed: int, recordings: list[Samples]) -> dict[str, float]:
    rows = {}
    for ratio in RATIOS:
        there, back = aligned(stretcher, ratio), aligned(stretcher, 1 / ratio)
        pairs = [(there(source), source) for source in recordings]
        one_way = [one_way_error(got, source, ratio) for got, source in pairs]
        round_trip = [metrics.perceptual_distance(back(got), source) for got, source in pairs]
        rows[f"real one-way, {ratio}"] = float(np.mean(one_way))
        rows[f"real round trip, {ratio}"] = float(np.mean(round_trip))
    rows[f"noise ringing, {LONG_RATIO}"] = ringing_db(stretcher(signals.noise(seed, 1), LONG_RATIO))
    drums = stretcher(signals.drums(seed, 1), LONG_RATIO)
    rows[f"attack, {LONG_RATIO}"] = attack_ms(drums, LONG_RATIO * signals.hit_times(seed))
    return rows


def voice_rows(got: Samples, source: Samples, ratio: float) -> dict[str, float]:
    """Each clearly voiced frame of the source, against the output's frame for that moment."""
    old, new = vocal_metrics.pitch(source, 60, 0.7), vocal_metrics.pitch(got, 60)
    level = vocal_metrics.spectra(source).sum(axis=1)
    frames = np.flatnonzero((old > 0) & (level > level.max() / 1000))
    octaves = np.log2(np.interp(frames * ratio, np.arange(len(new)), new) / old[frames])
    purity, pulse = [], []
    for audio, pace in ((source, 1.0), (got, ratio)):
        moments = [(round(frame * pace), old[frame]) for frame in frames.tolist()]
        low = signal.resample_poly(audio, 1, 4)
        purity.append(np.mean([vocal_metrics.harmonicity(audio, *it) for it in moments]))
        pulse.append(np.mean([vocal_metrics.pulse_depth(low, *it) for it in moments]))
    return {
        "pitch error, cents": float(np.fmin(1200 * abs(octaves - octaves.round()), 50).mean()),
        "HNR lost, dB": float(purity[0] - purity[1]),
        "pulse lost, %": float(100 - 100 * pulse[1] / pulse[0]),
    }


def voice_scores(stretcher: Stretcher, voices: list[Samples]) -> dict[str, float]:
    rows: dict[str, float] = {}
    for ratio in VOICE_RATIOS:
        stretch = aligned(stretcher, ratio)
        cases = [voice_rows(stretch(voice[:, None])[:, 0], voice, ratio) for voice in voices]
        rows |= {f"{row}, {ratio}": float(np.mean([it[row] for it in cases])) for row in cases[0]}
    return dict(sorted(rows.items()))


def print_cpu(recording: Samples, rounds: int, output_seconds: int = 20) -> None:
    """Each input is as long as it takes to make the same length of output."""
    costs: dict[str, list[float]] = {flags: [] for flags in CPU_FLAGS}
    with tempfile.TemporaryDirectory() as folder:
        source, result = (str(Path(folder, name)) for name in ("in.wav", "out.wav"))
        render = [shifters.sinebank_path(), "render", source, result, "--device=cpu", "--jobs=1"]
        for flags in CPU_FLAGS * rounds:
            flag, value = flags.split()[:2]
            samples = int(output_seconds * RATE / (float(value) if flag == "--stretch" else 1))
            audio = np.resize(recording, (samples, recording.shape[1]))
            soundfile.write(source, audio, RATE, "PCM_24")
            before = cpu_seconds(resource.RUSAGE_CHILDREN)
            subprocess.run([*render, *flags.split()], check=True, capture_output=True)
            costs[flags].append(cpu_seconds(resource.RUSAGE_CHILDREN) - before)
    print(f"| flags | CPU time for a second of output, against `{CPU_FLAGS[0]}` |\n|---|---:|")
    for flags, seconds in costs.items():
        print(f"| `{flags}` | {np.median(np.divide(seconds, costs[CPU_FLAGS[0]])):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", default=TABLES, choices=TABLES)
    parser.add_argument(
        "--peers",
        nargs="*",
        default=stretchers.PEERS,
        choices=stretchers.PEERS,
        help="the peers to score; bare, none",
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--recordings", nargs="*", type=Path, default=scoreboard.RECORDINGS)
    parser.add_argument("--voices", nargs="+", type=Path, default=vocal_board.RECORDINGS)
    parser.add_argument("--rounds", type=int, default=5, help="of CPU time; the median counts")
    args = parser.parse_args()

    recordings = [scoreboard.load(path) for path in args.recordings]
    if "shift" in args.tables:
        shifts: dict[str, shifters.Shifter] = {"Sinebank": stretchers.sinebank_as_shifter}
        shifts |= {name: shifters.PEERS[name] for name in args.peers}
        scoreboard.print_table(
            {name: scoreboard.score(it, args.seed, recordings) for name, it in shifts.items()}
        )
    entries: dict[str, stretchers.Stretcher] = {"Sinebank": stretchers.sinebank}
    entries |= {name: stretchers.PEERS[name] for name in args.peers}
    if "stretch" in args.tables:
        scoreboard.print_table(
            {name: stretch_scores(it, args.seed, recordings) for name, it in entries.items()}
        )
    if "voice" in args.tables:
        voices = [np.pad(vocal_board.load(path), RATE // 10) for path in args.voices]
        scoreboard.print_table({name: voice_scores(it, voices) for name, it in entries.items()})
    if "cpu" in args.tables:
        audio, rate = soundfile.read(scoreboard.SAMPLES / "loop_garzul.flac")
        print_cpu(0.25 * soxr.resample(audio, rate, RATE), args.rounds)


if __name__ == "__main__":
    main()

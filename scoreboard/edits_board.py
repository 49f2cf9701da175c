"""Scores edits of single notes, made with `render --notes`.

voice  Each longer note of a recording is moved alone, by 1 and 2 semitones each way.
triad  Each note of a held triad on a sampled instrument is moved alone, by a semitone each way.
minor  The music board's major pieces, with their third, sixth and seventh lowered by edits.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import sinebank
from scipy import signal

import shifters
from music_metrics import errors, loudness
from music_pieces import PIECES, Note, compose, play
from scoreboard import print_table
from signals import RATE, Samples
from vocal_board import RECORDINGS, load
from vocal_metrics import HOP, pitch

Edit = tuple[float, float, float, float]  # start, end, note, to
Scores = Iterator[tuple[str, float]]
LEAST_NOTE_SECONDS = 0.15
OUTSIDE_SECONDS = 0.1
TAKES = 8
# Partials of two notes that lie nearer than this belong to neither alone.
SHARED_HZ = 15


def render(audio: Samples, edits: list[Edit], mode: str) -> Samples:
    rows = [dict(zip(("start", "end", "note", "to"), edit, strict=True)) for edit in edits]
    return shifters.sinebank(audio, mode=mode, notes=rows)


def contour(audio: Samples) -> Samples:
    return 69 + 12 * np.log2(pitch(audio, 60, strength=0.8) / 440)


def level_db(audio: Samples) -> Samples:
    window = np.hanning(4 * HOP) / (2 * HOP)
    return 10 * np.log10(signal.fftconvolve(audio**2, window, "same")[::HOP].clip(1e-7))


def voice_scores(path: Path, mode: str) -> Scores:
    audio = load(path)
    sung, level = contour(audio), level_db(audio)
    times = np.arange(len(sung)) * HOP / RATE
    for found, step in product(sinebank.notes(audio, RATE)["notes"], (-2, -1, 1, 2)):
        start, end, note = found["start"], found["end"], found["note"]
        inside = (start < times) & (times < end) & np.isfinite(sung)
        if inside.sum() * HOP / RATE < LEAST_NOTE_SECONDS:
            continue
        output = render(audio[:, None], [(start, end, note, note + step)], mode)[:, 0]
        got = contour(output)
        outside = (times < start - OUTSIDE_SECONDS) | (times > end + OUTSIDE_SECONDS)
        middle = np.nanpercentile(got[inside], np.arange(25, 76)).mean()
        yield "voice: centre, cents", 100 * abs(middle - note - step)
        yield "voice: shape, cents", 100 * np.nanmean(abs(got - sung - step)[inside])
        yield "voice: outside, worst cents", 100 * np.nanmax(abs(got - sung)[outside], initial=0)
        is_loud = level > level.max() - 40
        yield "voice: outside, worst dB", abs(level_db(output) - level)[outside & is_loud].max()


def partial_of(audio: Samples, hz: float) -> tuple[float, float]:
    """The power within a quarter of a semitone, and the frequency of its top, while it is held."""
    held = audio[round(0.5 * RATE) : round(1.5 * RATE), 0]
    power = abs(np.fft.rfft(held * np.hanning(RATE), 8 * RATE)) ** 2
    reach = min(0.015 * hz, SHARED_HZ / 2)
    bins = np.arange(round(8 * (hz - reach)), round(8 * (hz + reach)))
    return float(power[bins].sum()), float(np.average(bins, weights=power[bins] ** 2) / 8)


def triad_scores(seed: int, mode: str) -> Scores:
    rng = np.random.default_rng(seed)
    for part, third in product(("piano", "guitar", "sax"), (3, 4)):
        keys = int(rng.integers(52, 66)) + np.array([0, third, 7])
        [audio] = play([Note(part, key, 0.1, 1.8, 100) for key in keys], [0] * 3)
        series = 440 * 2 ** ((keys[:, None] - 69) / 12) * np.arange(1, 9)
        for moved, step in product(range(3), (-1, 1)):
            output = render(audio, [(0.1, 1.9, keys[moved], keys[moved] + step)], mode)
            every = np.append(series, series[moved] * 2 ** (step / 12))
            for index, partials in enumerate(series[:, :5]):
                own = [hz for hz in partials if (abs(every - hz) < SHARED_HZ).sum() == 1]
                old, new = (np.array([partial_of(it, hz) for hz in own]) for it in (audio, output))
                change_db = 10 * np.log10(new[:, 0].sum() / old[:, 0].sum())
                if index == moved:
                    yield "triad: old partials, dB", change_db
                else:
                    cents = 1200 * np.log2(new[:, 1] / old[:, 1])
                    yield "triad: other notes, dB", abs(change_db)
                    yield "triad: other notes, cents", np.average(abs(cents), weights=old[:, 0])


def minor_scores(seed: int, mode: str) -> Scores:
    for piece, name in product((seed, seed + 1000), ("piano", "guitar", "strings", "band")):
        tonic, notes = compose(piece, PIECES[name])
        lowered = [-(n.part != "drums" and (n.key - tonic) % 12 in (4, 9, 11)) for n in notes]
        moved = [note for note, step in zip(notes, lowered, strict=True) if step]
        edits: list[Edit] = [(n.start, n.start + n.seconds, n.key, n.key - 1) for n in moved]
        answers = [*map(loudness, play(notes, lowered, TAKES))]
        output = render(play(notes, [0] * len(notes))[0], edits, mode)
        for row in (f"minor {name}", "all minor"):
            yield row, float(np.mean(errors(answers, output)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recordings", nargs="*", type=Path, default=RECORDINGS)
    kinds = ["voice", "triad", "minor"]
    parser.add_argument("--rows", nargs="+", default=kinds, choices=kinds)
    parser.add_argument("--modes", nargs="+", default=["studio", "live"])
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    table: dict[str, dict[str, float]] = {}
    for mode in args.modes:
        boards = {
            "voice": (it for path in args.recordings for it in voice_scores(path, mode)),
            "triad": triad_scores(args.seed, mode),
            "minor": minor_scores(args.seed, mode),
        }
        cells: dict[str, list[float]] = {}
        for row, score in (it for kind in args.rows for it in boards[kind]):
            cells.setdefault(row, []).append(score)
        table[mode.title()] = {row: float(np.mean(it)) for row, it in cells.items()}
        table[f"{mode.title()}, worst"] = {row: max(it) for row, it in cells.items()}
    print_table(table)


if __name__ == "__main__":
    main()

"""Scores pitch shifters on real instruments and music, one way, against a known answer.

Lower is better in every row.

played    A seeded piece on sampled instruments, against the same samples retuned.
recorded  Recordings, each against itself resampled and read at its own pace.
formant   The solo recordings with formants kept: noise between harmonics, and the envelope's error.
minor     A major piece snapped to minor, against its third, sixth and seventh retuned.
in key    The same piece snapped to its own scale, which should change nothing.

Where partials of two notes meet, their phases are chance, so one retuned take is not the only right
answer. Played rows count only what lies outside the range of several takes (and, for a shift, of
the resampled input); `retake` is one more take. Resampled partials beat at their old pace, so no
true shift reaches zero error in the recorded rows. None of this is a listening test.
"""

import argparse
import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from pathlib import Path

import numpy as np
import soundfile
import soxr

import shifters
from alignment import Aligned
from music_metrics import delay, errors, formant_envelope, formant_noise, loudness, resampled
from music_pieces import PIECES, compose, play
from scoreboard import MODES, SAMPLES, print_table
from signals import RATE, Samples

TAKES = 8
SHIFTS = (-5, -2, 3, 7)
FORMANT_SHIFTS = (-7, 5)
KEYS = "C C# D D# E F F# G G# A A# B".split()
PEERS = ("R3", "R3 short", "Signalsmith", "Bungee")
FORMANT_PEERS = ("R3", "R3 short")
INSTRUMENTS = Path("/usr/share/lmms/samples/instruments")
# The word before the hyphen names the row.
RECORDINGS = {
    "bass-woodsy": SAMPLES / "bass_woodsy_c.flac",
    "distorted-guitar": INSTRUMENTS / "steel_guitar_heavy_distorted01.ogg",
    "drums-kit": SAMPLES / "loop_compus.flac",
    "drums-tabla": SAMPLES / "loop_tabla.flac",
    "guitar-chord": SAMPLES / "guit_em9.flac",
    "guitar-harmonics": SAMPLES / "guit_harmonics.flac",
    "mix-garzul": SAMPLES / "loop_garzul.flac",
    "piano-ambient": SAMPLES / "ambi_piano.flac",
    "solo-cello": INSTRUMENTS / "cello01.ogg",
    "solo-flute": INSTRUMENTS / "flute01.ogg",
    "solo-trumpet": INSTRUMENTS / "trumpet01.ogg",
    "strings-double-stop": INSTRUMENTS / "violin_double_stop01.ogg",
}
EXCERPT_SECONDS = 3.5

RowFilter = Callable[[str], bool]
Scores = dict[str, list[float]]
Columns = dict[str, dict[str, str]]  # Sinebank's settings, by heading


@dataclass(frozen=True)
class Case:
    row: str
    name: str
    audio: Samples
    semitones: int
    score: Callable[[Samples], list[float]]
    retake: Samples | None = None
    keep_formants: bool = False
    scale: dict[str, str] | None = None  # no peer can snap to a scale


def load(path: Path) -> Samples:
    audio, rate = soundfile.read(path, always_2d=True)
    return soxr.resample(audio, rate, RATE, "VHQ")


def excerpt(path: Path) -> Samples:
    """The start of a file, faded out, with room for a shifter's peaks."""
    audio = load(path)[: int(EXCERPT_SECONDS * RATE)]
    fade = np.minimum(1, np.arange(len(audio), 0, -1) / (0.01 * RATE))
    return 0.5 * audio / abs(audio).max() * fade[:, None]


def recordings(folder: Path | None) -> dict[str, Samples]:
    if folder is None:
        return {name: excerpt(path) for name, path in RECORDINGS.items()}
    if not (paths := sorted(folder.glob("*.flac"))):
        raise SystemExit(f"{folder} has no FLAC files")
    return {path.stem: load(path) for path in paths}


def played_cases(seed: int, is_wanted: RowFilter) -> Iterator[Case]:
    for name, parts in PIECES.items():
        if not is_wanted(row := f"played {name}"):
            continue
        notes = compose(seed, parts)[1]
        [audio] = play(notes, [0] * len(notes))
        for semitones in SHIFTS:
            *takes, retake = play(notes, [semitones] * len(notes), TAKES + 1)
            answers = [*map(loudness, takes), *resampled(audio, semitones)]
            yield Case(row, name, audio, semitones, partial(errors, answers), retake)


def recorded_cases(sounds: dict[str, Samples], is_wanted: RowFilter) -> Iterator[Case]:
    for name, sound in sounds.items():
        kind, audio = name.split("-")[0], np.pad(sound, ((RATE // 10,) * 2, (0, 0)))
        for semitones in SHIFTS if is_wanted(row := f"recorded {kind}") else ():
            yield Case(row, name, audio, semitones, partial(errors, resampled(audio, semitones)))
        for semitones in FORMANT_SHIFTS if kind == "solo" else ():
            scores = {
                "formant noise": partial(formant_noise, audio, semitones),
                "formant envelope": partial(formant_envelope, audio),
            }
            for row in filter(is_wanted, scores):
                yield Case(row, name, audio, semitones, scores[row], keep_formants=True)


def snapped_cases(seed: int, is_wanted: RowFilter) -> Iterator[Case]:
    for piece, name in product((seed, seed + 1000), ("piano", "guitar", "strings", "band")):
        scales = {f"minor {name}": "minor", "in key": "major"}
        if not (rows := list(filter(is_wanted, scales))):
            continue
        tonic, notes = compose(piece, PIECES[name])
        lowered = [-(n.part != "drums" and (n.key - tonic) % 12 in (4, 9, 11)) for n in notes]
        major = play(notes, [0] * len(notes), TAKES + 1)
        for row in rows:
            *takes, retake = major if row == "in key" else play(notes, lowered, TAKES + 1)
            score = partial(errors, [*map(loudness, takes)])
            scale = {"key": KEYS[tonic], "scale": scales[row]}
            yield Case(row, f"{name} {piece}", major[0], 0, score, retake, scale=scale)


def score_output(case: Case, shifter: shifters.Shifter, delay_samples: int) -> list[float]:
    shift = Aligned(shifter, case.semitones, delay_samples)
    output = shift.keeping_formants(case.audio) if case.keep_formants else shift(case.audio)
    assert output is not None
    return case.score(output)


def own_columns(modes: list[str], live_latencies_ms: list[int]) -> Columns:
    shorter = {
        f"Live {ms} ms": {"mode": "live", "live_latency": f"{ms}"} for ms in live_latencies_ms
    }
    return {mode.title(): {"mode": mode} for mode in modes} | shorter


def score_case(case: Case, columns: Columns, peers: list[str], cache: Scores) -> Scores:
    """By column. A peer's scores come from `cache` if they are there, and go into it."""
    scores = {
        column: score_output(case, shifters.sinebank_in(**settings, **case.scale or {}), 0)
        for column, settings in columns.items()
    }
    digest = hashlib.sha1(np.rint(case.audio * 2**15).astype(np.int32).tobytes()).hexdigest()[:12]
    able = () if case.scale else FORMANT_PEERS if case.keep_formants else PEERS
    for name in (name for name in peers if name in able):
        key, peer = f"{case.row}, {name}, {case.semitones}, {digest}", shifters.PEERS[name]
        if key not in cache:
            cache[key] = score_output(case, peer, delay(peer, case.semitones, case.keep_formants))
        scores[name] = cache[key]
    if case.scale:
        scores["untouched"] = case.score(case.audio)
    if case.retake is not None:
        scores["retake"] = case.score(case.retake)
    return scores


def column_means(cells: dict[str, list[float]], is_wanted: RowFilter) -> dict[str, float]:
    """Each row's mean, and the mean of each family of rows that was scored whole."""
    means = {row: float(np.mean(values)) for row, values in cells.items()}
    for family in filter(is_wanted, ("played", "recorded", "minor")):
        if values := [mean for row, mean in means.items() if row.startswith(family)]:
            means[f"all {family}"] = float(np.mean(values))
    return dict(sorted(means.items()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--recordings", type=Path, help="a folder of files KIND-NAME.flac, in place of Debian's"
    )
    parser.add_argument(
        "--rows", nargs="+", default=[""], help="only rows that start so: minor 'played bass'"
    )
    parser.add_argument("--modes", nargs="*", default=["studio", "live"], choices=MODES)
    parser.add_argument(
        "--latencies", nargs="+", type=int, default=[], choices=(8, 6, 4), help="Live at these too"
    )
    parser.add_argument("--peers", nargs="*", default=PEERS, choices=PEERS, help="bare, none")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cache", type=Path, help="a JSON file that keeps the peers' scores")
    parser.add_argument("--json", type=Path, help="write the table and every case here")
    args = parser.parse_args()

    def is_wanted(row: str) -> bool:
        return row.startswith(tuple(args.rows))

    cache = json.loads(args.cache.read_text()) if args.cache and args.cache.exists() else {}
    cases: list[dict[str, object]] = []
    cells: dict[str, dict[str, list[float]]] = {}
    for case in chain(
        recorded_cases(recordings(args.recordings), is_wanted),
        played_cases(args.seed, is_wanted),
        snapped_cases(args.seed, is_wanted),
    ):
        scores = score_case(case, own_columns(args.modes, args.latencies), args.peers, cache)
        cases.append(
            {"row": case.row, "name": case.name, "semitones": case.semitones, "views": scores}
        )
        for column, views in scores.items():
            cells.setdefault(column, {}).setdefault(case.row, []).append(float(np.mean(views)))
    if not cases:
        parser.error(f"no row starts with {' or '.join(args.rows)}")

    table = {column: column_means(rows, is_wanted) for column, rows in cells.items()}
    print_table(table)
    if args.cache:
        args.cache.write_text(json.dumps(cache, sort_keys=True))
    if args.json:
        args.json.write_text(json.dumps({"table": table, "cases": cases}, indent=1))


if __name__ == "__main__":
    main()

"""Scores `sinebank notes` on the music board's pieces, against the notes that were played.

frames  The F-measure over cells of 10 ms by one semitone, with its precision and recall.
starts  The F-measure over notes: one is right if it has the key and starts within 50 ms.
"""

import argparse

import numpy as np
import sinebank

from music_pieces import PIECES, compose, play
from scoreboard import print_table
from signals import RATE, Samples

Span = tuple[float, float, int]  # start, end, key
PARTS = {"sax": ["sax"]} | {name: parts for name, parts in PIECES.items() if name != "drums"}
FRAMES_PER_SECOND = 100
START_SECONDS = 0.05


def transcribe(audio: Samples) -> list[Span]:
    found = sinebank.notes(audio.T, RATE)
    return [(note["start"], note["end"], round(note["note"])) for note in found["notes"]]


def cells(notes: list[Span]) -> set[tuple[int, int]]:
    return {
        (frame, key)
        for *times, key in notes
        for frame in range(*np.ceil(FRAMES_PER_SECOND * np.array(times)).astype(int))
    }


def right_starts(heard: list[Span], played: list[Span]) -> int:
    unmatched = sorted(played)
    for start, _, key in sorted(heard):
        near = [it for it in unmatched if it[2] == key and abs(it[0] - start) < START_SECONDS]
        if near:
            unmatched.remove(near[0])
    return len(played) - len(unmatched)


def score(seed: int, parts: list[str]) -> dict[str, float]:
    notes = compose(seed, parts)[1]
    played = [(it.start, it.start + it.seconds, it.key) for it in notes if it.part != "drums"]
    heard = transcribe(play(notes, [0] * len(notes))[0])
    found, wanted = cells(heard), cells(played)
    right = len(found & wanted)
    return {
        "frames": 2 * right / (len(found) + len(wanted)),
        "precision": right / max(1, len(found)),
        "recall": right / len(wanted),
        "starts": 2 * right_starts(heard, played) / (len(heard) + len(played)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[1], help="their mean is printed")
    seeds = parser.parse_args().seeds

    table: dict[str, dict[str, float]] = {}
    for name, parts in PARTS.items():
        scores = [score(seed, parts) for seed in seeds]
        for column in scores[0]:
            table.setdefault(column, {})[name] = float(np.mean([it[column] for it in scores]))
    for rows in table.values():
        rows["mean"] = float(np.mean([*rows.values()]))
    print_table(table)


if __name__ == "__main__":
    main()

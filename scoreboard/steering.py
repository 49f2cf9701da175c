"""Scores `midi-out`, and how well an instrument steers a singer's harmony.

The first table has how long after a note of the score its note-on comes, less the latency. A note
is found if that is from -50 to 200 ms.

The second has the share of the time in which a third above a synthetic singer is within half a
semitone of a note of the true chord. The singer holds one note of the key, or walks through the
scale, three notes to a bar.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import sinebank
import soundfile

from music_pieces import SECONDS, Note, compose, midi_file, play
from signals import RATE, Samples
from vocal_metrics import HOP, pitch

KEYS = "C C# D D# E F F# G G# A A# B".split()
MAJOR = np.array([0, 2, 4, 5, 7, 9, 11, 12])
START_SECONDS, BAR_SECONDS, BARS = 0.1, 0.9, 4
MODES = ("studio", "live")
COMMAND = Path(os.environ.get("SINEBANK", "target/release/sinebank"))

# A time in seconds and a MIDI message.
Events = list[tuple[float, list[int]]]


def sent(audio: Samples, notes: str, mode: str) -> Events:
    program = [str(COMMAND.parent / "examples/midi_out"), f"midi-out={notes}", f"mode={mode}"]
    raw = np.pad(audio[:, 0], (0, RATE // 4)).astype(np.float32).tobytes()
    lines = subprocess.run(program, input=raw, capture_output=True, check=True).stdout
    events = [line.split() for line in lines.decode().splitlines() if "bend" not in line]
    return [
        (max(float(at), 0), [0x90, int(key), 100 * (kind == "on")]) for at, kind, key, *_ in events
    ]


def scored(notes: list[Note]) -> Events:
    ends = [(note.start + note.seconds, [0x90, note.key, 0]) for note in notes]
    return [(note.start, [0x90, note.key, note.velocity]) for note in notes] + ends


def lateness(notes: list[Note], events: Events, repeats: bool) -> list[float]:
    """Of each note, or NaN. Without `repeats`, a key that sounded within 0.3 s is not counted."""

    def late(note: Note) -> float:
        starts = (at - note.start for at, (_, key, on) in events if on and key == note.key)
        return next((seconds for seconds in starts if -0.05 < seconds < 0.2), np.nan)

    def is_new(note: Note) -> bool:
        same = (it for it in notes if it.key == note.key and it.start < note.start)
        return all(it.start + it.seconds < note.start - 0.3 for it in same)

    return [late(note) for note in notes if repeats or is_new(note)]


def singer(seed: int, tonic: int, walks: bool) -> Samples:
    """With a vibrato of 20 cents either way, and 40 ms from note to note."""
    rng, time = np.random.default_rng(seed), np.arange(SECONDS * RATE) / RATE
    steps = [int(rng.integers(7))]
    while len(steps) < 15:
        near = [it for it in range(8) if 0 < abs(it - steps[-1]) <= 2]
        steps.append(int(rng.choice(near)) if walks else steps[0])
    changes = START_SECONDS + BAR_SECONDS / 3 * np.arange(1, 15)[:, None] + [-0.02, 0.02]
    keys = np.repeat(55 + (tonic - 7) % 12 + MAJOR[steps], 2)[1:-1]
    notes = np.interp(time, changes.ravel(), keys) + 0.2 * np.sin(2 * np.pi * 5.5 * time)
    phase = 2 * np.pi * np.cumsum(440 * 2 ** ((notes - 69) / 12)) / RATE
    return np.array(sum(0.1 * np.sin(n * phase) / n for n in range(1, 9)))


def on_chord(voice: Samples, seed: int, midi: Path | None, mode: str) -> float:
    tonic, bass = compose(seed, ["bass"])
    settings: sinebank.RenderSettings = {"follow": "chord", "midi": midi} if midi else {}
    settings |= {"mode": mode, "key": KEYS[tonic], "scale": "major", "voice1_degree": 2}
    third = sinebank.render(voice, RATE, **settings)
    first, frames = round(START_SECONDS * RATE / HOP), round(BAR_SECONDS * RATE / HOP)
    hz = pitch(third, 150)[first:][: BARS * frames]
    above_root = (
        69 + 12 * np.log2(hz / 440) - np.repeat([it.key for it in bass[::2]], frames)
    ) % 12
    return float(np.mean(np.abs(above_root[:, None] - [0, 4, 7, 12]).min(axis=1) < 0.5))


def steering(seed: int, part: str, folder: Path) -> dict[str, list[float]]:
    """For each source of chords, the shares for the two singers."""
    tonic, notes = compose(seed, [part])
    [audio] = play(notes, [0] * len(notes))
    sources = {"the score": scored(notes)} | {
        f"midi-out, {it}": sent(audio, "chords", it) for it in MODES
    }
    files: dict[str, Path | None] = {"no chords": None}
    for index, (name, events) in enumerate(sources.items()):
        files[name] = path = folder / f"{index}.mid"
        path.write_bytes(midi_file([*events, (SECONDS + 1, [0xFF, 0x2F, 0])]))
    files["notes --midi"] = written = folder / "notes.mid"
    written.unlink(missing_ok=True)
    soundfile.write(folder / "part.wav", audio, RATE, "FLOAT")
    subprocess.run(
        [COMMAND, "notes", folder / "part.wav", "--midi", written], check=True, capture_output=True
    )
    voices = [singer(seed, tonic, walks) for walks in (False, True)]
    return {
        name: [on_chord(it, seed, path, "live" if "live" in name else "studio") for it in voices]
        for name, path in files.items()
    }


def print_lateness(seeds: list[int]) -> None:
    print("| sent | mode | median late, ms | 90 % by, ms | found, % |\n|---|---|---:|---:|---:|")
    for part, kind in (
        ("sax", "melody"),
        ("bass", "melody"),
        ("piano", "chords"),
        ("guitar", "chords"),
    ):
        pieces = [compose(seed, [part])[1] for seed in seeds]
        sounds = [play(notes, [0] * len(notes))[0] for notes in pieces]
        for mode in MODES:
            late = np.concatenate(
                [
                    lateness(notes, sent(audio, kind, mode), kind == "melody")
                    for notes, audio in zip(pieces, sounds, strict=True)
                ]
            )
            median, most = 1000 * np.nanpercentile(late, [50, 90])
            found = 100 * np.isfinite(late).mean()
            print(f"| {part}, {kind} | {mode} | {median:.0f} | {most:.0f} | {found:.0f} |")


def print_steering(seeds: list[int]) -> None:
    print("| part | chords from | held note, % | walking, % |\n|---|---|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for part in "guitar", "piano":
            pieces = [steering(seed, part, Path(folder)) for seed in seeds]
            for name in pieces[0]:
                held, walking = 100 * np.mean([piece[name] for piece in pieces], axis=0)
                print(f"| {part} | {name} | {held:.1f} | {walking:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=list(range(21, 27)))
    seeds = parser.parse_args().seeds
    print_lateness(seeds)
    print()
    print_steering(seeds)


if __name__ == "__main__":
    main()

"""Seeded pieces of music, played on sampled instruments by FluidSynth."""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from signals import RATE, Samples

SECONDS = 4
SOUNDFONT = "/usr/share/sounds/sf2/FluidR3_GM.sf2"
PROGRAMS = {"piano": 0, "guitar": 25, "bass": 33, "strings": 48, "sax": 65, "drums": 0}
PIECES = {name: [name] for name in ("piano", "guitar", "bass", "strings", "drums")}
PIECES["band"] = ["piano", "guitar", "bass", "sax", "drums"]


class Note(NamedTuple):
    part: str
    key: int
    start: float
    seconds: float
    velocity: int


def compose(seed: int, parts: list[str]) -> tuple[int, list[Note]]:
    """The tonic, and four chords of its major scale."""
    rng = np.random.default_rng(seed)
    tonic, notes = int(rng.integers(12)), []

    def add(part: str, key: int, start: float, seconds: float) -> None:
        late = 0.1 + start + rng.uniform(0, 0.008)
        notes.append(Note(part, int(key), late, seconds, int(rng.integers(75, 110))))

    for bar, degree in enumerate([0, *rng.permutation([5, 7, 0])]):
        at, root = 0.9 * bar, 40 + (tonic + degree - 4) % 12
        tune = [k for k in range(62, 80) if (k - root) % 12 in (0, 4, 7)]
        for step in 0, 7, 16, 24:
            add("piano", root + step, at, 0.85)
            add("strings", root + step, at, 0.9)
        for beat in 0, 0.45:
            for string, step in enumerate([0, 7, 12, 16, 19, 24][:: -1 if beat else 1]):
                add("guitar", root + step, at + beat + 0.01 * string, 0.43)
            add("bass", root - 12 + (rng.choice([7, 12]) if beat else 0), at + beat, 0.4)
            add("drums", 38 if beat else 36, at + beat, 0.2)
        for beat in 0, 0.225, 0.45, 0.675:
            add("drums", 42, at + beat, 0.1)
            add("sax", rng.choice(tune), at + beat, 0.21)
            if beat:
                add("piano", rng.choice(tune[2:]), at + beat, 0.22)
    return tonic, [note for note in notes if note.part in parts]


def midi_file(events: list[tuple[float, list[int]]]) -> bytes:
    """One track of messages, each with its time in seconds. A tick is 1 ms."""
    track, now = b"", 0
    for seconds, message in sorted(events, key=lambda event: event[0]):
        wait, now = round(1000 * seconds) - now, round(1000 * seconds)
        track += bytes([0x80 | wait >> 7, wait & 0x7F, *message])
    header = b"MThd" + bytes.fromhex("00000006 0000 0001 01f4") + b"MTrk"
    return header + len(track).to_bytes(4, "big") + track


def play(notes: list[Note], tunings: list[int], takes: int = 1) -> list[Samples]:
    """Dry and mono, with each note retuned by its number of semitones.

    Coarse tuning keeps a note on its own sample. Later takes move each note by up to 2 ms.
    """
    lanes = [(note.part, tuning) for note, tuning in zip(notes, tunings, strict=True)]
    channels = {it: 9 if it[0] == "drums" else n + (n > 8) for n, it in enumerate(sorted({*lanes}))}
    rng, events = np.random.default_rng(0), [(6.0 * takes, [0xFF, 0x2F, 0])]
    for (part, tuning), channel in channels.items():
        events.append((0, [0xC0 + channel, PROGRAMS[part]]))
        events += [(0, [0xB0 + channel, *cc]) for cc in ((101, 0), (100, 2), (6, 64 + tuning))]
    for take in range(takes):
        for note, lane in zip(notes, lanes, strict=True):
            start = 6 * take + note.start + (rng.uniform(-0.002, 0.002) if take else 0)
            for at, velocity in (start, note.velocity), (start + note.seconds, 0):
                events.append((at, [0x90 + channels[lane], note.key, velocity]))
    with tempfile.TemporaryDirectory() as folder:
        score, result = Path(folder, "in.mid"), Path(folder, "out.wav")
        score.write_bytes(midi_file(events))
        flags = f"-niq -R0 -C0 -g0.4 -r{RATE} -Ofloat -o synth.dynamic-sample-loading=1 -F".split()
        subprocess.run(["fluidsynth", *flags, result, SOUNDFONT, score], check=True)
        audio = soundfile.read(result)[0].mean(axis=1, keepdims=True)
    return [audio[6 * RATE * take :][: SECONDS * RATE] for take in range(takes)]

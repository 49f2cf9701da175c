"""Prints what Sinebank and its peers cost in CPU time on the same stereo recording."""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np
import soundfile
import soxr

import shifters
import vocal_board
from scoreboard import SAMPLES
from signals import RATE, Samples

SEMITONES = 7
HIGH_RATE = 192_000
EIGHT_VOICES = " ".join(
    f"--voice{voice}-on on --voice{voice}-pitch {semitones}"
    for voice, semitones in enumerate((0, -12, -5, 4, 7, 12, -8, 16), 1)
)
SPECTRAL_TOOLS = (
    "--mode live --window 512 --midi notes.mid --blur-time 200 --blur-frequency 30 --tone -3 "
    "--percussion 3 --shift-hz 40 --bins 200 --keep loudest"
)


class Case(NamedTuple):
    flags: str
    against: str
    source: str = "music.wav"


SINEBANK_CASES = {
    "Studio": Case("--mode studio", "Signalsmith"),
    "Live": Case("--mode live", "Signalsmith"),
    "Classic": Case("--mode classic", "Signalsmith"),
    "Studio, eight voices": Case(EIGHT_VOICES, "Studio"),
    "Studio at 192 kHz": Case("", "Studio", "high.wav"),
    "Live, 16 notes, spectral tools": Case(SPECTRAL_TOOLS, "Studio"),
    "The same, formants and snap": Case(f"{SPECTRAL_TOOLS} --formants 100 --scale major", "Studio"),
    "32 copies": Case("--swarm 32 --drift 50", "R3"),
    "A voice": Case("", "Studio", "voice.wav"),
    "A voice, formants and snap": Case("--formants 100 --scale major", "A voice", "voice.wav"),
}
RUBBER_BAND_FLAGS = {"R3": "-3", "R3 short": "-3 --window-short", "R2": "-2"}
LIBRARIES = ("Bungee", "Signalsmith")


def cpu_seconds(whose: int) -> float:
    usage = resource.getrusage(whose)
    return usage.ru_utime + usage.ru_stime


def commands() -> dict[str, list[str]]:
    render, pitch = [shifters.sinebank_path(), "render"], str(SEMITONES)
    common = ["out.wav", "--overwrite", "--no-tail", "--device=cpu", "--jobs=1", "--pitch", pitch]
    ours = {
        name: [*render, case.source, *common, *case.flags.split()]
        for name, case in SINEBANK_CASES.items()
    }
    rubber_band = ["rubberband", "-q", "--centre-focus", "-p", pitch]
    return ours | {
        name: [*rubber_band, *flags.split(), "music.wav", "out.wav"]
        for name, flags in RUBBER_BAND_FLAGS.items()
    }


def write_inputs(folder: Path, music: Samples) -> None:
    soundfile.write(folder / "music.wav", music, RATE, "PCM_24")
    soundfile.write(folder / "high.wav", soxr.resample(music, RATE, HIGH_RATE), HIGH_RATE, "PCM_24")
    voice = np.concatenate([vocal_board.load(path) for path in vocal_board.RECORDINGS])
    soundfile.write(folder / "voice.wav", np.outer(np.resize(voice, len(music)), [1, 0.8]), RATE)
    notes = mido.MidiTrack(mido.Message("note_on", note=note) for note in range(48, 80, 2))
    mido.MidiFile(tracks=[notes]).save(folder / "notes.mid")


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
        write_inputs(Path(folder), audio)
        for _ in range(args.rounds):
            for name, words in commands().items():
                before = cpu_seconds(resource.RUSAGE_CHILDREN)
                subprocess.run(words, cwd=folder, check=True, capture_output=True)
                costs.setdefault(name, []).append(cpu_seconds(resource.RUSAGE_CHILDREN) - before)
            for name in LIBRARIES:
                before = cpu_seconds(resource.RUSAGE_SELF)
                shifters.PEERS[name](audio, SEMITONES, False)
                costs.setdefault(name, []).append(cpu_seconds(resource.RUSAGE_SELF) - before)

    print("| shifter | CPU time | against | against R3 | share of one core |")
    print("|---|---:|---|---:|---:|")
    for name, rounds in costs.items():
        against = SINEBANK_CASES[name].against if name in SINEBANK_CASES else "Signalsmith"
        # Within a round, since a machine's pace drifts between them.
        ratio, to_r3 = (np.median(np.divide(rounds, costs[it])) for it in (against, "R3"))
        share = np.median(rounds) / args.seconds
        print(f"| {name} | {ratio:.2f} | {against} | {to_r3:.2f} | {share:.1%} |")


if __name__ == "__main__":
    main()

"""The shifters on the vocal board, all keeping formants, and the tasks that they are given."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import parselmouth
import pyworld
import soundfile
from parselmouth.praat import call
from sinebank import Shifter

from signals import RATE
from vocal_metrics import Array, nearest_note

MODES = ["studio", "live", "classic"]
PEERS = ["r3", "psola", "world"]


class Task(NamedTuple):
    settings: dict[str, Any]  # for Sinebank
    goal: Callable[[Array], Array]  # from sung to wanted hertz, for PSOLA and WORLD


def shift_task(semitones: float) -> Task:
    return Task({"pitch": semitones}, lambda hz: hz * 2 ** (semitones / 12))


def tuning_tasks(median_hz: float) -> dict[str, Task]:
    key = round(69 + 12 * np.log2(median_hz / 440))
    held = {"midi_mode": "absolute", "pitch": key - 60}
    snap = Task({"scale": "chromatic", "snap_speed": 0}, nearest_note)
    return {"snap": snap, "held": Task(held, lambda hz: 0 * hz + 440 * 2 ** ((key - 69) / 12))}


def psola(audio: Array, task: Task) -> Array:
    manipulation = call(parselmouth.Sound(audio, RATE), "To Manipulation", 0.01, 60, 1000)
    sung = call(manipulation, "Extract pitch tier")
    wanted = call("Create PitchTier", "wanted", 0, len(audio) / RATE)
    for point in range(1, call(sung, "Get number of points") + 1):
        hz = float(task.goal(np.array(call(sung, "Get value at index", point))))
        call(wanted, "Add point", call(sung, "Get time from index", point), hz)
    call([manipulation, wanted], "Replace pitch tier")
    return np.array(call(manipulation, "Get resynthesis (overlap-add)").values[0])


def world(audio: Array, task: Task) -> Array:
    hz, times = pyworld.harvest(audio, RATE, f0_floor=60, f0_ceil=1000)
    envelope, breath = (f(audio, hz, times, RATE) for f in (pyworld.cheaptrick, pyworld.d4c))
    wanted = np.where(hz > 0, task.goal(np.maximum(hz, 1)), 0)
    return np.array(pyworld.synthesize(wanted, envelope, breath, RATE))


def render(shifter: str, audio: Array, task: Task) -> Array:
    if shifter in ("psola", "world"):
        return {"psola": psola, "world": world}[shifter](audio, task)
    if shifter == "r3":
        with tempfile.TemporaryDirectory() as folder:
            source, result = Path(folder, "in.wav"), Path(folder, "out.wav")
            soundfile.write(source, audio, RATE, "FLOAT")
            words = ["rubberband", "-q", "-3", "-F", "-p", str(task.settings["pitch"])]
            subprocess.run([*words, source, result], check=True, capture_output=True)
            return np.array(soundfile.read(result)[0])
    player = Shifter(RATE, device="cpu", formants=100, mode=shifter, **task.settings)
    player.note_on("C4")  # heard only with a MIDI mode
    return player.process(np.pad(audio, (0, player.latency_samples)))[player.latency_samples :]

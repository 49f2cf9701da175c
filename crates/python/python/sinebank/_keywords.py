"""The keywords that are not controls, and what `notes` returns."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import NotRequired, TypedDict

from ._controls import Controls, Value

File = str | PathLike[str] | None
Rows = Iterable[Mapping[str, object]]


class Note(TypedDict):
    """Times are in seconds, `note` is a MIDI number, and `level` is in dB. The rest are edits."""

    start: float
    end: float
    note: float
    level: float
    to: NotRequired[Value]
    vibrato: NotRequired[Value]
    gain: NotRequired[Value]
    formant_shift: NotRequired[Value]


class Transcription(TypedDict):
    """With too few notes to tell, `key` and `scale` are None. `tuning` is A4 in hertz."""

    key: str | None
    scale: str | None
    tuning: float
    notes: list[Note]


class Settings(Controls, total=False):
    """The keywords of `Shifter`."""

    preset: File
    kernel: File
    bpm: Value
    scl: File
    kbm: File
    stereo: bool | None
    mono: bool | None
    device: str | int | None


class RenderSettings(Settings, total=False):
    """The keywords of `render`."""

    stretch: Value
    tempo: str | None
    duration: Value
    loop: bool | None
    tail: bool | None
    to_note: Value
    notes: Transcription | Rows | File
    automation: Rows | File
    midi: File

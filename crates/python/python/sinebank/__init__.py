"""Shifts pitch, stretches time, and finds and moves notes, in NumPy arrays.

    higher = sinebank.render(audio, 48000, pitch=7, formants=100)
    found = sinebank.notes(audio, 48000)

Audio is (samples,) or (channels, samples), in floats. Keywords are the flags of the `sinebank`
command, with _ for -, and take numbers or the manual's spellings, such as "1.5x" or "250 ms".
"""

import json
import sys
import warnings
from pathlib import Path
from typing import SupportsFloat, Unpack

from numpy.typing import ArrayLike

from . import _arrays, _native, _text
from ._arrays import Audio
from ._controls import Controls
from ._keywords import Note, RenderSettings, Settings, Transcription
from ._native import kernels, presets
from ._shifter import Shifter

__all__ = [
    "Controls",
    "Note",
    "RenderSettings",
    "Settings",
    "Shifter",
    "Transcription",
    "kernels",
    "notes",
    "presets",
    "render",
]
__version__ = _native.VERSION

# A virtual environment's Python can be a launcher. In a frozen or embedded one, it is the host.
_python = Path(getattr(sys, "_base_executable", sys.executable) or "")
if _python.name.lower().startswith("python") and not getattr(sys, "frozen", False):
    _native.use_helper_script(str(_python), str(Path(__file__).with_name("_helper.py")))


def render(
    audio: ArrayLike, sample_rate: SupportsFloat, **settings: Unpack[RenderSettings]
) -> Audio:
    """Returns the samples that `sinebank render` would write, in the dtype of `audio`.

    They line up with the input. Echoes make them longer, unless `tail=False`, and a pan makes
    mono stereo, unless `mono=True`.

    Besides the controls, it takes `preset`, `stretch`, `tempo`, `duration`, `loop`, `to_note`,
    `notes`, `automation`, `midi`, `scl`, `kbm`, `kernel`, `bpm`, `stereo` and `device`.
    """
    array, rate = _arrays.checked(audio), _arrays.whole("sample_rate", sample_rate)
    values, tables = _text.spell_all(settings, RenderSettings.__annotations__, "render")
    with _text.errors_as_keywords(tables):
        samples, channels, remarks = _native.render(_arrays.to_native(array), rate, values, tables)
    for remark in remarks:
        warnings.warn(_text.as_keywords(remark, tables), stacklevel=2)
    return _arrays.from_native(samples, channels, array)


def notes(audio: ArrayLike, sample_rate: SupportsFloat) -> Transcription:
    """Returns the notes, key and tuning that `sinebank notes --json` would print.

    Give a note a `to`, and `render(..., notes=found)` moves it there.
    """
    array, rate = _arrays.checked(audio), _arrays.whole("sample_rate", sample_rate)
    found: Transcription = json.loads(_native.notes(_arrays.to_native(array), rate))
    return found

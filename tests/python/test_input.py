"""Arrays as people have them, and mistakes."""

import re

import numpy as np
import pytest
import sinebank

from sounds import RATE, stereo, tone


def unaligned(audio):
    return np.frombuffer(b"\0" + audio.tobytes(), audio.dtype, offset=1).reshape(audio.shape)


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        unaligned,
        lambda audio: audio.astype(np.float64, order="F"),
        lambda audio: audio.astype(">f4"),
        lambda audio: audio[::-1, ::-1].copy()[::-1, ::-1],
        lambda audio: np.repeat(audio.astype(np.float64), 3, axis=1)[:, ::3],
    ],
)
def test_any_strides_and_floats_give_the_same_samples(arrange):
    audio = arrange(stereo())
    got = sinebank.render(audio, float(RATE), pitch=3)
    assert got.dtype == audio.dtype and got.flags.writeable and got.flags.c_contiguous
    np.testing.assert_array_equal(got, sinebank.render(stereo(), RATE, pitch=3))
    np.testing.assert_array_equal(audio, stereo())


@pytest.mark.parametrize("shape", [(0,), (1,), (2, 0), (1, 100), (8, 100)])
def test_the_shape_is_kept(shape):
    assert sinebank.render(np.zeros(shape), RATE, pitch=3).shape == shape
    assert sinebank.notes(np.zeros(shape), RATE)["notes"] == []


@pytest.mark.parametrize("function", [sinebank.render, sinebank.notes])
@pytest.mark.parametrize(
    "audio, rate, error, words",
    [
        (np.zeros((RATE, 2)), RATE, ValueError, "(48000, 2), which looks transposed"),
        (np.zeros((RATE, 1)), RATE, ValueError, "transposed"),
        (np.zeros((5, 2)), RATE, ValueError, "transposed"),
        (np.zeros((9, 100)), RATE, ValueError, "1 to 8 channels"),
        (np.zeros((0, 100)), RATE, ValueError, "1 to 8 channels"),
        (np.zeros((1, 2, 100)), RATE, ValueError, "(1, 2, 100)"),
        (np.zeros(100, np.int16), RATE, TypeError, "int16"),
        (np.zeros(100, complex), RATE, TypeError, "complex"),
        (np.zeros(100), 48, ValueError, "sample rate of 48 Hz"),
        (np.zeros(100), 44.1, ValueError, "sample_rate"),
        (np.zeros(100), -1, ValueError, "sample_rate"),
        (np.zeros(100), None, TypeError, "sample_rate"),
    ],
)
def test_bad_audio_is_refused(function, audio, rate, error, words):
    with pytest.raises(error, match=re.escape(words)):
        function(audio, rate)


@pytest.mark.parametrize(
    "settings, error, words",
    [
        (dict(formant_shift=99), ValueError, "`99` is not a value for formant_shift: expected -24"),
        (dict(pitch=float("nan")), ValueError, "`nan` is not a value for pitch"),
        (dict(pitch=True), ValueError, "pitch"),
        (dict(pitch=np.ones(3)), TypeError, "pitch"),
        (dict(mode=1), ValueError, "mode: expected studio, live, classic"),
        (dict(formant=100), TypeError, "no keyword formant; did you mean formants?"),
        (dict(stretch=0), ValueError, "stretch=0"),
        (dict(stretch=2, duration=1), ValueError, "only one of stretch, tempo and duration"),
        (dict(duration=1000), ValueError, "cannot last 1000 s"),
        (dict(stereo=True, mono=True), ValueError, "stereo and mono"),
        (dict(loop=True, tail=True), ValueError, "loop and tail"),
        (dict(loop="twice"), ValueError, "`twice` is not a value for loop"),
        (dict(snap_speed=5), ValueError, "`snap_speed` needs a scale"),
        (dict(preset="dubler"), ValueError, "`dubler` is neither a preset nor a file; sinebank."),
        (dict(midi="lost.mid"), FileNotFoundError, "lost.mid"),
        (dict(notes=[60, 62]), TypeError, "notes must be"),
        (dict(notes=[dict(start=0, end=1, note=60, to="H")]), ValueError, "notes[0]: `H`"),
        (dict(automation=[dict(time=1, mix=0), dict(time=0)]), ValueError, "automation[1]: time"),
        (dict(device="no such card"), RuntimeError, "no such card"),
    ],
)
def test_a_bad_value_is_named(settings, error, words):
    with pytest.raises(error, match=re.escape(words)):
        sinebank.render(tone(), RATE, **settings)


def test_a_bad_rate_is_refused_before_the_input_is_listened_to():
    with pytest.raises(ValueError, match="sample rate of 1 Hz"):
        sinebank.render(tone(), 1, to_note=60)


@pytest.mark.parametrize(
    "settings, words",
    [
        (dict(freeze=True, feedback=100), "never dies away; `tail`"),
        (dict(notes=[dict(start=0, end=0.5, note=80, to=81)]), "notes[0] matched no note"),
    ],
)
def test_the_commands_warnings_are_pythons(settings, words):
    with pytest.warns(UserWarning, match=re.escape(words)):
        sinebank.render(tone(), RATE, **settings)

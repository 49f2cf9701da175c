import pickle

import numpy as np
import pytest
import sinebank

from sounds import RATE, note_of, stereo, tone


@pytest.mark.parametrize(
    "audio, settings",
    [(stereo(), dict(pitch=7, mode="live")), (tone(), dict(preset="doubler", kernel="bell"))],
)
def test_blocks_of_any_size_give_what_render_does(audio, settings):
    shifter = sinebank.Shifter(RATE, len(np.atleast_2d(audio)), **settings)
    silence = np.zeros((*audio.shape[:-1], shifter.latency_samples), np.float32)
    blocks = [*np.split(audio, [0, 1, 3, 500, 20_000], axis=-1), silence]
    expected = sinebank.render(audio, RATE, tail=False, **settings)
    for _ in range(2):
        got = np.concatenate([shifter.process(block) for block in blocks], axis=-1)
        np.testing.assert_array_equal(got[..., shifter.latency_samples :], expected, strict=True)
        shifter.reset()


def test_controls_change_together_or_not_at_all():
    shifter = sinebank.Shifter(RATE, pitch=12, voice1_on=False, voice3_on=False)
    shifter.set(voice2_pitch=-5, voice3_gain=12, voice3_pitch=1)
    with pytest.raises(ValueError, match="mode cannot change"):
        shifter.set(pitch=0, mode="live")
    with pytest.raises(TypeError, match="no keyword preset"):
        shifter.set(preset="doubler")
    copy = pickle.loads(pickle.dumps(shifter))
    for it in (shifter, copy):
        assert note_of(it.process(tone(57))) == pytest.approx(64, abs=0.05)


def test_a_knob_is_set_in_its_kernels_unit():
    made, changed = (sinebank.Shifter(RATE, kernel="barberpole", knob1=it) for it in (1, 0))
    changed.set(knob1="2 Hz")
    np.testing.assert_array_equal(changed.process(tone()), made.process(tone()))


def test_notes_play_it():
    shifter = sinebank.Shifter(RATE, midi_mode="relative")
    shifter.note_on("E4")
    assert note_of(shifter.process(tone(57))) == pytest.approx(61, abs=0.05)
    shifter.note_off(64)
    assert not shifter.process(tone(57, 1))[shifter.tail_samples + RATE // 2 :].any()
    for note, velocity, name in [(128, 1, "note"), (60, 0.5, "velocity")]:
        with pytest.raises(ValueError, match=name):
            shifter.note_on(note, velocity)


@pytest.mark.parametrize("shape, words", [((512, 2), "transposed"), ((512,), "channels=2")])
def test_a_block_must_have_its_channels(shape, words):
    with pytest.raises(ValueError, match=words):
        sinebank.Shifter(RATE, 2).process(np.zeros(shape))

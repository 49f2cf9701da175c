"""The package and the command give the same samples and notes."""

import json
from pathlib import Path

import mido
import numpy as np
import pytest
import sinebank
import soundfile

from sounds import RATE, melody, note_of, stereo, tone

FILES = {
    "dive.csv": "time,pitch,stretch\n0,0,1\n0.4,-12,2\n",
    "edits.csv": "start,end,note,to,formant-shift\n0,0.5,A3,C4,2\n",
    "five.scl": "Five equal steps\n5\n240.\n480.\n720.\n960.\n2/1\n",
    "low.kbm": "0\n0\n127\n60\n60\n250.0\n0\n",
    "mine.sinebank": "version = 2\npitch = -3\n",
}
DIVE = [{"time": 0, "pitch": 0, "stretch": 1}, {"time": "400 ms", "pitch": -12, "stretch": 2}]
EDITS = [{"start": 0, "end": 0.5, "note": 57, "to": "C4", "formant_shift": 2}]
CASES = {
    "--pitch 7 --formants 100": dict(pitch=7, formants=100),
    "--pitch 1.5x --formant-shift -2.5": dict(pitch="1.5x", formant_shift=np.float32(-2.5)),
    "--mode live --window 1024 --fine 0.001": dict(mode="live", window=1024, fine=1e-3),
    "--pitch 7 --formants 100 --stretch 1.25 --preset doubler": dict(
        pitch=7, formants=100, stretch=1.25, preset="doubler"
    ),
    "--preset mine.sinebank --stereo": dict(preset=Path("mine.sinebank"), stereo=True),
    "--preset doubler --mono --no-tail": dict(preset="doubler", mono=True, tail=False),
    "--voice2-delay 250 --feedback 20": dict(voice2_delay="0.25 s", feedback=20, gain=None),
    "--tempo 120:96 --voice2-delay 1/8 --sync": dict(tempo="120:96", voice2_delay="1/8", sync=True),
    "--voice2-delay 500 --sync --bpm 200": dict(voice2_delay=500, sync=True, bpm=200),
    "--duration 0.3 --to-note C4": dict(duration=0.3, to_note="C4"),
    "--loop --pitch 1 --mode classic": dict(loop=True, pitch=1, mode="classic"),
    "--key Bb --scale minor": dict(key="Bb", scale="minor"),
    "--scl five.scl --kbm low.kbm": dict(scl="five.scl", kbm="low.kbm"),
    "--kernel barberpole --knob1 2Hz --knob2 0": dict(kernel="barberpole", knob1="2 Hz", knob2=0),
    "--swarm 4 --device cpu": dict(swarm=4, device="cpu"),
    "--automation dive.csv": dict(automation="dive.csv"),
    "--automation=dive.csv": dict(automation=DIVE),
    "--notes edits.csv": dict(notes=Path("edits.csv")),
    "--notes=edits.csv": dict(notes=EDITS),
    "--midi fifth.mid --attack 50": dict(midi="fifth.mid", attack=50),
}


def rendered(command, audio, flags, rate=RATE):
    soundfile.write("in.wav", audio.T, rate, "FLOAT")
    command("render", "in.wav", "out.wav", *flags.split())
    return soundfile.read("out.wav", dtype="float32")[0].T


@pytest.mark.parametrize("flags", CASES)
def test_render_equals_the_command(command, flags):
    for name, text in FILES.items():
        Path(name).write_text(text)
    fifth = [mido.Message("note_on", note=67), mido.Message("note_off", note=67, time=300)]
    mido.MidiFile(tracks=[mido.MidiTrack(fifth)]).save("fifth.mid")
    got = sinebank.render(tone(), RATE, **CASES[flags])
    np.testing.assert_array_equal(got, rendered(command, tone(), flags), strict=True)
    assert 0.02 < np.abs(got).max() and not np.array_equal(got, sinebank.render(tone(), RATE))


@pytest.mark.parametrize("channels, rate", [(2, 44_100), (6, 8_000), (2, 96_000)])
def test_so_it_does_with_other_channels_and_rates(command, channels, rate):
    audio = np.tile(stereo(), (channels // 2, 1))
    got = sinebank.render(audio, rate, pitch=-5)
    np.testing.assert_array_equal(got, rendered(command, audio, "--pitch -5", rate), strict=True)


def test_notes_equals_the_command(command):
    audio = melody(57, 59, 61, 62, 64, 66, 68, 69, 64, 57)
    soundfile.write("in.wav", audio, RATE, "FLOAT")
    found = sinebank.notes(audio, RATE)
    assert found == json.loads(command("notes", "in.wav", "--json"))
    assert (found["key"], found["scale"], len(found["notes"])) == ("A", "major", 10)
    assert found.keys() == sinebank.Transcription.__annotations__.keys()
    assert found["notes"][0].keys() == sinebank.Note.__required_keys__


def test_a_found_note_can_be_moved_alone():
    audio = melody(57, 60, 64)
    found = sinebank.notes(audio, RATE)
    found["notes"][1]["to"] = "C#4"
    thirds = np.split(sinebank.render(audio, RATE, notes=found), 3)
    assert [note_of(it) for it in thirds] == pytest.approx([57, 61, 64], abs=0.05)


def test_silence_has_no_notes_and_can_be_given_back():
    silence = np.zeros(RATE // 10)
    found = sinebank.notes(silence, RATE)
    assert found == {"key": None, "scale": None, "tuning": 440, "notes": []}
    assert not sinebank.render(silence, RATE, notes=found, key=found["key"]).any()


def test_every_control_is_a_keyword():
    table = Path(__file__).parents[2] / "crates/cli/tests/command/released-controls.txt"
    ids = [line.split()[0].replace("-", "_") for line in table.read_text().splitlines()]
    assert list(sinebank.Controls.__annotations__) == ids, "mend _controls.py"


def test_the_lists_and_the_version_are_the_commands(command):
    assert command("--version").split() == ["sinebank", sinebank.__version__]
    for names, listing in [(sinebank.presets(), "presets"), (sinebank.kernels(), "kernels")]:
        lines = command(listing).splitlines()
        assert names == [it.split("built in")[0].strip() for it in lines if "built in" in it]

"""A project in Ardour, headless: made, saved, reopened and exported.

One track has the recording in its left channel, through Sinebank; the other has it dry, in its
right. So the export holds both, as Ardour lined them up.
"""

import base64
import json
import os
import shutil
import struct
import subprocess
import time
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mido
import numpy as np
import pytest
import soundfile
from measure import RATE, between, cents, error_db, frequency, lag, sine

RECORDING = "/usr/share/sonic-pi/samples/guit_em9.flac"
LIBRARIES = "/usr/lib/ardour7"
# Ardour's bits for flush-to-zero, denormals-are-zero, SSE and SSE2
SSE_ONLY = 0b1111
RELEASED_CLASS_ID = b"SinebankShifter1".hex().upper()
# Seconds and semitones
CURVE = [(0, 0), (1.5, 0), (3.5, 7), (4.5, 7), (4.51, -5), (6, -5)]


@pytest.fixture(scope="module")
def ardour(bundle, tmp_path_factory):
    """Runs one of Ardour's programs, in a home folder where Sinebank is installed."""
    home = tmp_path_factory.mktemp("home")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")}
    environment |= {"HOME": str(home), "LD_LIBRARY_PATH": LIBRARIES}
    environment |= {"SINEBANK_LOG": str(home / "status")}
    # Ardour 7.3's AVX-512 mixer can write past the end of an export's buffer.
    environment |= {"ARDOUR_FPU_FLAGS": str(SSE_ONLY)}

    def run(*words):
        done = subprocess.run(
            list(map(str, words)), env=environment, capture_output=True, text=True, timeout=600
        )
        print(done.stdout, done.stderr)
        assert done.returncode == 0

    installed = shutil.copytree(bundle, home / ".vst3" / bundle.name)
    # Ardour trusts a scan only if it is newer than the plugin, in whole seconds.
    time.sleep(1.1)
    run(f"{LIBRARIES}/ardour-vst3-scanner", "-f", installed)
    run.home = home
    return run


def add_recording(project, recording, rate, other=None):
    """Lua cannot import audio without the editor, so the regions go into the project's XML.

    Tracks other than "wet" have the `other` sound, if there is one.
    """
    tree = ElementTree.parse(project / "song.ardour")
    session = tree.getroot()
    ids = iter(range(100_000, 101_000))
    other = recording if other is None else other
    for name, samples in [("sound", recording), ("silence", 0 * recording), ("other", other)]:
        path = project / f"interchange/song/audiofiles/{name}.wav"
        soundfile.write(path, samples, rate, "FLOAT")
        source = {"name": path.name, "type": "audio", "flags": "", "channel": "0", "origin": ""}
        ElementTree.SubElement(session.find("Sources"), "Source", source, id=str(next(ids)))
    sound, silence, other = "100000", "100001", "100002"
    for playlist in session.findall("Playlists/Playlist[@type='audio']"):
        left, right = (sound, silence) if "wet" in playlist.get("name") else (silence, other)
        left = other if "mono" in playlist.get("name") else left
        region = {
            "id": str(next(ids)),
            "name": playlist.get("name"),
            "type": "audio",
            "channels": "2",
            "position": "0",
            "start": "0",
            "length": str(len(recording)),
            "source-0": left,
            "source-1": right,
            "master-source-0": left,
            "master-source-1": right,
        }
        ElementTree.SubElement(playlist, "Region", region)
    span = {"name": "session", "start": "0", "end": str(len(recording)), "flags": "IsSessionRange"}
    span |= {"id": str(next(ids)), "locked": "0"}
    ElementTree.SubElement(session.find("Locations"), "Location", span)
    for curve in session.iter("AutomationList"):
        if curve.find("events") is not None:
            curve.set("state", "Play")
    session.set("id-counter", str(next(ids)))
    tree.write(project / "song.ardour")


def change_state(project: Path, old: str, new: str, route: str = "*") -> None:
    tree = ElementTree.parse(project / "song.ardour")
    routes = "Routes/Route" if route == "*" else f"Routes/Route[@name='{route}']"
    for chunk in tree.iterfind(f"{routes}//vst3/chunk"):
        # A .vstpreset: a header that ends with the place of a list, the state, and that list.
        preset = base64.b64decode(chunk.text)
        (list_start,) = struct.unpack_from("<q", preset, 40)
        assert old.encode() in preset[48:list_start]
        state = preset[48:list_start].replace(old.encode(), new.encode())
        listing = struct.pack("<4si4sqq", b"List", 1, b"Comp", 48, len(state))
        preset = preset[:40] + struct.pack("<q", 48 + len(state)) + state + listing
        chunk.text = base64.b64encode(preset).decode()
    tree.write(project / "song.ardour")


def choose(project: Path, control: str, choice: int, route: str = "*") -> None:
    """In the saved state, since Ardour offers `mode` only in the plugin's window."""
    old, new = (f'"{control}":{{"i32":{value}}}' for value in (0, choice))
    change_state(project, old, new, route)


def last_latency(ardour: Any) -> int:
    return json.loads((ardour.home / "status").read_text().splitlines()[-1])["latency_samples"]


@pytest.mark.parametrize("mode", ["studio", "live"])
def test_the_export_lines_up_and_follows_the_curve(ardour, tmp_path, mode):
    recording, rate = soundfile.read(RECORDING)
    recording = between(recording[:, 0], 0, 6, rate) / 2
    project, script = tmp_path / "song", Path(__file__).with_name("make_project.lua")
    points = [number for time, pitch in CURVE for number in (round(time * rate), pitch)]
    ardour("ardour7-lua", "--", script, project, rate, *points)
    add_recording(project, recording, rate)
    if mode == "live":
        choose(project, "mode", 1)
    ardour("ardour7-export", "-b", "float", "-o", tmp_path / "export.wav", project, "song")
    latency = last_latency(ardour)
    assert latency > 0 and (latency <= 0.012 * rate) == (mode == "live")

    wet, dry = soundfile.read(tmp_path / "export.wav")[0].T

    assert lag(dry[: len(recording)], recording) == 0
    at_rest = [between(channel, 0.1, 1.3, rate) for channel in (wet, dry)]
    assert lag(*at_rest) == 0
    assert error_db(*at_rest) < -70
    for moment in [2, 2.5, 3, 4, 4.35, 4.7, 5.5]:
        parts = [between(channel, moment - 0.1, moment + 0.1, rate) for channel in (wet, dry)]
        heard = cents(*(frequency(part, rate) for part in parts)) / 100
        # Ardour reads a plugin's automation at the time of its output, not of its input.
        drawn = np.interp(moment - latency / rate, *zip(*CURVE, strict=True))
        assert heard == pytest.approx(drawn, abs=0.1), moment


def add_note(project: Path) -> None:
    """Middle C from 1 s to 2 s, on the track "keys"."""
    notes = [mido.Message(kind, note=60, time=960) for kind in ("note_on", "note_off")]
    mido.MidiFile(tracks=[notes]).save(project / "interchange/song/midifiles/keys.mid")
    tree = ElementTree.parse(project / "song.ardour")
    source = {"name": "keys.mid", "type": "midi", "flags": "", "origin": "", "id": "99000"}
    ElementTree.SubElement(tree.find("Sources"), "Source", source)
    region = {"name": "keys", "type": "midi", "id": "99001", "start": "b0", "length": "b11520@b0"}
    region |= {"source-0": "99000", "master-source-0": "99000"}
    ElementTree.SubElement(tree.find("Playlists/Playlist[@type='midi']"), "Region", region)
    tree.write(project / "song.ardour")


@pytest.mark.parametrize(("routing", "latencies_late"), [("bus", 0), ("sidechain", 1)])
def test_notes_are_on_time_through_a_bus_and_late_through_a_sidechain(
    ardour: Any, tmp_path: Path, routing: str, latencies_late: int
) -> None:
    """Ardour lines a sidechain up with the plugin's output, and not with its input."""
    project, script = tmp_path / "song", Path(__file__).with_name("make_midi_project.lua")
    ardour("ardour7-lua", "--", script, project, RATE, routing)
    add_recording(project, sine(440, 3)[0], RATE)
    add_note(project)
    choose(project, "midi-mode", 1)
    ardour("ardour7-export", "-b", "float", "-o", tmp_path / "export.wav", project, "song")
    is_sounding = np.abs(soundfile.read(tmp_path / "export.wav")[0][:, 0]) > 0.05
    late_samples = is_sounding.argmax() - RATE
    assert late_samples == pytest.approx(latencies_late * last_latency(ardour), abs=0.008 * RATE)


def test_a_guitar_on_one_track_steers_the_harmony_on_another(ardour: Any, tmp_path: Path) -> None:
    def hz(key: int) -> float:
        return 440 * 2 ** ((key - 69) / 12)

    chords = [(48, 55, 64), (53, 60, 69), (51, 58, 67)]
    guitar = np.concatenate([sum(sine(hz(key), 1)[0] / 3 for key in keys) for keys in chords])
    project, script = tmp_path / "song", Path(__file__).with_name("make_midi_project.lua")
    ardour("ardour7-lua", "--", script, project, RATE, "guitar")
    add_recording(project, sine(hz(72), 3)[0], RATE, guitar)
    choose(project, "midi-out", 2, "chords")
    for control in "scale", "follow", "voice1-degree":
        choose(project, control, 2, "bus")
    ardour("ardour7-export", "-b", "float", "-o", tmp_path / "export.wav", project, "song")

    harmony, dry = soundfile.read(tmp_path / "export.wav")[0].T
    assert error_db(between(dry, 0.1, 2.9), between(guitar, 0.1, 2.9)) < -60
    for bar, key in enumerate([76, 77, 75]):
        for start in bar + 0.15, bar + 0.85:
            assert abs(cents(frequency(between(harmony, start, start + 0.1)), hz(key))) < 10, start


def output_pins(project: Path) -> set[str]:
    pins = ElementTree.parse(project / "song.ardour").iterfind(".//OutputMap-0/Channelmap")
    return {pin.attrib["type"] for pin in pins}


@pytest.mark.parametrize(
    ("plugin", "routing"),
    [(RELEASED_CLASS_ID, "sidechain"), (RELEASED_CLASS_ID, "series"), ("Sinebank", "series")],
)
def test_notes_reach_every_instance_and_the_released_class_keeps_its_pins(
    ardour: Any, tmp_path: Path, plugin: str, routing: str
) -> None:
    """With any other pins, Ardour would wire a saved project anew, and both would fall silent."""
    project, script = tmp_path / "song", Path(__file__).with_name("make_midi_project.lua")
    ardour("ardour7-lua", "--", script, project, RATE, routing, plugin)
    assert output_pins(project) == ({"audio"} if plugin == RELEASED_CLASS_ID else {"audio", "midi"})
    add_recording(project, sine(440, 3)[0], RATE)
    add_note(project)
    choose(project, "midi-mode", 1)
    ardour("ardour7-export", "-b", "float", "-o", tmp_path / "export.wav", project, "song")
    played = soundfile.read(tmp_path / "export.wav")[0][:, 0]
    assert np.abs(between(played, 0, 0.9)).max() < 1e-4 < 0.05 < between(played, 1.2, 1.8).max()


def test_a_mono_track_is_shifted(ardour: Any, tmp_path: Path) -> None:
    project, script = tmp_path / "song", Path(__file__).with_name("make_midi_project.lua")
    ardour("ardour7-lua", "--", script, project, RATE, "mono")
    add_recording(project, sine(450, 2)[0], RATE)
    choose(project, "scale", 2)
    ardour("ardour7-export", "-b", "float", "-o", tmp_path / "export.wav", project, "song")
    for side in soundfile.read(tmp_path / "export.wav")[0].T:
        assert abs(cents(frequency(between(side, 0.5, 1.5)), 440)) < 2


@pytest.mark.parametrize("mode", [0, 1])
def test_an_edit_lies_at_its_place_in_the_song_at_any_latency(
    ardour: Any, tmp_path: Path, mode: int
) -> None:
    project, script = tmp_path / "song", Path(__file__).with_name("make_midi_project.lua")
    ardour("ardour7-lua", "--", script, project, RATE, "mono")
    add_recording(project, sine(440, 3)[0], RATE)
    choose(project, "mode", mode)
    edit = {"start_seconds": 1, "end_seconds": 2, "note": 69, "to": "mute"}
    edit |= {"vibrato": 1, "gain_db": 0, "formant_shift_semitones": 0}
    edit["hearing"] = {"solo": {"centre": 69, "lowest": 69, "highest": 69, "next": 69}}
    notes = json.dumps(json.dumps({"edits": [edit]}))
    change_state(project, '"notes":"null"', f'"notes":{notes}')
    ardour("ardour7-export", "-b", "float", "-o", tmp_path / "export.wav", project, "song")
    played = between(soundfile.read(tmp_path / "export.wav")[0][:, 0], 0.5, 2.5)
    peaks = np.abs(played).reshape(-1, RATE // 400).max(axis=1)
    quiet = 0.5 + np.flatnonzero(peaks < peaks.max() / 2) / 400
    assert np.abs(quiet[[0, -1]] - [1, 2]).max() < 0.008

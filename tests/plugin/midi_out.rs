//! What the plugin sends to a CLAP host, and that nothing leaves a note hanging.

use crate::active;
use sinebank::Control;
use sinebank_engine::song::HostPosition;
use sinebank_test_support::host::Event::{Choke, Midi, NoteOff, NoteOn, Set};
use sinebank_test_support::host::{Note, Plugin, Setup};
use sinebank_test_support::signals::*;

type Ending = fn(&mut Plugin);

/// The keys that are down at the other end, whether the pedal is, and whether the wheel is off centre.
fn left_sounding(plugin: &Plugin) -> (Vec<u8>, bool, bool) {
    let (mut keys, mut is_sustained, mut is_bent) = (Vec::new(), false, false);
    for &(_, message) in &plugin.sent {
        match message {
            [0x90, key, 1..=127] => keys.push(key),
            [0x80, key, _] => _ = keys.remove(keys.iter().position(|&it| it == key).unwrap()),
            [0xB0, 64, value] => is_sustained = value >= 64,
            [0xE0, low, high] => is_bent = [low, high] != [0, 64],
            _ => panic!("{message:?}"),
        }
    }
    (keys, is_sustained, is_bent)
}

#[test]
fn a_sung_note_comes_at_the_same_sample_in_any_blocks_and_in_place_of_incoming_ones() {
    let input = [[silence(0.2), vowel(57.25, 0.0, 0.4), silence(0.3)].concat()];
    let [short, long] = [37, 4096].map(|max_block_samples| {
        let setup = Setup {
            max_block_samples,
            ..Setup::MONO
        };
        let mut plugin = active(setup, "midi-out=melody");
        plugin.play(&input, &[(samples(0.4), NoteOn(Note::key(72)))]);
        (plugin.latency_samples(), std::mem::take(&mut plugin.sent))
    });
    assert_eq!(short, long);
    let (latency_samples, sent) = short;
    let (bends, notes): (Vec<(usize, [u8; 3])>, Vec<_>) =
        sent.iter().partition(|it| it.1[0] == 0xE0);
    let [(start, [0x90, 57, _]), (_, [0x80, 57, _])] = notes[..] else {
        panic!("{notes:?}");
    };
    assert!(
        (samples(0.19)..samples(0.24)).contains(&(start - latency_samples)),
        "{start}"
    );
    // A quarter of a semitone is an eighth of the way up.
    let (_, [_, _, high]) = bends.iter().rfind(|it| it.0 < samples(0.5)).unwrap();
    assert!((71..=72).contains(high), "{high}");
}

#[test]
fn incoming_midi_passes_through_while_it_is_off_or_bypassed() {
    let messages = [
        [0x93, 60, 99],
        [0xB0, 1, 17],
        [0xE2, 5, 70],
        [0xD0, 9, 0],
        [0x83, 60, 0],
    ];
    let timed = Vec::from_iter((100..).step_by(300).zip(messages));
    let events = Vec::from_iter(timed.iter().map(|&(at, message)| (at, Midi(message))));
    for settings in ["", "midi-mode=absolute", "midi-out=chords bypass=on"] {
        let mut plugin = active(Setup::MONO, settings);
        plugin.play(&[sine(440.0, 0.3)], &events);
        assert_eq!(plugin.sent, timed, "{settings}");
    }
}

#[test]
fn no_note_that_it_heard_hangs() {
    let endings: [(&str, Ending); 7] = [
        ("stop", |it| {
            it.player().position = HostPosition::Standing(0.3)
        }),
        ("reset", |it| it.player().reset()),
        ("suspension", |it| it.player().stop()),
        ("restart", |it| it.activate(Setup::MONO)),
        ("bypass", |it| {
            it.player().queue(0, Set(Control::BYPASS, 1.0))
        }),
        ("off", |it| {
            it.player().queue(0, Set(Control::MIDI_OUT, 0.0))
        }),
        ("mode", |it| it.player().queue(0, Set(Control::MODE, 1.0))),
    ];
    let sound = vowel(57.25, 0.0, 0.3);
    for notes in ["melody", "chords"] {
        for (name, ending) in endings {
            let mut plugin = active(Setup::MONO, &format!("midi-out={notes}"));
            plugin.player().position = HostPosition::Playing(0.0);
            plugin.play(std::slice::from_ref(&sound), &[]);
            assert_eq!(left_sounding(&plugin), (vec![57], false, notes == "melody"));
            ending(&mut plugin);
            // Far sooner than the silence could end it, and nothing begins again.
            for seconds in [0.02, 0.2] {
                plugin.play(&[silence(seconds)], &[]);
                assert_eq!(
                    left_sounding(&plugin),
                    (vec![], false, false),
                    "{notes}, {name}"
                );
            }
        }
    }
}

#[test]
fn no_note_that_passed_through_hangs() {
    let [c, e, g] = [60, 64, 67].map(Note::key);
    let played = [
        NoteOn(c),
        NoteOn(c),
        NoteOn(e),
        NoteOn(g),
        NoteOff(e),
        Choke(g),
    ];
    let played = played
        .into_iter()
        .chain([Midi([0xB0, 64, 127]), Midi([0xE0, 0, 0])]);
    let played = Vec::from_iter((0..).zip(played));
    let endings: [Ending; 2] = [
        |it| it.player().queue(0, Set(Control::MIDI_OUT, 2.0)),
        |it| it.player().reset(),
    ];
    for ending in endings {
        let mut plugin = active(Setup::MONO, "");
        plugin.play(&[silence(0.01)], &played);
        assert_eq!(left_sounding(&plugin), (vec![60, 60], true, true));
        ending(&mut plugin);
        plugin.play(&[silence(0.01)], &[]);
        assert_eq!(left_sounding(&plugin), (vec![], false, false));
    }
}

//! Loudness, width and mono.

use crate::player::*;
use sinebank_engine::controls::{Control, VOICE_COUNT, VoiceControl};
use sinebank_engine::presets::Preset;
use sinebank_test_support::{measure::*, signals::*};

/// Speech, a choir and a guitar, each about a second and a half long.
fn recordings() -> [Vec<f32>; 3] {
    let [[choir, _], [guitar, _]] = ["ambi_choir", "guit_em9"].map(recording);
    [low_speech(), choir, guitar[..samples(1.5)].to_vec()]
}

/// Of both sides' energy, with the time that echoes and clouds need to end.
fn gain_db(preset: &Preset, input: &[f32]) -> f64 {
    let controls = controls(preset);
    let lingers = preset.category == "Echoes" || controls.get(Control::SWARM_TIME) > 1000.0;
    let tail_seconds = if lingers { 2.0 } else { 0.25 };
    let output = play_with(preset, &then_silence(input, tail_seconds), &[]);
    relative_level_db(&output.concat(), &input.repeat(2))
}

/// A frozen sound has the level of one moment, so `Frozen Pad` has a test of its own.
#[test]
fn every_preset_is_as_loud_as_the_dry_sound() {
    let mut faults = Vec::new();
    for entry in library()
        .list()
        .iter()
        .filter(|entry| entry.name != "Frozen Pad")
    {
        let preset = preset(&entry.name);
        let gains_db = recordings().map(|input| gain_db(&preset, &input));
        // Singers in harmony have higher peaks than one who is as loud, and leave room for them.
        let room_db = if preset.category == "Harmony" {
            1.5
        } else {
            0.0
        };
        let mean_db = gains_db.iter().sum::<f64>() / 3.0;
        println!("{}: {mean_db:.2} {gains_db:.1?}", entry.name);
        let is_within =
            |gain_db: f64, most_db: f64| (-most_db - room_db..most_db).contains(&gain_db);
        if !(is_within(mean_db, 1.0) && gains_db.iter().all(|&it| is_within(it, 3.0))) {
            faults.push(format!("{}: {gains_db:.1?} dB", entry.name));
        }
    }
    assert_eq!(faults, [""; 0]);
}

/// `Reharmonise` is for loops, and adds no voice.
#[test]
fn no_harmony_takes_a_healthy_vocal_over_full_scale() {
    let voices = [low_speech(), sampled_vowel(57.0)].map(|it| scaled(&it, 0.75 / peak(&it)));
    for entry in library()
        .catalogue()
        .iter()
        .filter(|it| it.category == "Harmony" && it.name != "Reharmonise")
    {
        for voice in &voices {
            let loudest = peak(&play_with(&preset(&entry.name), voice, &[48, 52, 55, 60]).concat());
            assert!((0.5..1.0).contains(&loudest), "{}: {loudest}", entry.name);
        }
    }
}

#[test]
fn the_frozen_pad_holds_a_note_at_its_level_and_wide() {
    let note = &sampled_vowel(57.0)[..samples(0.4)];
    let [left, right] = play("Frozen Pad", &then_silence(note, 3.0));
    let held = [&left, &right].map(|side| &side[samples(1.0)..]);
    let (gain_db, likeness) = (
        level_db(&held.concat()) - level_db(note),
        correlation(held[0], held[1]),
    );
    println!("Frozen Pad: {gain_db:.2} [{likeness:.2}]");
    assert!(
        gain_db.abs() < 1.5 && likeness < 0.7,
        "{gain_db} dB, {likeness}"
    );
}

#[test]
fn choirs_and_shimmers_are_wide_from_a_mono_source() {
    for name in ["Choir", "Shimmer", "Gang Vocal", "String Section"] {
        for input in recordings() {
            let [left, right] = play(name, &then_silence(&input, 0.5));
            let likeness = correlation(&left, &right);
            println!("{name} is alike by {likeness:.2}");
            assert!(
                likeness < 0.7 && level_db(&left) > -50.0,
                "{name}: {likeness}"
            );
        }
    }
}

#[test]
fn doubling_does_not_pump_in_mono() {
    for name in ["Doubler", "Micro Pitch"] {
        for input in [sampled_vowel(57.0), recording("guit_em9")[0].clone()] {
            let sides = play(name, &input);
            let summed = mono(&sides);
            let moments = summed.chunks(samples(0.1)).zip(input.chunks(samples(0.1)));
            let loud = moments.filter(|(_, dry)| level_db(dry) > level_db(&input) - 6.0);
            let worst_db = loud
                .map(|(got, dry)| relative_level_db(got, dry).abs())
                .reduce(larger)
                .unwrap();
            println!("{name} strays by {worst_db:.1} dB");
            assert!(
                worst_db < 4.5 && correlation(&sides[0], &sides[1]) < 0.97,
                "{name}: {worst_db} dB"
            );
        }
    }
}

#[test]
fn the_midi_harmoniser_leaves_the_lead_at_its_level() {
    let lead = low_speech();
    assert!(relative_level_db(&play("MIDI Harmoniser", &lead)[0], &lead).abs() < 0.2);
}

#[test]
fn there_are_forty_with_the_first_releases_names_and_the_heavy_ones_say_so() {
    let entries = library().catalogue();
    assert!(entries.len() >= 40);
    let first = "Default, Octave Down, Octave Up, Drop Tuning, Sub Octave, Doubler, Power Chord, \
        Thirds in Key, Choir, Hard Tune, MIDI Harmoniser, Deep Voice, Small Voice, Shimmer, \
        Frozen Pad, Metallic, Classic Watery";
    for name in first.split(", ") {
        assert!(entries.iter().any(|entry| entry.name == name), "{name}");
    }
    for entry in entries {
        let controls = controls(&preset(&entry.name));
        let voices = (0..VOICE_COUNT)
            .filter(|&voice| controls.is_on(Control::voice(voice, VoiceControl::On)));
        let is_heavy = voices.count() as f32 * controls.get(Control::SWARM) > 32.0;
        assert_eq!(
            entry.description.contains("Takes a GPU or several cores"),
            is_heavy,
            "{}",
            entry.name
        );
        assert!(
            !entry.category.is_empty() && !entry.description.is_empty(),
            "{}",
            entry.name
        );
    }
}

//! Each preset does what its description says, to a real vowel held on a note.

use crate::player::*;
use sinebank_test_support::{measure::*, signals::*};

/// Middle C, and the D above it.
const C: f64 = 60.0;
const D: f64 = 62.0;

fn heard(name: &str, input: &[f32], tail_seconds: f64) -> Vec<f32> {
    mono(&play(name, &then_silence(input, tail_seconds)))
}

/// A note stands out when it has 5 dB more than the semitone on either side.
#[track_caller]
fn assert_notes(name: &str, sound: &[f32], notes: impl Iterator<Item = f64>) {
    let spectrum = Spectrum::of(sound);
    for note in notes {
        let [below, at, above] = [-1.0, 0.0, 1.0].map(|step| spectrum.share_db(note + step));
        assert!(
            at > -24.0 && at > larger(below, above) + 5.0,
            "{name}, {note}: {below:.1}, {at:.1}, {above:.1} dB"
        );
    }
}

#[test]
fn a_transposition_replaces_the_note() {
    let input = sampled_vowel(C);
    for (name, semitones) in [
        ("Octave Up", 12.0),
        ("Singer Up a Tone", 2.0),
        ("Drop Tuning", -2.0),
        ("Baritone Guitar", -5.0),
        ("Male to Female", 9.0),
        ("Female to Male", -9.0),
        ("Deep Voice", -5.0),
        ("Small Voice", 6.0),
        ("Robot", -3.0),
    ] {
        let output = heard(name, &input, 0.0);
        assert_notes(name, &output, [C + semitones].into_iter());
        assert!(Spectrum::of(&output).share_db(C) < -22.0, "{name}");
    }
}

#[test]
fn harmonies_and_echoes_sing_their_intervals_in_c_major() {
    for (name, note, intervals) in [
        ("Octave Down", C, &[-12.0][..]),
        ("Sub Octave", C, &[0.0, -12.0]),
        ("Power Chord", C, &[0.0, 7.0, -12.0]),
        ("Thirds in Key", C, &[0.0, 4.0]),
        ("Thirds in Key", D, &[0.0, 3.0]),
        ("Sixths Below", C, &[0.0, -8.0]),
        ("Sixths Below", D, &[0.0, -9.0]),
        ("Three-Part Harmony", D, &[0.0, 3.0, -5.0]),
        ("Four-Part Harmony", C, &[0.0, 4.0, 7.0, -12.0]),
        ("Octave Stack", C, &[0.0, -12.0, 12.0]),
        ("Choir", C, &[0.0, -12.0, 12.0]),
        ("Stadium", C, &[0.0, -12.0]),
        ("Monster", C, &[-17.0]),
        ("Arpeggio in Key", D, &[0.0, 3.0, 7.0]),
        ("Falling Echoes", C, &[0.0, -2.0, -4.0]),
        ("Rising Fifths", C, &[0.0, 7.0, 14.0]),
        ("Octave Ping-Pong", C, &[0.0, -12.0, 12.0]),
    ] {
        let output = heard(name, &sampled_vowel(note), 0.8);
        assert_notes(
            name,
            &output,
            intervals.iter().map(|interval| note + interval),
        );
    }
}

#[test]
fn the_midi_presets_sing_the_held_notes_beside_the_lead() {
    for name in ["MIDI Harmoniser", "MIDI Choir", "Lead and Keys"] {
        let output = mono(&play_with(&preset(name), &sampled_vowel(C), &[63, 67]));
        assert_notes(name, &output, [C, 63.0, 67.0].into_iter());
    }
}

#[test]
fn the_following_presets_go_to_the_held_chord() {
    for (name, notes) in [
        ("Follow the Chords", &[D, 66.0, 57.0][..]),
        ("Reharmonise", &[D]),
    ] {
        let sung = if notes.len() == 1 { D + 1.0 } else { D };
        let output = mono(&play_with(
            &preset(name),
            &sampled_vowel(sung),
            &[50, 54, 57],
        ));
        assert_notes(name, &output, notes.iter().copied());
    }
}

#[test]
fn the_tunings_presets_have_their_own_thirds() {
    for (name, third) in [("Just Intonation", 63.863), ("Maqam Rast", 63.545)] {
        let output = heard(name, &sampled_vowel(C + 4.0), 0.0);
        let pitch = Spectrum::of(&output).centroid(63.0..64.5);
        assert!((pitch - third).abs() < 0.06, "{name}: {pitch}");
    }
}

#[test]
fn tuning_brings_a_flat_note_home() {
    let input = sampled_vowel(D - 0.35);
    let error_cents =
        |sound: &[f32]| 100.0 * (Spectrum::of(sound).centroid(D - 0.7..D + 0.5) - D).abs();
    assert!(error_cents(&input) > 28.0);
    for (name, most_cents) in [
        ("Natural Tune", 8.0),
        ("Tight Tune", 5.0),
        ("Hard Tune", 5.0),
        ("Pentatonic Steps", 5.0),
        ("Stage Tune", 5.0),
        ("Lead and Keys", 5.0),
    ] {
        let error_cents = error_cents(&heard(name, &input, 0.0));
        assert!(error_cents < most_cents, "{name}: {error_cents} cents");
    }
}

#[test]
fn natural_tuning_keeps_the_vibrato_and_hard_tuning_flattens_it() {
    let input = harmonics(1.5, &[(1, 0.3)], vibrato(440.0, 0.4, 5.5));
    let depth_cents = |sound: &[f32]| {
        let moments = sound[samples(0.5)..samples(1.4)].chunks_exact(samples(0.03));
        let errors = moments.map(|moment| cents(frequency_hz(moment, RATE_HZ), 440.0).abs());
        errors.reduce(larger).unwrap()
    };
    let [natural, hard] = ["Natural Tune", "Hard Tune"]
        .map(|name| depth_cents(&heard(name, &input, 0.0)) / depth_cents(&input));
    assert!(natural > 0.8 && hard < 0.3, "{natural} and {hard} of it");
}

#[test]
fn shimmers_lie_above_the_sound_and_the_climbing_one_goes_on_rising() {
    let input = &sampled_vowel(C)[..samples(0.35)];
    let height = |sound: &[f32]| {
        Spectrum::of(sound).centroid(40.0..130.0) - Spectrum::of(input).centroid(40.0..130.0)
    };
    assert!(height(&heard("Shimmer", input, 1.0)[samples(0.6)..]) > 10.0);
    // A vowel's harmonics would climb past the preset's high cut, and hold the centroid back.
    let output = heard("Climbing Shimmer", &sine(note_hz(C), 0.35), 1.6);
    let heights = [0.5, 1.0, 1.5].map(|from| {
        Spectrum::of(&output[samples(from)..samples(from + 0.3)]).centroid(40.0..130.0) - C
    });
    assert!(
        heights[0] > 8.0 && heights[1] > heights[0] + 5.0 && heights[2] > heights[1] + 5.0,
        "{heights:?}"
    );
}

#[test]
fn clouds_spread_a_note_in_pitch_or_in_time() {
    let input = sampled_vowel(C);
    for name in ["Cluster", "Ghost"] {
        let spectrum = Spectrum::of(&heard(name, &input, 0.3));
        assert!(
            spectrum.share_db(C + 3.0) > spectrum.share_db(C) - 6.0,
            "{name}"
        );
    }
    let cloud = heard("Slow Cloud", &input, 1.2);
    assert!(level_db(&cloud[input.len() + samples(0.5)..]) > level_db(&input) - 12.0);
}

#[test]
fn spectral_presets_move_or_drop_the_partials_that_they_name() {
    let input = sampled_vowel(C);
    let dry = Spectrum::of(&input);
    for (name, lost) in [
        ("Metallic", C),
        ("Bell Voice", C + 19.0),
        ("Hollow Reed", C + 12.0),
        ("Upside Down", C),
        ("Endless Rise", C),
        ("Tape Sag", C + 12.0),
        ("Converging Swarm", C),
    ] {
        let change_db = Spectrum::of(&heard(name, &input, 0.0)).share_db(lost) - dry.share_db(lost);
        assert!(change_db < -6.0, "{name}: {change_db:.1} dB");
    }
}

/// It takes four steps to a beat at 120 beats a minute, from the second harmonic up.
#[test]
fn the_overtone_singer_brings_out_one_harmonic_after_another() {
    let input = sampled_vowel(C);
    let output = heard("Overtone Singer", &input, 0.0);
    for step in 1..4 {
        let moment = samples(0.125 * f64::from(step))..samples(0.125 * f64::from(step) + 0.1);
        let note = C + 12.0 * (f64::from(step) + 2.0).log2();
        let [wet_db, dry_db] =
            [&output, &input].map(|sound| Spectrum::of(&sound[moment.clone()]).share_db(note));
        assert!(
            wet_db > dry_db + 4.0,
            "{step}: {wet_db:.1} and {dry_db:.1} dB"
        );
    }
}

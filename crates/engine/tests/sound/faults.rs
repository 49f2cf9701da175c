//! Faults that users report in pitch shifters.

use sinebank_engine::controls::Control;
use sinebank_test_support::{measure::*, rig::*, signals::*};

#[test]
fn a_source_keeps_its_place_between_the_speakers() {
    let left = Source::new(4).mix();
    for mode in MODES {
        // Centred, panned, and in opposite polarity.
        for pan in [1.0, 0.3, -1.0] {
            let setup = Setup::new(mode).pitch(-5.0);
            let [got_left, got_right] = setup.stereo([&left, &scaled(&left, pan)]);
            assert!(
                null_db(&got_right, &scaled(&got_left, pan)) < -80.0,
                "{mode}, {pan}"
            );
            assert!(
                relative_level_db(&got_left, &setup.mono(&left)).abs() < 0.2,
                "{mode}, {pan}"
            );
        }
    }
}

#[test]
fn nothing_leaks_into_a_silent_channel() {
    let sound = Source::new(5).mix();
    for mode in MODES {
        let [left, right] = Setup::new(mode)
            .pitch(7.0)
            .stereo([&sound, &vec![0.0; sound.len()]]);
        assert!(relative_level_db(&right, &left) < -110.0, "{mode}");
    }
}

#[test]
fn a_real_mix_keeps_its_balance_of_mid_and_side() {
    let mid_over_side_db = |[left, right]: &[Vec<f32>; 2]| {
        let [mid, side] = [1.0, -1.0].map(|sign| sum([left.clone(), scaled(right, sign)]));
        relative_level_db(&mid, &side)
    };
    for name in ["guit_em9", "loop_garzul", "ambi_choir"] {
        let input = recording(name);
        for (mode, semitones) in [(STUDIO, -7.0), (STUDIO, 4.0), (LIVE, -7.0), (LIVE, 4.0)] {
            let got = Setup::new(mode)
                .at_rate(44_100)
                .pitch(semitones)
                .stereo([&input[0], &input[1]]);
            let change = mid_over_side_db(&got) - mid_over_side_db(&input);
            assert!(
                change.abs() < 1.0,
                "{name}, {mode}, {semitones}: {change:.2} dB"
            );
        }
    }
}

#[test]
fn each_note_of_an_open_e_chord_holds_steady_an_octave_down() {
    const SIZE: usize = 16_384;
    let notes = [82.41, 123.47, 164.81, 207.65, 246.94, 329.63];
    let chord = sum(notes.map(|hz| sine(hz, 3.0)));
    for mode in [STUDIO, LIVE] {
        let frames = spectrogram(
            middle(&Setup::new(mode).pitch(-12.0).mono(&chord), RATE),
            SIZE,
            1,
        );
        for hz in notes {
            let bin = (hz / 2.0 / f64::from(RATE) * SIZE as f64).round() as usize;
            for bins in &frames {
                let power: f64 = bins[bin - 1..=bin + 1].iter().map(|bin| bin * bin).sum();
                let level = 10.0 * (power / (1.5 * (0.25 * SIZE as f64 / 4.0).powi(2))).log10();
                assert!(level.abs() < 0.3, "{mode}, {hz} Hz: {level:.2} dB");
            }
        }
    }
}

#[test]
fn what_is_shifted_past_nyquist_does_not_come_back() {
    for mode in MODES {
        for (hz, semitones) in [
            (12_100.0, 12.0),
            (17_000.0, 7.0),
            (23_800.0, 0.2),
            (3_000.0, 48.0),
        ] {
            let input = sine(hz, 1.5);
            let got = Setup::new(mode).pitch(semitones).mono(&input);
            let level = relative_level_db(middle(&got, RATE), middle(&input, RATE));
            assert!(
                level < -60.0,
                "{mode}, {hz} Hz by {semitones}: {level:.1} dB"
            );
        }
    }
}

#[test]
fn a_sine_keeps_its_level_and_lands_on_pitch_at_any_shift_window_and_rate() {
    for (mode, most_db) in [(STUDIO, 0.1), (LIVE, 0.1), (CLASSIC, 0.5)] {
        let shifts = [-36.0, -12.0, -0.3, 1.0, 12.0, 24.0, 48.0]
            .map(|semitones| (Setup::new(mode), semitones));
        let windows =
            (0..6).map(|window| (Setup::new(mode).with(Control::WINDOW, window as f32), 7.0));
        let rates = [8_000, 22_050, 44_100, 192_000, 352_800]
            .map(|rate| (Setup::new(mode).at_rate(rate), 7.0));
        for (case, (setup, semitones)) in shifts.into_iter().chain(windows).chain(rates).enumerate()
        {
            let rate = setup.format.sample_rate_hz as usize;
            let input = sine_at(rate as f64, 440.0, 2 * rate);
            let got = setup.pitch(semitones).mono(&input);
            let [got, input] = [&got, &input].map(|all| &all[rate / 2..][..rate]);
            let level = relative_level_db(got, input);
            let cents = cents(frequency_hz(got, rate as f64), 440.0 * ratio(semitones));
            assert!(
                level.abs() < most_db && cents.abs() < 1.0,
                "{mode}, case {case}: {level:.2} dB, {cents:.2} cents"
            );
        }
    }
}

#[test]
fn a_recording_keeps_its_level_at_any_shift() {
    for name in ["guit_em9", "loop_amen", "ambi_choir"] {
        let [input, _] = recording(name);
        for mode in [STUDIO, LIVE] {
            for semitones in [-12.0, -3.0, 5.0, 12.0] {
                let level = relative_level_db(
                    &Setup::new(mode)
                        .at_rate(44_100)
                        .pitch(semitones)
                        .mono(&input),
                    &input,
                );
                assert!(
                    level.abs() < 1.0,
                    "{name}, {mode}, {semitones}: {level:.2} dB"
                );
            }
        }
    }
}

#[test]
fn a_held_note_does_not_flinch_at_hits_far_above_it() {
    let held = sine(110.0, 1.5);
    let drums = Source::new(2).shifted(12.0).drums();
    for mode in [STUDIO, LIVE] {
        let got = Setup::new(mode)
            .pitch(3.0)
            .mono(&sum([held.clone(), drums.clone()]));
        let (dip, _) = level_range_db(&got, &held);
        assert!(dip > -0.5, "{mode}: {dip:.2} dB");
    }
}

fn ahead(hits: &[f32], gain: f32, lead_ms: usize) -> Vec<f32> {
    let mut early = scaled(hits, gain);
    early.rotate_left(lead_ms * RATE as usize / 1000);
    early
}

/// Resamplers and codecs leave such traces ahead of an attack, and so does a pick on a string.
#[test]
fn a_faint_sound_just_before_a_hit_does_not_blunt_it() {
    let drums = Source::new(3).drums();
    for mode in [STUDIO, LIVE] {
        let setup = Setup::new(mode).pitch(7.0);
        let clean = setup.mono(&drums);
        for lead_ms in [3, 6, 12, 25] {
            let forerunner = ahead(&drums, 1e-3, lead_ms);
            let null = null_db(&setup.mono(&sum([drums.clone(), forerunner])), &clean);
            assert!(null < -12.0, "{mode}, {lead_ms} ms ahead: {null:.1} dB");
        }
    }
}

/// A soft hit, and the full one just after it. A smeared attack scores above −6 dB.
#[test]
fn the_second_hit_of_a_flam_keeps_its_attack() {
    for (seed, (grace_gain, lead_ms, semitones)) in (20..).zip([
        (0.1, 4, 7.0),
        (0.1, 12, -12.0),
        (0.3, 10, 3.0),
        (0.3, 20, -5.0),
        (0.5, 28, 7.0),
    ]) {
        let flam = |semitones| {
            let hits = |seed| Source::new(seed).shifted(semitones).drums();
            let grace_notes = ahead(&hits(seed + 10), grace_gain, lead_ms);
            sum([hits(seed), grace_notes])
        };
        let (input, ideal) = (flam(0.0), flam(semitones));
        for mode in [STUDIO, LIVE] {
            let got = Setup::new(mode).pitch(semitones).mono(&input);
            let error = spectral_error_db(&got, &ideal, 128, RATE);
            assert!(error < -8.0, "{mode}, {lead_ms} ms apart: {error:.1} dB");
        }
    }
}

#[test]
fn a_click_keeps_its_level_wherever_it_falls_in_a_hop() {
    // Five samples later in the hop each time, at the default window.
    const SPACING: usize = 12 * 768 + 5;
    let mut stretch = vec![0.0; SPACING];
    stretch[SPACING / 2] = 0.9;
    for (mode, window) in [STUDIO, LIVE]
        .into_iter()
        .flat_map(|mode| (0..6u8).map(move |window| (mode, f32::from(window))))
    {
        let setup = Setup::new(mode).with(Control::WINDOW, window).pitch(-5.0);
        let got = setup.mono(&stretch.repeat(52));
        for (index, got) in got.chunks(SPACING).enumerate() {
            let level = relative_level_db(got, &stretch);
            assert!(
                level.abs() < 2.0,
                "{mode}, window {window}, click {index}: {level:.1} dB"
            );
        }
    }
}

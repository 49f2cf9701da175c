//! A real speaking voice, shifted with its formants kept.

use sinebank_engine::controls::Control;
use sinebank_test_support::{measure::*, rig::*, signals::*};
use std::f64::consts::TAU;
use std::ops::Range;

fn kept(mode: &str, semitones: f32) -> Setup {
    (Setup::new(mode).pitch(semitones)).with(Control::FORMANTS, 100.0)
}

fn db(power_ratio: f64) -> f64 {
    10.0 * power_ratio.log10()
}

#[test]
fn a_tiny_shift_swallows_no_consonant() {
    let input = speech();
    let before = band_powers(&input, 2000..16_000);
    let least = before.iter().copied().fold(0.0, larger) * 1e-3;
    for mode in [STUDIO, LIVE] {
        let plain = band_powers(&Setup::new(mode).pitch(0.01).mono(&input), 2000..16_000);
        let after = band_powers(&kept(mode, 0.01).mono(&input), 2000..16_000);
        let heard = (0..before.len()).filter(|&frame| before[frame] > least);
        let changes = heard.map(|frame| db(after[frame] / plain[frame]).abs());
        let change = changes.fold(0.0, larger);
        assert!(change < 0.9, "{mode}: {change:.1} dB");
    }
}

#[test]
fn sibilants_and_breath_stay_where_they_were() {
    let input = speech();
    for mode in [STUDIO, LIVE] {
        for semitones in [-7.0, 12.0] {
            let output = kept(mode, semitones).mono(&input);
            for band in [4000..7000, 7000..11_000, 11_000..16_000] {
                let power = |it: &[f32]| band_powers(it, band.clone()).iter().sum::<f64>();
                let change = db(power(&output) / power(&input));
                assert!(
                    change.abs() < 1.5,
                    "{mode}, {semitones}, {band:?}: {change:.1} dB"
                );
            }
        }
    }
}

/// With their phases scattered, these harmonics would have 8 dB less of a peak.
#[test]
fn harmonics_stay_in_step_so_that_the_pulse_is_kept() {
    let input = pulses(1.5, vibrato(140.0, 1.0, 3.0), |_, _| 0.02);
    let crest_db = |it: &[f32]| 20.0 * peak(it).log10() - level_db(it);
    for mode in [STUDIO, LIVE] {
        for semitones in [-5.0, 4.0] {
            let output = Setup::new(mode).pitch(semitones).mono(&input);
            for part in output[samples(0.5)..samples(1.4)].chunks(4800) {
                let loss = crest_db(&input) - crest_db(part);
                assert!(loss < 2.0, "{mode}, {semitones}: {loss:.1} dB");
            }
        }
    }
}

#[test]
fn a_second_note_comes_and_goes_with_no_click_or_dip() {
    let note = sum([1.0, 2.0, 3.0].map(|number| scaled(&sine(180.0 * number, 2.5), 0.5)));
    let swell = |(n, sample): (usize, &f32)| {
        let way = ((n as f64 / 48e3 - 0.6) / 0.8).clamp(0.0, 1.0);
        0.3 * sample * (TAU / 2.0 * way).sin().powi(2) as f32
    };
    let input = sum([
        note,
        sine(447.0, 2.5).iter().enumerate().map(swell).collect(),
    ]);
    for (mode, limit_db) in [
        (STUDIO, -100.0),
        (LIVE, -60.0),
        ("mode=live live-latency=4", -70.0),
    ] {
        let output = Setup::new(mode).pitch(5.0).mono(&input);
        let heard = middle(&output, RATE);
        let (click, (low, high)) = (click_db(heard, 4000.0), level_range_db(&output, &input));
        assert!(click < limit_db, "{mode}: {click:.1} dB");
        assert!(-1.5 < low && high < 1.5, "{mode}: {low:.1} to {high:.1} dB");
    }
}

/// The last note, ringing in the room, lies between two harmonics of this one.
#[test]
fn a_partial_off_the_harmonics_stays_in_tune() {
    let voice = pulses(1.0, |_| 200.0, |_, _| 0.02);
    let input = sum([voice, scaled(&sine(1290.0, 1.0), 0.02)]);
    for mode in [STUDIO, LIVE] {
        let output = kept(mode, 5.0).mono(&input);
        let level = |sound, hz| tone_level_db(span(sound, 0.4, 0.9), hz);
        let change = level(&output, 1290.0 * ratio(5.0)) - level(&input, 1290.0);
        assert!(change.abs() < 3.0, "{mode}: {change:.1} dB");
    }
}

/// It is voiced only once the note before has gone, and its harmonics are then out of step.
#[test]
fn a_held_note_does_not_waver_after_a_slur() {
    let fade = |time: f64| (1.0 - time / 0.3125).max(0.0);
    let held = |hz: f64| pulses(1.5, |_| hz, |time, it| (1.0 - fade(time)) * 0.1 * hz / it);
    let before = pulses(1.5, |_| 240.0, |time, hz| fade(time) * 24.0 / hz);
    let input = sum([held(220.0), before]);
    let output = Setup::new(STUDIO).pitch(3.0).mono(&input);
    let [got, ideal] = [output, held(220.0 * ratio(3.0))]
        .map(|it| spectrogram(span(&it, 0.35, 1.4), 4096, 1).concat());
    let error = shape_error_db(&got, &ideal);
    assert!(error < -40.0, "{error:.1} dB");
}

/// `level_db` is a function of time and frequency.
fn sung(level_db: impl Fn(f64, f64) -> f64) -> Vec<f32> {
    let amplitude = |time, hz| 10_f64.powf(level_db(time, hz) / 20.0);
    pulses(1.5, vibrato(200.0, 0.3, 5.0), amplitude)
}

fn resonance_db(hz: f64, centre_hz: f64) -> f64 {
    22.0 * (-((hz - centre_hz) / 400.0).powi(2)).exp()
}

/// The most that a band's power changes in any frame, once the note has settled.
fn worst_change_db(output: &[f32], input: &[f32], hz: Range<usize>) -> f64 {
    let [after, before] = [output, input].map(|it| band_powers(&it[24_000..62_400], hz.clone()));
    let changes = after.iter().zip(before).map(|(a, b)| db(a / b).abs());
    changes.fold(0.0, larger)
}

#[test]
fn a_faint_formant_is_rebuilt_from_the_valley_beside_it() {
    let input = sung(|_, hz| (-hz / 20.0).max(-80.0) + resonance_db(hz, 3500.0));
    for mode in [STUDIO, LIVE] {
        let change = worst_change_db(&kept(mode, -5.0).mono(&input), &input, 3000..4000);
        assert!(change < 2.0, "{mode}: {change:.1} dB");
    }
}

#[test]
fn a_formant_that_swells_and_fades_quickly_is_followed() {
    let swell = |time: f64| 0.5 + 0.5 * (TAU * 8.0 * time).sin();
    let input = sung(|time, hz| swell(time) * resonance_db(hz, 2000.0) - 45.0);
    for mode in [STUDIO, LIVE] {
        let change = worst_change_db(&kept(mode, -5.0).mono(&input), &input, 1700..2300);
        assert!(change < 2.5, "{mode}: {change:.1} dB");
    }
}

//! What a stretch must keep: glides, low notes, hits and voices.

use sinebank_engine::{controls::Controls, render_clip};
use sinebank_test_support::{measure::*, signals::*};

fn stretched(sound: &[f32], stretch: f64) -> Vec<f32> {
    let output = render_clip(&[sound], RATE, &Controls::default(), stretch);
    output.unwrap().remove(0)
}

fn peak_rise_db(got: &[f32], input: &[f32]) -> f32 {
    20.0 * (peak(got) / peak(input)).log10()
}

/// The share of the power that lies over 140 Hz from each moment's loudest frequency.
fn off_tone_db(sound: &[f32]) -> f64 {
    let (mut off, mut all) = (0.0, 0.0);
    for frame in spectrogram(sound, 2048, 1) {
        let top = (0..frame.len()).max_by(|&a, &b| frame[a].total_cmp(&frame[b]));
        for (bin, magnitude) in frame.iter().enumerate() {
            all += magnitude * magnitude;
            off += magnitude * magnitude * f64::from(bin.abs_diff(top.unwrap()) >= 6);
        }
    }
    10.0 * (off / all).log10()
}

#[test]
fn a_gliding_tone_stays_a_tone() {
    for (from_hz, hz_per_second, hiss, stretch) in [
        (3000.0, 5000.0, 0.0, 1.5),
        (3000.0, 5000.0, 0.0, 3.0),
        (9000.0, -5000.0, 0.02, 4.0),
        (1000.0, 12_000.0, 0.0, 8.0),
    ] {
        let tone = harmonics(0.4, &[(1, 0.3)], |time| from_hz + hz_per_second * time);
        let input = mix(&tone, &noise(1, 0.4), hiss);
        let got = stretched(&input, stretch);
        let off_db = off_tone_db(span(&got, 0.05 * stretch, 0.35 * stretch));
        assert!(off_db < -30.0, "{stretch}: {off_db} dB");
        let rise_db = peak_rise_db(&got, &input);
        assert!(rise_db < 4.0, "{stretch}: the peak rose by {rise_db} dB");
    }
}

#[test]
fn a_low_sawtooth_keeps_its_peaks() {
    for (hz, stretch) in [(41.2, 1.25), (41.2, 2.0), (27.5, 1.5), (32.7, 4.0)] {
        let sample = |n: usize| 0.25 - 0.5 * (hz * n as f64 / RATE_HZ).fract() as f32;
        let saw = Vec::from_iter((0..samples(0.4)).map(sample));
        let got = stretched(&saw, stretch);
        let rise_db = peak_rise_db(span(&got, 0.0, 0.3 * stretch), &saw);
        assert!(rise_db < 5.0, "{hz} Hz at {stretch}: {rise_db} dB");
    }
}

#[test]
fn a_hit_after_a_faint_noise_is_whole_and_on_time() {
    const HIT_SECONDS: f64 = 0.2;
    for (seed, lead_seconds) in (1..).zip([0.01, 0.014, 0.02]) {
        let mut input = silence(HIT_SECONDS - lead_seconds);
        // It swells, so that the hit is no second onset.
        let faint = noise(seed, lead_seconds);
        let swell = |n: usize| 0.1 * 6f32.powf(n as f32 / faint.len() as f32);
        input.extend(faint.iter().enumerate().map(|(n, it)| it * swell(n)));
        let hit = (0..samples(0.2)).map(|n| 0.8 * (-0.01 * n as f32).exp() * (n as f32).cos());
        input.extend(hit);
        for stretch in [0.25, 0.5, 2.0, 4.0] {
            let got = stretched(&input, stretch);
            let (rise_db, case) = (peak_rise_db(&got, &input), (lead_seconds, stretch));
            assert!(rise_db.abs() < 1.0, "{case:?}: {rise_db} dB");
            let late_seconds = loudest_index(&got) as f64 / RATE_HZ - HIT_SECONDS * stretch;
            assert!(late_seconds.abs() < 0.004, "{case:?}: {late_seconds} s");
        }
    }
}

/// The mean harmonics-to-noise ratio of the loud and pitched moments, from one period to the next.
fn harmonicity_db(sound: &[f32]) -> f32 {
    let low = Vec::from_iter(sound.chunks(3).map(|it| it.iter().sum::<f32>() / 3.0));
    let (length, least_peak) = (200, 0.1 * peak(&low));
    let moments = low.windows(2 * length).step_by(length / 4);
    let likenesses = moments
        .filter(|it| peak(&it[..length]) > least_peak)
        .map(|it| {
            let likeness = |lag: usize| correlation(&it[..length], &it[lag..][..length]);
            (50..length).map(likeness).fold(0.0, f32::max)
        });
    let pitched = likenesses.filter(|&it| it > 0.5);
    let ratios = Vec::from_iter(pitched.map(|it| 10.0 * (it / (1.0 - it)).log10()));
    ratios.iter().sum::<f32>() / ratios.len() as f32
}

#[test]
fn speech_that_is_sped_up_stays_clear() {
    let voices = [speech(), low_speech()];
    // Without the averaging of periods, they lose about 2.5 and 4 dB.
    for (stretch, most_db) in [(2.0 / 3.0, 1.5), (0.5, 2.6)] {
        let loss = |it: &Vec<f32>| harmonicity_db(it) - harmonicity_db(&stretched(it, stretch));
        let lost_db = voices.iter().map(loss).sum::<f32>() / 2.0;
        assert!(lost_db < most_db, "{stretch}: {lost_db} dB");
    }
}

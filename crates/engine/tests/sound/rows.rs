//! Holds each row of the scoreboard a little above where it stands on these shorter signals.

use sinebank_engine::controls::Control;
use sinebank_test_support::{measure::*, rig::*, short_or_long, signals::*};

const SHIFTS: [f32; 6] = [-12.0, -5.0, -2.0, 3.0, 7.0, 12.0];

/// Given the shifter, the source, and the source as it should come out.
type Row = fn(Setup, Source, Source) -> f64;

fn score(row: Row, mode: &str, rate: u32) -> f64 {
    let scores = (0..).zip(SHIFTS).map(|(index, semitones)| {
        let source = Source {
            rate,
            ..Source::new(7 + 10 * index)
        };
        row(
            Setup::new(mode).pitch(semitones).at_rate(rate),
            source,
            source.shifted(semitones),
        )
    });
    scores.sum::<f64>() / SHIFTS.len() as f64
}

/// Scores must not depend on the sample rate, so in the soak the limits hold at all three.
fn hold(row: Row, studio_limit: f64, live_limit: f64) {
    for rate in short_or_long(vec![RATE], vec![RATE, 44_100, 96_000]) {
        for (mode, limit) in [(STUDIO, studio_limit), (LIVE, live_limit)] {
            let score = score(row, mode, rate);
            println!("{mode} at {rate} Hz: {score:.2}");
            assert!(score < limit, "{mode} at {rate} Hz: {score:.2}");
        }
    }
}

fn spectral(
    setup: Setup,
    source: Source,
    ideal: Source,
    make: fn(Source) -> Vec<f32>,
    size: usize,
) -> f64 {
    spectral_error_db(&setup.mono(&make(source)), &make(ideal), size, source.rate)
}

fn around(samples: &[f32], rate: u32, from_seconds: f64, to_seconds: f64) -> &[f32] {
    &samples[(from_seconds * f64::from(rate)) as usize..(to_seconds * f64::from(rate)) as usize]
}

#[test]
fn soak_tone() {
    hold(
        |setup, source, ideal| spectral(setup, source, ideal, Source::tone, 8192),
        -90.0,
        -80.0,
    );
}

#[test]
fn soak_bass() {
    hold(
        |setup, source, ideal| spectral(setup, source, ideal, Source::bass, 8192),
        -58.0,
        -41.0,
    );
}

#[test]
fn soak_chord() {
    hold(
        |setup, source, ideal| spectral(setup, source, ideal, Source::chord, 8192),
        -42.5,
        -28.5,
    );
}

#[test]
fn soak_vibrato() {
    hold(
        |setup, source, ideal| spectral(setup, source, ideal, Source::vibrato, 1024),
        -37.0,
        -26.5,
    );
}

#[test]
fn soak_plucks() {
    hold(
        |setup, source, ideal| spectral(setup, source, ideal, Source::plucks, 1024),
        -23.2,
        -20.2,
    );
}

#[test]
fn soak_mix() {
    hold(
        |setup, source, ideal| spectral(setup, source, ideal, Source::mix, 8192),
        -18.0,
        -13.3,
    );
}

#[test]
fn soak_smear_ms() {
    let row: Row = |setup, source, ideal| {
        let sounds = [setup.mono(&source.drums()), ideal.drums()];
        let distances = HIT_SECONDS.map(|hit| {
            let [got, ideal] = sounds
                .each_ref()
                .map(|sound| around(sound, source.rate, hit - 0.1, hit + 0.15));
            let (totals, mut lead) = ([energy(got), energy(ideal)], 0.0);
            let leads = got.iter().zip(ideal).map(|(&got, &ideal)| {
                lead += energy(&[got]) / totals[0] - energy(&[ideal]) / totals[1];
                lead.abs()
            });
            leads.sum::<f64>() * 1000.0 / f64::from(source.rate)
        });
        distances.iter().sum::<f64>() / distances.len() as f64
    };
    hold(row, 0.42, 0.48);
}

#[test]
fn soak_pre_echo() {
    let row: Row = |setup, source, _| {
        let got = setup.mono(&source.drums());
        let near = |from, to| {
            HIT_SECONDS
                .map(|hit| around(&got, source.rate, hit + from, hit + to))
                .concat()
        };
        larger(
            relative_level_db(&near(-0.04, -0.002), &near(-0.002, 0.06)),
            -60.0,
        )
    };
    hold(row, -55.0, -55.0);
}

#[test]
fn soak_stereo() {
    let row: Row = |setup, source, ideal| {
        let [left, right] = source.stereo();
        let [got, ideal] = [setup.stereo([&left, &right]), ideal.stereo()].map(|[left, right]| {
            [1.0, -1.0]
                .map(|sign| {
                    magnitudes(
                        &sum([left.clone(), scaled(&right, sign)]),
                        2048,
                        source.rate,
                    )
                })
                .concat()
        });
        shape_error_db(&got, &ideal)
    };
    hold(row, -16.1, -13.6);
}

#[test]
fn soak_noise_level() {
    hold(
        |setup, source, _| relative_level_db(&setup.mono(&source.noise()), &source.noise()).abs(),
        0.12,
        0.22,
    );
}

#[test]
fn soak_formants() {
    let row: Row = |setup, source, ideal| {
        let hz = 110.0 + 1.8 * source.seed as f64;
        let got = setup
            .with(Control::FORMANTS, 100.0)
            .mono(&source.vowel(hz, 1.0));
        spectral_error_db(&got, &ideal.vowel(hz, 1.0), 4096, source.rate)
    };
    hold(row, -20.0, -13.7);
}

fn compressed(samples: &[f32], size: usize) -> Vec<Vec<f64>> {
    let frames = spectrogram(samples, size, 1).into_iter();
    frames
        .map(|bins| bins.iter().map(|bin| bin.powf(0.6)).collect())
        .collect()
}

/// An octave up, a window shows in each bin what one twice as long showed of the source.
/// The round trip is judged on spectrograms too.
#[test]
fn recordings_one_way_and_back() {
    for (mode, limits) in [(STUDIO, [-13.5, -15.4]), (LIVE, [-10.9, -12.6])] {
        let mut scores = [0.0; 2];
        for name in ["ambi_choir", "guit_em9", "loop_garzul"] {
            let [source, _] = recording(name);
            let setup = Setup::new(mode).at_rate(44_100);
            let up = setup.pitch(12.0).mono(&source);
            let ideal: Vec<f64> = compressed(&source, 4096)
                .iter()
                .flat_map(|bins| bins[..1000].to_vec())
                .collect();
            let got: Vec<f64> = compressed(&up[1024..], 2048)
                .iter()
                .step_by(2)
                .flat_map(|bins| bins[..1000].to_vec())
                .collect();
            scores[0] += shape_error_db(&got[..ideal.len()], &ideal) / 3.0;
            let back = setup.pitch(5.0).mono(&setup.pitch(-5.0).mono(&source));
            scores[1] += shape_error_db(
                &compressed(&back, 2048).concat(),
                &compressed(&source, 2048).concat(),
            ) / 3.0;
        }
        println!("{mode}: {scores:.2?}");
        assert!(
            scores[0] < limits[0] && scores[1] < limits[1],
            "{mode}: {scores:.2?}"
        );
    }
}

#[test]
fn latency_is_50_ms_in_studio_and_12_in_live_at_most() {
    for rate in [
        8_000, 22_050, 44_100, RATE, 96_000, 192_000, 352_800, 384_000,
    ] {
        for (mode, most_ms) in [(STUDIO, 50), (LIVE, 12)] {
            let latency_samples = Setup::new(mode)
                .at_rate(rate)
                .channels(2)
                .rig()
                .shifter
                .latency_samples();
            assert!(
                latency_samples * 1000 <= most_ms * rate as usize,
                "{mode} at {rate} Hz: {latency_samples}"
            );
        }
    }
}

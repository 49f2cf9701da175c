//! The swarm and kernels on a voice, whose regions are its harmonics and their breath.

use super::kernel;
use sinebank_engine::DeviceChoice;
use sinebank_test_support::measure::{level_db, peak};
use sinebank_test_support::rig::Setup;
use sinebank_test_support::signals::{RATE_HZ, samples};
use std::f64::consts::TAU;

const SYLLABLE_SECONDS: f64 = 0.6;
const HISS_SECONDS: f64 = 0.12;

/// Two syllables: a hiss, and then a breathy train of pulses with vibrato.
fn syllables() -> Vec<f32> {
    let (mut random, mut turns) = (fastrand::Rng::with_seed(1), 0.0);
    let sample = |index: usize| {
        let seconds = index as f64 / RATE_HZ;
        let note_hz = [130.0, 175.0][(seconds / SYLLABLE_SECONDS) as usize % 2];
        turns += note_hz * (1.0 + 0.025 * (TAU * 5.5 * seconds).sin()) / RATE_HZ;
        let harmonic = |number: u32| {
            let number = f64::from(number);
            (TAU * number * turns).cos() / (1.0 + 0.1 * number)
        };
        let noise = random.f32() - 0.5;
        if seconds % SYLLABLE_SECONDS < HISS_SECONDS {
            0.1 * noise
        } else {
            0.03 * (1..=30).map(harmonic).sum::<f64>() as f32 + 0.01 * noise
        }
    };
    (0..samples(2.0 * SYLLABLE_SECONDS)).map(sample).collect()
}

/// The later part of each vowel.
fn vowels(sound: &[f32]) -> [&[f32]; 2] {
    [0.0, SYLLABLE_SECONDS].map(|start| &sound[samples(start + 0.35)..samples(start + 0.52)])
}

fn shifted(settings: &str, body: Option<&str>) -> Vec<f32> {
    let setup = Setup::new(&format!("pitch=3 formants=100 {settings}"));
    (setup.rig_on(DeviceChoice::Cpu, body.and_then(kernel))).play(&syllables(), &[])
}

#[test]
fn a_copy_keeps_the_glottal_pulse() {
    let crest_db = |vowel: &[f32]| 20.0 * peak(vowel).log10() - level_db(vowel);
    let (voice, copy) = (shifted("", None), shifted("drift=60", None));
    for (voice, copy) in vowels(&voice).into_iter().zip(vowels(&copy)) {
        let [voice, copy] = [voice, copy].map(crest_db);
        assert!(copy > voice - 2.0, "{copy} dB, and alone {voice} dB");
    }
}

#[test]
fn a_choir_is_about_as_loud_as_its_singer() {
    let alone = level_db(&shifted("", None));
    for settings in [
        "swarm=3 drift=50",
        "swarm=24 swarm-detune=700 swarm-timbre=3",
    ] {
        let level = level_db(&shifted(settings, None));
        assert!((level - alone).abs() < 2.0, "{settings}: {level}, {alone}");
    }
}

#[test]
fn a_kernel_sees_whole_harmonics_that_age_through_vibrato() {
    let voice = shifted("", None);
    let whole = "float number = p->input_hz / p->fundamental;
        p->gain = fabs(number - round(number)) < 0.001f && p->age > 0.1f;";
    let (kept, young) = (
        shifted("", Some(whole)),
        shifted("", Some("p->gain = p->age < 0.1f;")),
    );
    for vowel in 0..2 {
        let [voice, kept, young] = [&voice, &kept, &young].map(|it| level_db(vowels(it)[vowel]));
        assert!(
            kept > voice - 0.3 && young < voice - 20.0,
            "{voice} {kept} {young}"
        );
    }
}

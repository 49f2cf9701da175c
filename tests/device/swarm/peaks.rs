//! A large swarm, in which most copies play only the peaks, against one in which all play everything.

use super::{EVERY_COPY_WHOLE, play, play_kernel};
use sinebank_test_support::measure::{correlation, spectrogram};
use sinebank_test_support::signals::{RATE_HZ, recording};

const SIZE: usize = 4096;

/// From 63 Hz to 16 kHz.
fn third_octaves_db(sound: &[Vec<f32>]) -> Vec<f64> {
    let frames = Vec::from_iter(sound.iter().flat_map(|it| spectrogram(it, SIZE, 1)));
    let edge = |band: i32| (56.0 * (f64::from(band) / 3.0).exp2() / RATE_HZ * SIZE as f64) as usize;
    let level_db = |band| {
        let bins = frames.iter().flat_map(|it| &it[edge(band)..edge(band + 1)]);
        10.0 * bins.map(|bin| bin * bin).sum::<f64>().log10()
    };
    (0..25).map(level_db).collect()
}

#[test]
fn the_sound_stays_within_a_decibel_in_every_third_of_an_octave_and_as_wide() {
    for (name, settings) in [
        ("loop_amen", "swarm=128 drift=50"),
        (
            "guit_em9",
            "swarm=96 swarm-detune=300 swarm-time=200 swarm-timbre=3 pitch=-5",
        ),
    ] {
        let input = recording(name).map(|channel| channel[..76_000].to_vec());
        let (reduced, whole) = (
            play(settings, &input),
            play_kernel(settings, EVERY_COPY_WHOLE, &input),
        );
        let [got, wanted] = [&reduced, &whole].map(|sound| third_octaves_db(sound));
        let errors = Vec::from_iter(got.iter().zip(&wanted).map(|(got, wanted)| got - wanted));
        // In a recording's noise floor, timbre raises a few copies far above the rest.
        let floor_db = wanted.iter().copied().fold(f64::MIN, f64::max) - 50.0;
        let is_near = |(error, &level_db): (&f64, &f64)| {
            error.abs() < if level_db > floor_db { 1.0 } else { 3.0 }
        };
        assert!(
            errors.iter().zip(&wanted).all(is_near),
            "{name}: {errors:.2?} at {wanted:.0?}"
        );
        assert!(errors.iter().any(|error| error.abs() > 0.01), "{name}");
        let [got, wanted] = [reduced, whole].map(|sound| correlation(&sound[0], &sound[1]));
        assert!((got - wanted).abs() < 0.02, "{name}: {got} for {wanted}");
    }
}

#[test]
fn a_kernel_can_single_out_a_late_copy() {
    let input = recording("loop_amen").map(|channel| channel[..30_000].to_vec());
    let settings = "swarm=64 swarm-detune=0 swarm-time=0 swarm-timbre=0 swarm-width=0";
    let [early, late] = [0, 32].map(|copy| {
        third_octaves_db(&play_kernel(
            settings,
            &format!("p->gain = p->copy == {copy}.0f;"),
            &input,
        ))
    });
    assert!(
        early
            .iter()
            .zip(&late)
            .all(|(early, late)| (early - late).abs() < 1.0),
        "{early:.1?} {late:.1?}"
    );
}

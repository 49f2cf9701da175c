//! `voiceN-delay`.

use super::{play, play_cues, seconds_at};
use sinebank_test_support::measure::{error_db, level_db, loudest_index, peak};
use sinebank_test_support::rig::{Rig, set};
use sinebank_test_support::signals::{RATE_HZ, TONE_PEAK, music, sine, sum};

fn delayed(samples: &[f32], by: usize) -> Vec<f32> {
    [&vec![0.0; by], &samples[..samples.len() - by]].concat()
}

#[test]
fn each_voice_is_late_by_its_own_delay_to_the_sample() {
    // Silence first, since a shift rings a little ahead of a sound, and a delay would uncover that.
    let input = Vec::from_iter(music(2, 30_000, RATE_HZ).iter().map(|it| delayed(it, 4000)));
    for mode in ["studio", "live", "classic"] {
        let shift = |settings: &str| play(&format!("mode={mode} {settings}"), &input);
        let alone = [
            shift("voice1-pitch=-5"),
            shift("voice1-pitch=7 voice1-pan=L40"),
        ];
        let expected =
            [0, 1].map(|side| sum([delayed(&alone[0][side], 1), delayed(&alone[1][side], 5923)]));
        let both = shift(
            "voice1-pitch=-5 voice1-delay=0.02 voice3-on=on voice3-pitch=7 voice3-pan=L40 voice3-delay=123.4",
        );
        let error = error_db(&both, &expected);
        assert!(error < -100.0, "{mode}: {error} dB");
    }
    let unshifted = play("voice1-delay=250", &input[..1]);
    assert!(error_db(&unshifted, &[delayed(&input[0], 12_000)]) < -90.0);
}

#[test]
fn a_delay_glides_without_clicks_and_arrives() {
    let input = [sine(440.0, 5.0)];
    let delay = |(block, ms)| (seconds_at(block), set(&format!("voice1-delay={ms}")));
    let output = &play_cues("", &input, &[(20, 300), (50, 100), (220, 0)].map(delay))[0];
    // A sine's second difference is its peak times the square of its step, here at most a fifth up.
    let step = 1.5 * std::f64::consts::TAU * 440.0 / RATE_HZ;
    let bends = Vec::from_iter(
        output[4800..235_000]
            .windows(3)
            .map(|x| x[0] - 2.0 * x[1] + x[2]),
    );
    assert!(f64::from(peak(&bends)) < 1.1 * TONE_PEAK * step * step);
    assert!(
        (output[4800..235_000].chunks_exact(1200))
            .all(|part| (level_db(part) - level_db(&input[0])).abs() < 0.3)
    );
    for (part, by) in [(100_000..110_000, 4800), (200_000..230_000, 0)] {
        let expected = delayed(&input[0], by);
        assert!(
            error_db(&[&output[part.clone()]], &[&expected[part]]) < -80.0,
            "{by}"
        );
    }
}

#[test]
fn the_tail_covers_the_longest_delay() {
    let mut rig = Rig::mono("voice2-on=on voice2-delay=2s swarm=8 swarm-time=2s drift=100");
    let tail = rig.shifter.tail_samples().unwrap() - rig.shifter.latency_samples();
    let output = rig.play(&[sine(440.0, 0.1), vec![0.0; tail + 4800]].concat(), &[]);
    let end = output
        .iter()
        .rposition(|sample| sample.abs() > 1e-6)
        .unwrap();
    assert!(
        (150_000..4800 + tail).contains(&end) && tail < 200_000,
        "{end} {tail}"
    );
}

#[test]
fn only_delayed_voices_repeat_and_one_delay_apart() {
    let mut click = vec![0.0; 48_000];
    click[3000] = 0.5;
    let output = play("voice2-on=on voice2-delay=200 feedback=50", &[click]).remove(0);
    for repeat in 0..4 {
        let part = &output[9600 * repeat..][..9600];
        assert_eq!(loudest_index(part), 3000, "{repeat}");
        // Voice 1 plays each return too, beside voice 2's repeat of the one before.
        let expected = [0.5, 0.75, 0.375, 0.1875][repeat];
        assert!((peak(part) / expected - 1.0).abs() < 0.02, "{repeat}");
    }
}

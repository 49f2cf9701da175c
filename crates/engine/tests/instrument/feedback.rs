//! `feedback`, `low-cut` and `high-cut`.

use sinebank_test_support::{measure::*, rig::*, signals::*};

const AMPLITUDE: f64 = 0.1;

fn tone(hz: f64, seconds: f64) -> Vec<f32> {
    harmonics(seconds, &[(1, AMPLITUDE)], |_| hz)
}

#[test]
fn each_cut_is_3_db_down_at_its_corner_and_falls_12_db_an_octave() {
    for (cut, ratio) in [("low-cut", 0.25), ("high-cut", 4.0)] {
        for (hz, db) in [(500.0, -3.0), (500.0 * ratio, -24.1), (500.0 / ratio, 0.0)] {
            // An octave up, so that it is the shifted sound that is cut, and not the input.
            let out = Setup::new(&format!("pitch=12 {cut}=500")).mono(&tone(hz / 2.0, 0.7));
            let found = partial_db(span(&out, 0.3, 0.6), hz, AMPLITUDE);
            assert!((found - db).abs() < 0.3, "{cut} at {hz} Hz: {found} dB");
        }
    }
}

#[test]
fn a_high_cut_past_nyquist_cuts_nothing() {
    let input = sine_at(8000.0, 500.0, 4000);
    let out = Setup::new("high-cut=6000").at_rate(8000).mono(&input);
    assert!(relative_level_db(&out, &input).abs() < 0.1);
}

#[test]
fn a_louder_voice_repeats_no_longer() {
    let input = then_silence(&tone(400.0, 0.1), 0.6);
    let out = Setup::new("voice1-gain=6 voice1-delay=200 feedback=50").mono(&input);
    let fall_db = relative_level_db(span(&out, 0.42, 0.48), span(&out, 0.22, 0.28));
    assert!((fall_db + 6.0).abs() < 0.3, "{fall_db} dB");
}

#[test]
fn the_dry_sound_has_no_cuts_and_no_repeats() {
    let input = then_silence(&vowel(55.0, 0.3, 0.3), 0.3);
    let out = Setup::new("pitch=7 mix=0 feedback=90 low-cut=900 high-cut=2k").mono(&input);
    assert_same(&[out], &[input], "the dry sound");
}

#[test]
fn cuts_and_feedback_come_and_go_on_time_and_without_a_click() {
    let cues = [
        (0.3, set("high-cut=100")),
        (0.5, set("high-cut=off low-cut=8000")),
        (0.7, set("low-cut=off feedback=80")),
        (1.2, set("feedback=0")),
    ];
    let input = tone(600.0, 2.0);
    let out = Rig::mono("").play(&input, &cues);
    let level = |from: f64| partial_db(span(&out, from, from + 0.02), 600.0, AMPLITUDE);
    assert!(level(0.26).abs() < 0.1 && level(0.33) < -20.0 && level(0.6) < -40.0);
    assert!(sharpest_edge(span(&out, 0.2, 1.9)) < 2e-3);
    assert!(level(0.85).abs() > 3.0, "no repeat by now");
    assert!(level(1.8).abs() < 0.1);
}

#[test]
fn each_repeat_is_shifted_again_and_cut_again() {
    let climbing = Setup::new("pitch=12 feedback=50");
    let cut = Setup::new("pitch=12 feedback=50 high-cut=1600");
    for (case, setup, losses_db) in [
        ("mono", climbing, [0.0; 4]),
        ("widened", climbing.mono_to_stereo(), [0.0; 4]),
        ("cut", cut.channels(2), [0.0, 0.3, 3.3, 15.8]),
    ] {
        let out = setup.mono(&tone(200.0, 1.2));
        for (repeat, loss_db) in losses_db.into_iter().enumerate() {
            let hz = 400.0 * (repeat as f64).exp2();
            let amplitude = AMPLITUDE * 0.5f64.powi(repeat as i32) * 10f64.powf(-loss_db / 20.0);
            assert_partial(span(&out, 0.8, 1.1), hz, amplitude, (1.0, 0.5), case);
        }
    }
}

#[test]
fn repeats_come_one_delay_apart_or_one_latency_if_that_is_longer() {
    let mut click = silence(1.3);
    click[5000] = 0.5;
    for (mode, delay_ms) in [("studio", 250), ("live", 30), ("studio", 30), ("studio", 0)] {
        let settings = format!("mode={mode} voice1-delay={delay_ms} feedback=50");
        let mut rig = Rig::mono(&settings);
        let out = rig.play(&click, &[]);
        let delay = delay_ms * RATE as usize / 1000;
        let period = delay.max(rig.shifter.latency_samples());
        for repeat in 0..4 {
            let near = &out[5000 + delay + repeat * period - 500..][..1000];
            assert_eq!(loudest_index(near), 500, "{settings}, repeat {repeat}");
            let loss_db = 20.0 * (peak(near) / 0.5).log10() + 6.02 * repeat as f32;
            assert!(
                loss_db.abs() < 0.3,
                "{settings}, repeat {repeat}: {loss_db} dB"
            );
        }
    }
}

#[test]
fn only_the_delayed_voices_go_round_and_so_a_shimmer_climbs() {
    let settings = "voice1-pitch=-5 voice2-on=on voice2-pitch=12 voice2-delay=300 feedback=50";
    let out = Setup::new(settings).mono(&then_silence(&tone(200.0, 0.25), 1.1));
    for repeat in 1..=4 {
        let heard = span(&out, 0.3 * repeat as f64 + 0.07, 0.3 * repeat as f64 + 0.15);
        let (hz, amplitude) = (
            200.0 * (repeat as f64).exp2(),
            AMPLITUDE * (1.0 - repeat as f64).exp2(),
        );
        assert_partial(heard, hz, amplitude, (5.0, 0.7), settings);
        assert!(partial_db(heard, 0.749 * hz / 2.0, amplitude) < -30.0);
    }
}

#[test]
fn no_setting_runs_away_and_the_tail_covers_the_repeats() {
    let [guitar, _] = recording("guit_em9");
    let input = &guitar[..RATE as usize];
    let loud = "voice1-gain=12 voice2-on=on voice2-gain=12 tone=12 percussion=12";
    for settings in ["", loud, "mode=live pitch=-12", "mode=classic fine=5"] {
        let once = peak(&Setup::new(settings).mono(input));
        let mut rig = Rig::mono(&format!("{settings} feedback=100"));
        let out = rig.play(&then_silence(input, 2.0), &[]);
        assert_eq!(rig.shifter.tail_samples(), None);
        assert!(
            peak(&out) < 4.0 * once,
            "{settings}: {} times",
            peak(&out) / once
        );

        let mut rig = Rig::mono(&format!("{settings} feedback=60"));
        let end = input.len() + rig.shifter.tail_samples().unwrap() - rig.shifter.latency_samples();
        let out = rig.play(&then_silence(input, end as f64 / RATE_HZ), &[]);
        assert!(peak(&out[input.len() + 4000..]) > 1e-4 * once, "{settings}");
        assert!(is_silent(&out[end..]), "{settings}");
    }
}

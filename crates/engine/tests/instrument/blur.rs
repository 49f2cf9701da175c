use sinebank_test_support::{measure::*, rig::*, signals::*};

#[test]
fn blur_time_keeps_a_held_tone_and_lets_it_fall_by_20_db_in_that_time() {
    let input = [sine(440.0, 1.5), silence(4.0)].concat();
    for mode in MODES {
        let mut rig = Rig::mono(&format!("{mode} blur-time=500"));
        let output = rig.play(&input, &[]);
        assert_partial(span(&output, 1.0, 1.4), 440.0, 0.25, (1.0, 0.5), mode);
        let fall_db = level_db(span(&output, 1.7, 1.9)) - level_db(span(&output, 2.2, 2.4));
        assert!((fall_db - 20.0).abs() < 1.0, "{mode}: {fall_db}");
        let tail_samples = rig.shifter.tail_samples().unwrap() - rig.shifter.latency_samples();
        assert!(
            is_silent(&output[RATE as usize * 3 / 2 + tail_samples..]),
            "{mode}"
        );
    }
}

#[test]
fn blur_frequency_spreads_a_tone_in_a_bell() {
    let output = Setup::new("blur-frequency=200").mono(&sine(3000.0, 4.0));
    let density_db = |hz: f64| {
        let pieces = span(&output, 0.4, 4.0).chunks_exact(1200);
        let powers = pieces.map(|piece| 10f64.powf(partial_db(piece, hz, 1.0) / 10.0));
        10.0 * powers.sum::<f64>().log10()
    };
    for (hz, db) in [
        (2600.0, -8.7),
        (2800.0, -2.2),
        (3200.0, -2.2),
        (3400.0, -8.7),
    ] {
        assert!(
            (density_db(hz) - density_db(3000.0) - db).abs() < 2.0,
            "{hz}"
        );
    }
    assert!(density_db(4000.0) < density_db(3000.0) - 40.0);
}

#[test]
fn blurs_keep_the_loudness() {
    let mut worst_db = 0f32;
    for sound in [
        chord(&[55.0, 59.0, 62.0], 1.0),
        vowel(57.0, 0.5, 1.0),
        noise(1, 1.0),
        drums(1.0),
    ] {
        let input = [sound, silence(0.6)].concat();
        for mode in MODES {
            for blur in [
                "blur-time=25",
                "blur-time=400",
                "blur-frequency=5",
                "blur-frequency=300",
            ] {
                let output = Setup::new(&format!("{mode} {blur}")).mono(&input);
                let change_db = level_db(&output) - level_db(&input);
                println!("{mode} {blur}: {change_db:.2} dB");
                worst_db = larger(worst_db, change_db.abs());
            }
        }
    }
    assert!(worst_db < 1.0, "{worst_db}");
}

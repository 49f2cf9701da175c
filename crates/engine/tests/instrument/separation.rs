use sinebank_test_support::{measure::*, rig::*, signals::*};

fn band() -> [Vec<f32>; 3] {
    let (held, hits) = (chord(&[60.0, 64.0, 67.0], 3.0), drums(3.0));
    [mix(&held, &hits, 1.0), held, hits]
}

#[test]
fn percussion_down_leaves_the_chord() {
    let [both, held, hits] = band();
    for mode in MODES {
        let output = Setup::new(&format!("{mode} percussion=-60")).mono(&both);
        let [output, held, hits] = [&output, &held, &hits].map(|all| span(all, 1.0, 2.9));
        // All that is not the chord counts as drums.
        let drums_db = level_db(&mix(output, held, -1.0)) - level_db(hits);
        let chord_db = level_db(output) + 20.0 * correlation(output, held).log10() - level_db(held);
        println!("{mode}: drums {drums_db:.1} dB, chord {chord_db:.2} dB");
        assert!(drums_db < -12.0 && chord_db.abs() < 1.0, "{mode}");
    }
}

#[test]
fn the_parts_add_up_to_the_input_with_no_more_latency() {
    let [both, ..] = band();
    for mode in [STUDIO, LIVE] {
        let [tone, percussion] = ["percussion=-60", "tone=-60"].map(|part| {
            let mut rig = Rig::mono(&format!("{mode} {part}"));
            assert_eq!(
                rig.shifter.latency_samples(),
                Rig::mono(mode).shifter.latency_samples()
            );
            rig.play(&both, &[])
        });
        let error = mix(&mix(&tone, &percussion, 1.0), &both, -1.0);
        assert!(level_db(&error) < level_db(&both) - 80.0, "{mode}");
    }
}

use sinebank_test_support::{measure::*, rig::*, signals::*};

/// The power of `output` from 250 ms on lies on the fundamentals of `notes`, an octave down.
fn assert_octave_below(output: &[f32], notes: &[f64], most_cents: f64, case: &str) {
    for note in notes {
        let (held, case) = (span(output, 0.25, 1.45), format!("{case}, note {note}"));
        assert_partial(held, note_hz(note - 12.0), 0.1, (most_cents, 1.0), &case);
    }
}

#[test]
fn held_notes_twelve_hertz_apart_are_each_in_tune() {
    let pairs = [
        [40.0, 43.0],
        [52.0, 54.0],
        [64.0, 65.0],
        [56.0, 57.0],
        [69.0, 69.47],
    ];
    for mode in [STUDIO, LIVE] {
        for notes in pairs {
            let output = Setup::new(mode).pitch(-12.0).mono(&chord(&notes, 1.5));
            assert_octave_below(&output, &notes, 3.0, mode);
        }
    }
}

#[test]
fn close_notes_in_linked_channels_are_each_in_tune() {
    let notes = [45.0, 47.0, 49.0, 50.0, 52.0, 54.0];
    for (mode, count) in [(STUDIO, 2), (LIVE, 2), (STUDIO, 6), (LIVE, 6)] {
        let input = Vec::from_iter(notes[..count].iter().map(|&note| chord(&[note], 1.5)));
        let mut rig = Setup::new(mode).pitch(-12.0).channels(count).rig();
        for (output, note) in rig.play_channels(&input, &[]).iter().zip(notes) {
            assert_octave_below(output, &[note], 2.0, mode);
        }
    }
}

#[test]
fn close_notes_are_parted_at_other_rates() {
    for rate in [22_050, 44_100, 96_000] {
        // Signals and measures count at 48 kHz, so these are E3 and F#3 at the shifter's rate.
        let notes = [52.0, 54.0].map(|note| note - 12.0 * (f64::from(rate) / 48e3).log2());
        let output = Setup::new(LIVE)
            .pitch(-12.0)
            .at_rate(rate)
            .mono(&chord(&notes, 2.0));
        for note in notes {
            let hz = note_hz(note - 12.0);
            assert_partial(
                span(&output, 0.7, 1.9),
                hz,
                0.1,
                (3.0, 1.0),
                &format!("{rate} Hz"),
            );
        }
    }
}

#[test]
fn close_notes_stop_when_their_input_does() {
    let input = then_silence(&chord(&[40.0, 43.0], 1.0), 0.2);
    for mode in [STUDIO, LIVE] {
        let output = Setup::new(mode).pitch(-12.0).mono(&input);
        let after_db = level_db(span(&output, 1.02, 1.06)) - level_db(span(&output, 0.5, 1.0));
        assert!(after_db < -50.0, "{mode}: {after_db:.1} dB");
    }
}

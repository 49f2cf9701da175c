use sinebank_test_support::{measure::*, rig::*, signals::*};

#[test]
fn a_vowel_with_vibrato_lands_on_the_note() {
    for (mode, cents) in MODES.into_iter().zip([3.0, 10.0, 10.0]) {
        for (sung, key) in [
            (40.0, 48),
            (47.3, 43),
            (57.0, 60),
            (68.6, 64),
            (79.0, 72),
            (87.0, 84),
        ] {
            let mut rig = Rig::mono(&format!("{mode} midi-mode=absolute"));
            let output = rig.play(&vowel(sung, 0.5, 1.0), &[(0.0, on(0, key))]);
            let share = share_in_tune(span(&output, 0.2, 0.9), note_hz(key.into()), cents);
            assert!(share >= 0.95, "{mode}, {sung} to {key}: {share}");
        }
    }
}

/// Recordings from Debian's `codec2-examples`. A frame is voiced if its input correlates by 0.9
/// with itself a period later.
#[test]
fn real_speech_lands_on_the_note() {
    let (goal_hz, mut voiced, mut in_tune) = (note_hz(53.0), 0, 0);
    for name in ["hts1a", "hts2a", "big_dog", "forig", "morig"] {
        let (input, rate) = mono_wav(&format!("/usr/share/codec2/wav/{name}.wav"));
        let mut rig = Setup::new("midi-mode=absolute").at_rate(rate).rig();
        let output = rig.play(&input, &[(0.0, on(0, 53))]);
        let sung = pitches(&output, rate, (0.7 * goal_hz, 1.4 * goal_hz));
        for (spoken, sung) in pitches(&input, rate, (70.0, 300.0)).iter().zip(sung) {
            voiced += usize::from(spoken.1 > 0.9);
            in_tune += usize::from(spoken.1 > 0.9 && cents(sung.0, goal_hz).abs() < 10.0);
        }
    }
    println!("{in_tune} of {voiced}");
    assert!(
        voiced > 200 && in_tune * 100 >= voiced * 95,
        "{in_tune} of {voiced}"
    );
}

#[test]
fn a_chord_follows_pitch_tuning_and_the_scale() {
    let mut rig = Rig::mono("midi-mode=absolute tuning=450 pitch=12 scale=minor");
    let output = rig.play(
        &sine(301.0, 1.0),
        &[(0.0, on(0, 48)), (0.0, on(0, 52)), (0.0, on(0, 55))],
    );
    for note in [60.0, 63.0, 67.0] {
        assert_partial(
            span(&output, 0.3, 0.9),
            note_hz(note) * 450.0 / 440.0,
            0.25,
            (1.0, 0.5),
            "chord",
        );
    }
}

#[test]
fn unpitched_sound_passes_unshifted_at_the_power_of_the_notes() {
    let input = [vowel(57.0, 0.0, 0.5), noise(3, 1.0)].concat();
    for mode in [STUDIO, LIVE] {
        let mut rig = Rig::mono(&format!("{mode} midi-mode=absolute pitch=5"));
        let output = rig.play(&input, &[(0.0, on(0, 60)), (0.0, on(0, 67))]);
        let (heard, played) = (span(&output, 0.7, 1.4), span(&input, 0.7, 1.4));
        assert!(correlation(heard, played) > 0.95, "{mode}");
        assert!(
            (level_db(heard) - level_db(played) - 3.0).abs() < 0.5,
            "{mode}"
        );
    }
}

#[test]
fn the_pitch_is_found_in_either_channel_and_in_opposite_polarity() {
    let (voice, nothing) = (vowel(55.0, 0.3, 0.8), silence(0.8));
    let inverted = scaled(&voice, -1.0);
    for left in [&nothing, &inverted] {
        let mut rig = Setup::new("midi-mode=absolute").channels(2).rig();
        let output = rig.play_channels(&[left, &voice], &[(0.0, on(0, 60))]);
        assert_eq!(
            share_in_tune(span(&output[1], 0.2, 0.7), note_hz(60.0), 10.0),
            1.0
        );
    }
}

#[test]
fn every_note_of_a_piano_is_tracked_and_what_lies_beyond_is_left_alone() {
    for mode in [STUDIO, LIVE] {
        let cases = [
            (21.0, 24),
            (88.6, 84),
            (95.65, 96),
            (103.0, 84),
            (108.0, 96),
        ];
        let outside = [19.0, 111.0].map(|played| (played, 60, played));
        let inside = cases.map(|(played, key)| (played, key, f64::from(key)));
        for (played, key, heard) in inside.into_iter().chain(outside) {
            let mut rig = Rig::mono(&format!("{mode} midi-mode=absolute"));
            let output = rig.play(&sine(note_hz(played), 1.0), &[(0.0, on(0, key))]);
            let found_hz = frequency_hz(span(&output, 0.4, 0.9), RATE.into());
            let error = cents(found_hz, note_hz(heard));
            assert!(error.abs() < 5.0, "{mode}, {played}: {error:.1} cents");
        }
    }
}

#[test]
fn a_rasp_keeps_its_octave_and_a_leap_down_does_not() {
    let with_subharmonics = |gain: f64| {
        let amplitude = move |time: f64, hz: f64| match (hz / 80.0).round() as u32 % 2 {
            0 => 8.0 / hz,
            _ => 8.0 / hz * gain * f64::from(time > 0.4),
        };
        pulses(1.0, |_| 80.0, amplitude)
    };
    // The harmonic at 160 Hz lands on the key for as long as it is the fundamental.
    for (gain, harmonic) in [(0.15, 1.0), (1.0, 2.0)] {
        for mode in [STUDIO, LIVE] {
            let mut rig = Rig::mono(&format!("{mode} midi-mode=absolute"));
            let output = rig.play(&with_subharmonics(gain), &[(0.0, on(0, 56))]);
            let (late, hz) = (span(&output, 0.6, 0.9), harmonic * note_hz(56.0));
            assert_partial(late, hz, 0.05, (5.0, 2.0), mode);
        }
    }
}

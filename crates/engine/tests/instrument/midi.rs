use sinebank_engine::NoteEvent;
use sinebank_test_support::{measure::*, rig::*, signals::*};

/// On a sine at the root, so that each note sounds at its own pitch.
fn play(settings: &str, cues: &Cues) -> Vec<f32> {
    Rig::mono(&format!("midi-mode=relative {settings}")).play(&sine(note_hz(60.0), 2.0), cues)
}

#[track_caller]
pub fn assert_notes(output: &[f32], notes: &[f64]) {
    for &note in notes {
        assert_partial(output, note_hz(note), 0.25, (1.0, 0.5), "note");
    }
    let expected_db = 10.0 * (notes.len() as f32 * 0.25 * 0.25 / 2.0).log10();
    assert!(
        (level_db(output) - expected_db).abs() < 0.2,
        "another note sounds"
    );
}

#[test]
fn a_note_sounds_within_one_hop_and_nothing_without_one() {
    for mode in MODES {
        let hop = Rig::mono(mode).shifter.hop_samples() as f64 / RATE_HZ;
        for start in [0.5, 0.5013, 0.5031, 0.5044] {
            let output = play(mode, &[(start, on(0, 96)), (1.0, off(0, 96))]);
            assert!(is_silent(span(&output, 0.0, start - hop)), "{mode}");
            assert!(
                level_db(span(&output, start + hop - 0.001, start + hop)) > -25.0,
                "{mode}"
            );
            assert!(is_silent(span(&output, 1.12, 2.0)), "{mode}");
        }
    }
}

#[test]
fn notes_transpose_from_the_root_in_place_of_the_voices() {
    let output = play(
        "root=57 pitch=1 voice2-on=on",
        &[(0.0, on(0, 57)), (0.0, on(3, 64))],
    );
    assert_notes(span(&output, 0.5, 1.5), &[61.0, 68.0]);
}

#[test]
fn velocity_sets_the_level() {
    for (settings, amplitude) in [("", 0.05), ("velocity=50", 0.15), ("velocity=0", 0.25)] {
        let output = play(settings, &[(0.0, on_at_velocity(0, 67, 0.2))]);
        assert_partial(
            span(&output, 0.5, 1.0),
            note_hz(67.0),
            amplitude,
            (1.0, 0.2),
            settings,
        );
    }
}

#[test]
fn attack_and_release_take_their_time() {
    let output = play(
        "attack=400 release=600",
        &[(0.2, on(0, 72)), (1.0, off(0, 72))],
    );
    for (time, db) in [(0.4, -21.0), (0.7, -15.0), (1.3, -27.0)] {
        assert!(
            (level_db(span(&output, time - 0.01, time + 0.01)) - db).abs() < 0.7,
            "{time}"
        );
    }
    assert!(is_silent(span(&output, 1.63, 2.0)));
}

#[test]
fn the_pedal_holds_notes_on_its_channel() {
    let cues = [
        (0.0, on(0, 64)),
        (0.0, on(1, 67)),
        (0.0, on(0, 72)),
        (0.1, off(0, 72)),
        (0.1, controller(0, 64, 127)),
        (0.2, off(0, 64)),
        (0.2, off(1, 67)),
        (1.0, controller(0, 64, 0)),
    ];
    let output = play("", &cues);
    assert_notes(span(&output, 0.4, 0.9), &[64.0]);
    assert!(is_silent(span(&output, 1.12, 2.0)));
}

#[test]
fn panic_messages_end_notes_even_under_the_pedal() {
    let choke = Cue::Note(NoteEvent::Choke {
        channel: 0,
        key: 64,
    });
    for (end, silent_from) in [
        (controller(0, 123, 0), 1.35),
        (controller(0, 120, 0), 1.05),
        (choke, 1.05),
    ] {
        let output = play(
            "release=300",
            &[(0.0, controller(0, 64, 127)), (0.0, on(0, 64)), (1.0, end)],
        );
        assert_notes(span(&output, 0.4, 0.9), &[64.0]);
        assert!(is_silent(span(&output, silent_from, 2.0)));
    }
}

#[test]
fn bend_and_tuning_reach_their_own_notes_past_the_scale() {
    let tuning = Cue::Note(NoteEvent::Tuning {
        channel: 1,
        key: 72,
        semitones: 0.3,
    });
    let cues = [
        (0.0, on(0, 64)),
        (0.0, on(1, 72)),
        (0.0, on(1, 79)),
        (0.1, bend(0, -0.5)),
        (0.1, tuning),
    ];
    for settings in ["bend-range=7", "bend-range=7 scale=major"] {
        assert_notes(span(&play(settings, &cues), 0.5, 1.5), &[60.5, 72.3, 79.0]);
    }
}

fn registered_parameter(seconds: f64, channel: u8, parameter: u8, setting: u8) -> [(f64, Cue); 3] {
    [(101, 0), (100, parameter), (6, setting)]
        .map(|(number, value)| (seconds, controller(channel, number, value)))
}

#[test]
fn a_registered_bend_range_holds_until_the_control_moves() {
    let notes = [
        (0.0, on(0, 60)),
        (0.0, on(1, 79)),
        (0.1, bend(0, 0.5)),
        (0.1, bend(1, 0.5)),
    ];
    let range = registered_parameter(0.0, 0, 0, 12);
    let output = play(
        "",
        &[&range[..], &notes, &[(1.0, set("bend-range=4"))]].concat(),
    );
    assert_notes(span(&output, 0.4, 0.9), &[66.0, 80.0]);
    assert_notes(span(&output, 1.2, 1.8), &[62.0, 81.0]);
}

#[test]
fn a_bend_range_has_cents_and_ignores_data_for_other_parameters() {
    let data = [(38, 50), (99, 1), (98, 8), (6, 24)];
    let cues = [
        &registered_parameter(0.0, 0, 0, 3)[..],
        &data.map(|(number, value)| (0.0, controller(0, number, value))),
        &[(0.0, on(0, 60)), (0.0, bend(0, 1.0))],
    ];
    assert_notes(span(&play("", &cues.concat()), 0.4, 0.9), &[63.5]);
}

#[test]
fn resetting_the_controllers_centres_the_wheel_and_lifts_the_pedal() {
    let cues = [
        (0.0, controller(0, 64, 127)),
        (0.0, bend(0, 1.0)),
        (0.0, on(0, 64)),
        (0.0, on(0, 72)),
        (0.1, off(0, 72)),
        (1.0, controller(0, 121, 0)),
    ];
    let output = play("", &cues);
    assert_notes(span(&output, 0.4, 0.9), &[66.0, 74.0]);
    assert_notes(span(&output, 1.3, 1.8), &[64.0]);
}

#[test]
fn a_reset_forgets_the_wheel_and_notes_that_are_still_to_sound() {
    let (mut rig, input) = (Rig::mono("midi-mode=relative"), sine(note_hz(60.0), 0.8));
    rig.play(&input, &[(0.0, bend(0, 1.0))]);
    rig.cue(&on(0, 72));
    rig.shifter.reset();
    let output = rig.play(&input, &[(0.0, on(0, 64))]);
    assert_notes(span(&output, 0.3, 0.7), &[64.0]);
}

#[test]
fn no_note_is_lost_in_a_flood_of_events() {
    let mut cues = vec![(0.0, on(0, 64)), (0.5, off(0, 64)), (0.5, on(0, 67))];
    cues.extend(vec![(0.5, bend(1, 0.0)); 10_000]);
    assert_notes(span(&play("", &cues), 1.0, 1.5), &[67.0]);
}

#[test]
fn a_note_of_no_length_still_sounds() {
    let output = play("", &[(0.5, on(0, 72)), (0.5, off(0, 72))]);
    assert!(peak(&output) > 0.05);
}

#[test]
fn under_mpe_a_note_on_the_pedal_leaves_its_channels_wheel_to_the_next() {
    let cues = [
        (0.0, controller(0, 64, 127)),
        (0.0, on(1, 60)),
        (0.1, off(1, 60)),
        (0.2, bend(1, 0.125)),
        (0.2, on(1, 72)),
    ];
    assert_notes(span(&play("mpe=on", &cues), 0.5, 1.0), &[60.0, 78.0]);
}

#[test]
fn mpe_bends_each_note_and_the_master_bends_all() {
    let range = registered_parameter(1.0, 1, 0, 24);
    let notes = [
        (0.0, on(1, 60)),
        (0.0, on(2, 79)),
        (0.1, bend(1, 0.125)),
        (0.1, bend(0, 0.5)),
    ];
    let output = play("mpe=on", &[&notes[..], &range].concat());
    assert_notes(span(&output, 0.4, 0.9), &[67.0, 80.0]);
    assert_notes(span(&output, 1.2, 1.8), &[64.0, 80.0]);
}

fn zone(seconds: f64, master: u8, member_count: u8) -> [(f64, Cue); 3] {
    registered_parameter(seconds, master, 6, member_count)
}

#[test]
fn each_mpe_zone_follows_its_own_master() {
    let playing = [
        (0.0, on(1, 60)),
        (0.0, on(14, 79)),
        (0.1, bend(15, 0.5)),
        (0.1, bend(14, 0.125)),
        (0.1, bend(0, -1.0)),
        (0.2, controller(15, 64, 127)),
        (1.0, off(1, 60)),
        (1.0, off(14, 79)),
    ];
    let output = play("mpe=on", &[&zone(0.0, 15, 7)[..], &playing].concat());
    assert_notes(span(&output, 0.4, 0.9), &[58.0, 86.0]);
    assert_notes(span(&output, 1.3, 1.8), &[86.0]);
}

#[test]
fn an_mpe_zone_that_is_ended_or_overlaid_leaves_its_channels_to_the_other() {
    let playing = [
        (0.0, on(14, 72)),
        (0.1, bend(15, 1.0)),
        (0.1, bend(0, -1.0)),
    ];
    for change in [zone(1.0, 15, 0), zone(1.0, 0, 14)] {
        let cues = [&zone(0.0, 15, 15)[..], &playing, &change].concat();
        let output = play("mpe=on", &cues);
        assert_notes(span(&output, 0.4, 0.9), &[74.0]);
        assert_notes(span(&output, 1.3, 1.8), &[70.0]);
    }
}

#[test]
fn a_seventeenth_note_takes_the_oldest_without_a_click() {
    let keys: Vec<u8> = (0..17).map(|n| 46 + 2 * n).collect();
    let cues: Vec<_> = (keys
        .iter()
        .map(|&key| (if key == 78 { 0.8 } else { 0.0 }, on(0, key))))
    .collect();
    let output = play("", &cues);
    let notes: Vec<f64> = keys.iter().map(|&key| key.into()).collect();
    assert_notes(span(&output, 0.3, 0.75), &notes[..16]);
    assert_notes(span(&output, 1.0, 1.8), &notes[1..]);
    assert!(sharpest_edge(span(&output, 0.5, 1.5)) < 1e-3);
}

#[test]
fn notes_that_overlap_on_one_key_both_sound_whole() {
    let cues = [
        (0.0, on(0, 67)),
        (0.3, on(0, 67)),
        (0.305, off(0, 67)),
        (0.8, off(0, 67)),
    ];
    let output = Rig::mono("midi-mode=relative release=10").play(&sine(400.0, 1.2), &cues);
    assert_partial(
        span(&output, 0.4, 0.75),
        400.0 * ratio(7.0),
        0.25,
        (1.0, 0.5),
        "the second",
    );
    assert!(is_silent(span(&output, 0.9, 1.2)));
}

#[test]
fn a_note_on_the_pedal_is_taken_before_an_older_one_that_is_held() {
    let mut keys = Vec::from_iter((0..17).map(|n| 46 + 2 * n));
    let mut cues = Vec::from_iter(keys.iter().map(|&key| (0.0, on(0, key))));
    let pedalled = [controller(0, 64, 127), off(0, keys.remove(5))];
    cues.splice(16..16, pedalled.map(|cue| (0.0, cue)));
    let notes = Vec::from_iter(keys.into_iter().map(f64::from));
    assert_notes(span(&play("", &cues), 0.5, 1.5), &notes);
}

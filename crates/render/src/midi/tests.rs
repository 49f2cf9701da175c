use super::*;

fn events(tracks: &[&[u8]]) -> Vec<NoteEvent> {
    let notes = parse(&file(1, [0, 100], tracks)).unwrap();
    notes.iter().map(|note| note.event).collect()
}

const END: [u8; 4] = [0, 0xFF, 0x2F, 0];

fn file(kind: u8, division: [u8; 2], tracks: &[&[u8]]) -> Vec<u8> {
    let mut bytes = [
        b"MThd\0\0\0\x06\0",
        &[kind, 0, tracks.len() as u8][..],
        &division,
    ]
    .concat();
    for track in tracks {
        bytes.extend(
            [
                b"MTrk\0\0\0",
                &[(track.len() + END.len()) as u8][..],
                track,
                &END,
            ]
            .concat(),
        );
    }
    bytes
}

fn milliseconds(bytes: &[u8]) -> Vec<f64> {
    parse(bytes)
        .unwrap()
        .iter()
        .map(|note| (note.seconds * 1000.0).round())
        .collect()
}

/// A beat apart at 100 ticks to the beat, in running status; velocity 0 ends a note.
const NOTES: &[u8] = &[
    0, 0x92, 60, 127, 100, 60, 0, 100, 0xE2, 0, 0x60, 100, 0xB2, 64, 127,
];
/// After a beat and a half, a beat takes one second.
const SLOWER: &[u8] = &[0x81, 22, 0xFF, 0x51, 3, 0x0F, 0x42, 0x40];

#[test]
fn messages_become_note_events() {
    let events = parse(&file(0, [0, 100], &[NOTES]))
        .unwrap()
        .into_iter()
        .map(|note| note.event);
    let (channel, key) = (2, 60);
    assert!(events.eq([
        NoteEvent::On {
            channel,
            key,
            velocity: 1.0
        },
        NoteEvent::Off { channel, key },
        NoteEvent::PitchBend {
            channel,
            amount: 0.5
        },
        NoteEvent::Controller {
            channel,
            number: 64,
            value: 127
        },
    ]));
}

#[test]
fn tempo_changes_in_any_track_move_the_notes_unless_time_is_in_frames() {
    assert_eq!(
        milliseconds(&file(0, [0, 100], &[NOTES])),
        [0.0, 500.0, 1000.0, 1500.0]
    );
    for tracks in [[SLOWER, NOTES], [NOTES, SLOWER]] {
        assert_eq!(
            milliseconds(&file(1, [0, 100], &tracks)),
            [0.0, 500.0, 1250.0, 2250.0]
        );
        assert_eq!(
            milliseconds(&file(1, [-25i8 as u8, 40], &tracks)),
            [0.0, 100.0, 200.0, 300.0]
        );
    }
}

#[test]
fn unplayable_files_are_refused() {
    assert!(parse(&file(2, [0, 100], &[NOTES])).is_err());
    assert!(parse(&file(0, [0, 0], &[NOTES])).is_err());
    let whole = file(1, [0, 100], &[SLOWER, NOTES]);
    for length in 0..whole.len() - 1 {
        assert!(parse(&whole[..length]).is_err(), "cut to {length} bytes");
    }
}

#[test]
fn damaged_files_give_an_error_or_notes_in_order() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut bytes = file(1, [0, 100], &[SLOWER, NOTES]);
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        let notes = parse(&bytes).unwrap_or_default();
        assert!(notes.is_sorted_by_key(|note| note.seconds), "{bytes:?}");
    }
}

#[test]
fn running_status_outlasts_other_events_in_any_track() {
    let plain: &[u8] = &[0, 0x90, 67, 127, 96, 67, 0, 0, 72, 127];
    for between in [&[0, 0xFF, 6, 1, b'A'][..], &[0, 0xF0, 2, 1, 0xF7]] {
        let track = [&plain[..4], between, &plain[4..]].concat();
        assert_eq!(events(&[&track, &[]]), events(&[plain]));
        assert_eq!(events(&[&[], &track]), events(&[plain]));
    }
}

#[test]
fn a_fault_in_any_track_names_the_track() {
    let no_status = [0, 60, 127];
    let real_time = [0, 0x90, 60, 127, 0, 0xF8];
    let status_for_data = [0, 0x90, 60, 0x90];
    let after_end = [&END, NOTES].concat();
    let no_tempo = [0, 0xFF, 0x51, 3, 0, 0, 0];
    let short_tempo = [0, 0xFF, 0x51, 1, 9];
    for fault in [
        &no_status[..],
        &real_time,
        &status_for_data,
        &after_end,
        &no_tempo,
        &short_tempo,
    ] {
        let error = parse(&file(1, [0, 100], &[NOTES, fault, NOTES])).err();
        assert!(error.unwrap().to_string().contains("track 2"), "{fault:?}");
    }
}

#[test]
fn the_order_within_a_tick_loses_no_note() {
    let is_on = |event: &NoteEvent| matches!(event, NoteEvent::On { .. });
    let ons = |tracks: &[&[u8]]| Vec::from_iter(events(tracks).iter().map(is_on));
    let struck_again: &[u8] = &[0, 0x90, 60, 127, 96, 60, 127, 0, 60, 0];
    assert_eq!(ons(&[struck_again]), [true, true, false]);
    let (first, second): (&[u8], &[u8]) = (&[0, 0x90, 60, 127, 96, 60, 0], &[96, 0x90, 60, 127]);
    assert_eq!(ons(&[second, first]), [true, false, true]);
    let all_notes_off: &[u8] = &[96, 0xB0, 123, 0];
    assert_eq!(ons(&[second, all_notes_off]), [false, true]);
    let no_length: &[u8] = &[0, 0x90, 60, 127, 0, 60, 0];
    assert_eq!(ons(&[no_length]), [true, false]);
}

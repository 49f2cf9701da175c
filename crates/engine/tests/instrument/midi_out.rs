//! The notes that `midi-out` sends.

use sinebank_engine::NoteEvent;
use sinebank_test_support::{measure::*, rig::*, signals::*};

#[derive(Debug)]
struct SentNote {
    key: u8,
    velocity: f32,
    start: f64,
    end: f64,
}

/// In the order that they began. Fails if one hangs, or begins twice.
fn notes_of(rig: &Rig) -> Vec<SentNote> {
    let mut notes = Vec::<SentNote>::new();
    for &(start, event) in &rig.sent {
        let sounding =
            |notes: &[SentNote], key| notes.iter().position(|it| it.key == key && it.end.is_nan());
        match event {
            NoteEvent::On { key, velocity, .. } => {
                assert_eq!(sounding(&notes, key), None);
                notes.push(SentNote {
                    key,
                    velocity,
                    start,
                    end: f64::NAN,
                });
            }
            NoteEvent::Off { key, .. } => {
                let index = sounding(&notes, key).unwrap();
                notes[index].end = start;
            }
            _ => {}
        }
    }
    assert!(notes.iter().all(|it| it.end >= it.start), "{notes:?}");
    notes
}

/// Plays the sound and no more than the tail that a host is told of.
fn played(mut rig: Rig, sound: &[f32], cues: &Cues) -> Rig {
    let tail_samples = rig.shifter.tail_samples().unwrap() - rig.shifter.latency_samples();
    rig.play(&[sound, &vec![0.0; tail_samples]].concat(), cues);
    rig
}

fn sent(settings: &str, sound: &[f32]) -> Vec<SentNote> {
    notes_of(&played(Rig::mono(settings), sound, &[]))
}

fn keys_at(notes: &[SentNote], seconds: f64) -> Vec<u8> {
    let sounding = notes
        .iter()
        .filter(|it| (it.start..it.end).contains(&seconds));
    let mut keys = Vec::from_iter(sounding.map(|it| it.key));
    keys.sort();
    keys
}

#[test]
fn a_melody_is_sent_one_note_at_a_time_and_on_time() {
    let keys = [57, 60, 62, 62, 69, 45];
    let note = |key: u8| then_silence(&sampled_vowel(key.into())[..samples(0.32)], 0.08);
    let sound = keys.map(note).concat();
    for (mode, most_seconds) in MODES.into_iter().zip([0.035, 0.07, 0.035]) {
        let notes = sent(&format!("{mode} midi-out=melody"), &sound);
        assert!(notes.iter().map(|it| it.key).eq(keys), "{mode}: {notes:?}");
        assert!(notes.is_sorted_by(|a, b| a.end <= b.start));
        for (index, note) in notes.iter().enumerate() {
            let late_seconds = note.start - 0.4 * index as f64;
            assert!(
                (-0.02..most_seconds).contains(&late_seconds),
                "{mode}: {note:?}"
            );
            assert!(
                (0.28..0.45).contains(&(note.end - note.start)),
                "{mode}: {note:?}"
            );
        }
    }
}

#[test]
fn vibrato_and_tuning_go_into_the_bend() {
    /// A frame's events go out when it is analysed, which is this long before it is heard.
    const EARLY_SECONDS: f64 = 0.0067;
    for (range, a4_hz) in [(2.0, 440.0), (12.0, 432.0)] {
        let settings = format!("midi-out=melody bend-range={range} tuning={a4_hz}");
        let centre = 60.2 + cents(a4_hz, 440.0) / 100.0;
        let rig = played(Rig::mono(&settings), &vowel(centre, 0.7, 1.5), &[]);
        let notes = notes_of(&rig);
        assert!(
            notes.len() == 1 && keys_at(&notes, 0.3) == [60],
            "{notes:?}"
        );
        let errors = Vec::from_iter(rig.sent.iter().filter_map(|&(time, event)| match event {
            NoteEvent::PitchBend { amount, .. } if (0.3..1.4).contains(&time) => {
                let sung = 0.2 + 0.7 * (std::f64::consts::TAU * 5.5 * (time + EARLY_SECONDS)).sin();
                Some((range * f64::from(amount) - sung).abs())
            }
            _ => None,
        }));
        let worst = errors.iter().copied().fold(0.0, larger);
        assert!(
            errors.len() > 150 && worst < 0.03,
            "{} bends, {worst}",
            errors.len()
        );
    }
    let rig = played(
        Rig::mono("midi-out=melody bend-range=0"),
        &vowel(60.2, 0.2, 0.5),
        &[],
    );
    assert_eq!(rig.sent.len(), 2, "{:?}", rig.sent);
}

#[test]
fn a_louder_note_has_a_higher_velocity_and_the_room_has_none() {
    for notes in ["midi-out=melody", "midi-out=chords"] {
        let [loud, soft, hum] =
            [1.0, 0.1, 0.002].map(|gain| sent(notes, &scaled(&sine(220.0, 0.4), gain)));
        assert!(
            loud[0].velocity > 0.65 && (loud[0].velocity - soft[0].velocity - 0.33).abs() < 0.05
        );
        assert!(
            hum.is_empty() && sent(notes, &noise(1, 2.0)).is_empty(),
            "{notes}"
        );
    }
}

#[test]
fn each_note_of_a_chord_is_sent_once_also_beyond_the_triad() {
    let chords: [&[u8]; 4] = [
        &[48, 55, 64],
        &[50, 57, 60, 65],
        &[55, 59, 62, 65],
        &[52, 57, 62],
    ];
    let sound = chords.map(|keys| chord(&Vec::from_iter(keys.iter().map(|&it| it.into())), 0.6));
    for mode in [STUDIO, LIVE] {
        let notes = sent(&format!("{mode} midi-out=chords"), &sound.concat());
        for (index, keys) in chords.into_iter().enumerate() {
            for seconds in [0.25, 0.55] {
                assert_eq!(
                    keys_at(&notes, 0.6 * index as f64 + seconds),
                    keys,
                    "{mode}: {notes:?}"
                );
            }
        }
        assert!(notes.len() <= 15, "{mode}: {notes:?}");
    }
}

#[test]
fn a_recorded_guitar_sends_only_notes_of_its_chord() {
    let rig = Setup::new("midi-out=chords").at_rate(44_100).rig();
    let notes = notes_of(&played(rig, &recording("guit_em9")[0], &[]));
    // E, F sharp, G, B and D
    assert!(
        notes
            .iter()
            .all(|it| [4, 6, 7, 11, 2].contains(&(it.key % 12))),
        "{notes:?}"
    );
    assert!(
        keys_at(&notes, 1.2).len() >= 3 && notes.len() < 20,
        "{notes:?}"
    );
}

#[test]
fn it_hears_the_input_and_leaves_the_sound_as_it_is() {
    let sound = [
        vowel(57.0, 0.3, 0.4),
        chord(&[48.0, 55.0, 64.0], 0.4),
        silence(0.2),
    ]
    .concat();
    for settings in ["", "pitch=7 formants=100", "scale=minor mode=live"] {
        let plain = Rig::mono(settings).play(&sound, &[]);
        for notes in ["melody", "chords"] {
            let mut rig = Rig::mono(&format!("{settings} midi-out={notes}"));
            assert_same(&[rig.play(&sound, &[])], &[&plain], settings);
            let notes = notes_of(&rig);
            assert_eq!(keys_at(&notes, 0.3), [57], "{settings}");
        }
    }
}

#[test]
fn it_hears_either_of_two_channels_that_are_not_linked() {
    let mut rig = Setup::new("midi-out=melody link=off").channels(2).rig();
    rig.play_channels(
        &[silence(0.6), then_silence(&vowel(57.0, 0.0, 0.4), 0.2)],
        &[],
    );
    assert_eq!(keys_at(&notes_of(&rig), 0.3), [57]);
}

#[test]
fn no_change_of_its_controls_hangs_a_note() {
    let settings = [
        "midi-out=off",
        "midi-out=melody",
        "midi-out=chords",
        "bypass=on",
        "bypass=off",
        "bypass=off",
        "tuning=415",
        "tuning=440",
    ];
    let sound = [
        speech(),
        recording("ambi_piano")[0][..samples(1.0)].to_vec(),
    ]
    .concat();
    let mut count = 0;
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let cue = |step| (0.11 * f64::from(step), set(settings[random.usize(..8)]));
        let cues = Vec::from_iter((1..22).map(cue));
        let rig = Rig::mono(&format!("{} midi-out=chords", MODES[seed as usize % 3]));
        count += notes_of(&played(rig, &sound, &cues)).len();
    }
    assert!(count > 15, "{count}");
}

/// The note that a third above the sung one is at, in the middle of each 100 ms from `times`.
fn harmony<const N: usize>(sung: f64, cues: &Cues, times: [f64; N]) -> [f64; N] {
    let mut rig = Rig::mono("scale=major follow=chord voice1-degree=2");
    let output = rig.play(&sine(note_hz(sung), 2.0), cues);
    times.map(|from| {
        let hz = frequency_hz(span(&output, from, from + 0.1), RATE_HZ);
        (690.0 + cents(hz, 440.0) / 10.0).round() / 10.0
    })
}

#[test]
fn the_chords_that_it_sends_steer_a_harmony_within_a_tenth_of_a_second() {
    let chords = [[48.0, 55.0, 64.0], [53.0, 60.0, 69.0], [51.0, 58.0, 67.0]];
    let guitar = chords.map(|notes| chord(&notes, 0.6)).concat();
    let sent = played(Rig::mono("midi-out=chords"), &guitar, &[]).sent;
    let cues = Vec::from_iter(sent.iter().map(|&(at, it)| (at.max(0.0), Cue::Note(it))));
    let times = [0.4, 0.7, 1.0, 1.3, 1.6];
    assert_eq!(harmony(72.0, &cues, times), [76.0, 77.0, 77.0, 75.0, 75.0]);
}

#[test]
fn a_key_that_rings_through_a_change_of_chord_is_not_followed_unless_it_is_struck_again() {
    for (is_struck_again, third) in [(false, 79.0), (true, 77.0)] {
        let mut cues = Vec::from([53, 57, 60].map(|key| (0.0, on(0, key))));
        cues.extend([57, 60].map(|key| (1.0, off(0, key))));
        cues.extend([55, 59, 62].map(|key| (1.0, on(0, key))));
        cues.extend(is_struck_again.then_some((1.0, on(0, 53))));
        assert_eq!(harmony(74.0, &cues, [0.7, 1.1, 1.7]), [77.0, third, third]);
    }
}

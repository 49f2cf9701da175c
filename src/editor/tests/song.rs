//! The roll keeps what the host has played.

use super::pitch::hz;
use super::rig::Rig;
use super::source::FRAMES_PER_SECOND;
use egui::{Key, Modifiers, Rect, Role, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use sinebank_engine::notes::{Destination, MAX_NOTES, NoteEdit};
use sinebank_engine::song::{HostPosition, KeptNote, Point};

/// One chord or note for each 0.8 s. It sounds from 0.1 s to 0.7 s of that.
pub type Tune<'a> = &'a [&'a [f64]];
pub const TUNE: Tune = &[&[56.7], &[60.0], &[64.2]];

impl Rig {
    /// Plays from `from` to `to` seconds of a song that has `tune` at `at`, and stops there.
    pub fn play_song(&mut self, tune: Tune, at: f64, [from, to]: [f64; 2]) {
        self.source.host = HostPosition::Playing(from);
        let rate = f64::from(FRAMES_PER_SECOND);
        for frame in (from * rate).round() as i32..(to * rate).round() as i32 {
            let frame = frame - (at * rate).round() as i32;
            let chord = tune
                .get(frame as usize / 24)
                .filter(|_| (3..21).contains(&(frame % 24)));
            let tones = Vec::from_iter(chord.into_iter().flat_map(|it| it.iter().copied().map(hz)));
            self.play_tones(&tones, 0.2, 1);
        }
        self.source.host = HostPosition::Standing(to);
        self.play(0.0, 0.0, 30);
    }

    pub fn with_song(tune: Tune) -> Self {
        let mut rig = Self::new();
        rig.play_song(tune, 0.0, [0.0, 0.8 * tune.len() as f64]);
        rig
    }

    /// The notes in view, by their names without their times.
    pub fn notes(&self) -> Vec<(String, Rect)> {
        let nodes = self.harness.query_all_by_role(Role::ListBoxOption);
        let name = |label: String| label.split(' ').next().unwrap().to_owned();
        Vec::from_iter(nodes.map(|it| (name(it.accesskit_node().label().unwrap()), it.rect())))
    }

    pub fn note_names(&self) -> String {
        Vec::from_iter(self.notes().into_iter().map(|it| it.0)).join(" ")
    }

    pub fn note(&self, name: &str) -> Rect {
        let note = self.notes().into_iter().find(|it| it.0 == name);
        note.unwrap_or_else(|| panic!("no {name} in {}", self.note_names()))
            .1
    }
}

#[test]
fn notes_stay_at_their_places_with_bars_when_the_host_stops() {
    let mut rig = Rig::with_song(TUNE);
    let (notes, left) = (rig.notes(), rig.node("Piano roll").rect().left());
    assert_eq!(rig.note_names(), "A3 C4 E4");
    for (index, (name, rect)) in notes.iter().enumerate() {
        let start = left + 10.0 + 80.0 * index as f32;
        assert!(
            (rect.left() - start).abs() < 5.0 && (rect.width() - 60.0).abs() < 8.0,
            "{name} at {rect}"
        );
    }
    assert!(["1", "2", "4"].iter().all(|bar| rig.paints(bar)) && !rig.paints("5"));
    rig.source.host = HostPosition::Standing(0.0);
    rig.play(0.0, 0.0, 120);
    assert_eq!(rig.notes().len(), 3);
    assert!(rig.note("C4").center().distance(notes[1].1.center()) < 1.0);
}

#[test]
fn a_second_pass_replaces_only_what_it_covers_and_cuts_no_note_in_two() {
    let mut rig = Rig::with_song(TUNE);
    let widths = |rig: &Rig| Vec::from_iter(rig.notes().iter().map(|it| it.1.width()));
    let before = widths(&rig);
    rig.play_song(&[TUNE[0], &[62.0], TUNE[2]], 0.0, [0.4, 2.0]);
    assert_eq!(rig.note_names(), "A3 D4 E4");
    for (before, after) in before.into_iter().zip(widths(&rig)) {
        assert!((before - after).abs() < 3.0, "{before} and {after} points");
    }
    rig.play_song(&[], 0.0, [0.8, 1.6]);
    assert_eq!(rig.note_names(), "A3 E4");
}

#[test]
fn the_roll_follows_the_playhead_and_can_be_scrolled_and_zoomed_over_the_song() {
    let mut rig = Rig::with_song(TUNE);
    rig.play_song(&[&[67.0]], 60.0, [60.0, 60.8]);
    assert_eq!(rig.note_names(), "G4");
    assert!(rig.paints("31"));
    rig.turn_wheel_with("Piano roll", -14, Modifiers::COMMAND);
    rig.pause();
    assert_eq!(rig.note_names(), "A3 C4 E4 G4");
    (0..4).for_each(|_| rig.click("Zoom in"));
    let song = rig.node("Whole song").rect();
    rig.drag_from(
        song.center(),
        vec2(-song.width() / 2.0, 0.0),
        Modifiers::NONE,
    );
    assert_eq!(rig.note_names(), "A3 C4 E4");
    assert!(!rig.is_on("Chase the playhead"));
    let left = rig.note("E4").left();
    rig.turn_wheel("Piano roll", -1);
    rig.pause();
    assert!(rig.note("E4").left() < left - 20.0);
    rig.double_click("Whole song");
    assert_eq!(rig.notes().len(), 4);
}

#[test]
fn a_live_input_is_shown_while_the_host_stands_and_the_song_comes_back() {
    let mut rig = Rig::with_song(TUNE);
    rig.play(hz(72.0), 0.3, 30);
    assert!(rig.text_of("Roll").starts_with("Live input") && rig.paints("C5"));
    rig.play(0.0, 0.0, 120);
    assert_eq!(rig.note_names(), "A3 C4 E4");
    rig.node("Piano roll").hover();
    rig.play(hz(72.0), 0.3, 30);
    assert_eq!(rig.note_names(), "A3 C4 E4");
}

#[test]
fn the_roll_says_when_the_host_gives_no_position() {
    let mut rig = Rig::new();
    rig.source.host = HostPosition::NotGiven;
    rig.play(hz(72.0), 0.3, 30);
    assert!(rig.text_of("Roll").contains("no song position") && rig.paints("C5"));
    assert!(!rig.has("Edit notes") && rig.source.links.song.song().notes.is_empty());
}

/// Drawing takes as long as there are shapes, which must not grow with the song.
#[test]
fn the_most_notes_draw_in_few_shapes_and_one_more_edit_is_refused() {
    let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(1));
    let notes = Vec::from_iter((0..MAX_NOTES).flat_map(|index| {
        let (start, pitch) = (0.2 * index as f64, f32::from(random.u8(50..70)));
        let points = [Point {
            pitch,
            level_db: -12.0,
        }; 2];
        KeptNote::new(start..start + 0.19, pitch, points.into())
    }));
    let edits = notes.iter().map(|it| NoteEdit {
        to: Destination::Pitch(it.pitch + 1.0),
        ..NoteEdit::new(it.span.start, it.span.end, it.pitch)
    });
    rig.source.links.edits.set(edits.collect()).unwrap();
    rig.source.links.song.restore(notes, &[]);
    for is_whole in [false, true] {
        if is_whole {
            rig.double_click("Whole song");
        }
        rig.source.host = HostPosition::Playing(1.0);
        rig.play(0.0, 0.0, 3);
        rig.source.play_block(&Default::default(), &[], 0.0);
        let start = cpu_time::ThreadTime::now();
        rig.harness.step();
        println!("{:?} for a frame", start.elapsed());
        let shapes = rig.shapes().count();
        assert!((100..2000).contains(&shapes), "{shapes} shapes");
    }
    rig.node("Piano roll").focus();
    rig.pause();
    rig.press(Key::End);
    rig.click("Split");
    assert!(rig.text_of("Edits").contains("over 100,000"));
    assert_eq!(rig.source.links.edits.get().len(), MAX_NOTES);
}

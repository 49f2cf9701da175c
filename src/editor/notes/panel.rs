//! The numbers and buttons of the selected notes, and what is done to all the edits.

use super::{Action, Notes, RollNote, Sheet};
use crate::editor::edits::{Edits, Gesture};
use crate::editor::note_names::signed;
use crate::editor::picture::Rows;
use crate::editor::theme;
use crate::editor::widgets::{
    Button, Column, Icon, columns, describe_reading, faded_unless, label, value_bar,
};
use egui::{Rect, Ui, vec2};
use sinebank_engine::controls::{Group, Kind, Spec, Taper, Unit};
use sinebank_engine::notes::{Destination, MAX_NOTES, NoteEdit, load_notes, write_notes};

const fn spec(
    name: &'static str,
    help: &'static str,
    (min, max): (f32, f32),
    unit: Unit,
    default: f32,
) -> Spec {
    let taper = match unit {
        Unit::Milliseconds => Taper::Cubic,
        _ => Taper::Linear,
    };
    Spec {
        id: name,
        name,
        help,
        group: Group::Main,
        kind: Kind::Number {
            min,
            max,
            unit,
            taper,
        },
        default,
        automatable: false,
    }
}

const MOVE: Spec = spec(
    "Note Move",
    "How far the note's centre is moved from where it was sung",
    (-48.0, 48.0),
    Unit::Semitones,
    0.0,
);
const VIBRATO: Spec = spec(
    "Note Vibrato",
    "How much of the singer's vibrato and drift is kept",
    (0.0, 100.0 * NoteEdit::MOST_VIBRATO),
    Unit::Percent,
    100.0,
);
const GAIN: Spec = spec(
    "Note Gain",
    "Makes this note louder or softer",
    NoteEdit::GAINS_DB,
    Unit::Decibels,
    0.0,
);
const FORMANTS: Spec = spec(
    "Note Formant Shift",
    "Makes the singer smaller or larger for this note",
    (
        -NoteEdit::MOST_FORMANT_SHIFT_SEMITONES,
        NoteEdit::MOST_FORMANT_SHIFT_SEMITONES,
    ),
    Unit::Semitones,
    0.0,
);
const SLIDE: Spec = spec(
    "Slide",
    "Moves all the edits in time, for a clip that was moved",
    (-3.6e6, 3.6e6),
    Unit::Milliseconds,
    0.0,
);

type Setter = fn(&mut NoteEdit, f32);

impl Notes {
    pub fn show_panel(&mut self, column: &mut Column) {
        let first = self.selected.first(&self.sheet);
        self.title(column, first.as_ref());
        match &first {
            Some(note) => self.note_controls(column, note),
            None => column.note(5, "Play the song, and its notes stay on the roll. Drag one up or down to move it, with Shift to move it freely. Double-click it to put it in tune. Drag around several to edit them together."),
        }
        column.heading("All edits");
        self.summary(column);
        self.slider(column);
        self.file_buttons(column);
    }

    fn title(&mut self, column: &mut Column, first: Option<&RollNote>) {
        let row = column.take(30.0).shrink2(vec2(4.0, 2.0));
        let (room, close) = row.split_left_right_at_x(row.right() - theme::BUTTON_HEIGHT);
        let text = match (first, self.selected.len()) {
            (None, _) => "Edit notes".to_owned(),
            (Some(note), 1) => note.describe(column.edits),
            (_, count) => format!("{count} notes"),
        };
        theme::strong(15.0, theme::TEXT).left_in(column.ui.painter(), room, &text);
        describe_reading(column.ui, room, "Selected", &text);
        if Button::symbol("Close the notes panel", Icon::Close).clicked(column.ui, close) {
            self.close_panel();
        }
    }

    /// They show the first note's values, and set those of all.
    fn note_controls(&mut self, column: &mut Column, note: &RollNote) {
        let mut bar = |spec: &Spec, value: f32| {
            let rect = column.take(26.0).shrink2(vec2(4.0, 1.0));
            let name = spec.name.trim_start_matches("Note ");
            value_bar(column.ui, (spec, value), name, theme::EDITED, rect)
        };
        let moved = bar(&MOVE, note.pitch() - note.sung_pitch());
        let edit = note.edit;
        let others: [(&Spec, f32, Setter); 3] = [
            (&VIBRATO, 100.0 * edit.vibrato, |it, percent| {
                it.vibrato = percent / 100.0
            }),
            (&GAIN, edit.gain_db, |it, db| it.gain_db = db),
            (&FORMANTS, edit.formant_shift_semitones, |it, semitones| {
                it.formant_shift_semitones = semitones
            }),
        ];
        let changes = others.map(|(spec, value, set)| Some((bar(spec, value)?, set)));
        let edits = &mut *column.edits;
        match moved {
            Some((0.0, gesture)) => self.change(edits, &self.selection(), gesture, |it| {
                if !it.is_muted() {
                    it.edit.to = Destination::Scale;
                }
            }),
            Some((by, gesture)) => {
                self.move_to(edits, &self.selection(), gesture, |it| it.sung_pitch() + by)
            }
            None => {}
        }
        for ((value, gesture), set) in changes.into_iter().flatten() {
            self.change(edits, &self.selection(), gesture, |it| {
                set(&mut it.edit, value)
            });
        }

        let row = column.take_button_row();
        for ((action, name, help), rect) in Action::ALL.into_iter().zip(buttons(row, 5)) {
            let button = Button::new(name)
                .help(help)
                .enabled(action != Action::Join || self.selected.len() > 1);
            let button = match action == Action::Mute && note.is_muted() {
                true => button.lit(egui::Role::Switch, true).colour(theme::EDITED),
                false => button,
            };
            if button.clicked(column.ui, rect) {
                self.act(column.edits, action, self.position.seconds());
            }
        }
    }

    fn summary(&mut self, column: &mut Column) {
        let row = column.take(22.0).shrink2(vec2(4.0, 0.0));
        let all = &self.sheet.edits;
        let (count, lost) = (
            all.iter().filter(|it| !it.is_neutral()).count(),
            all.unmatched().count(),
        );
        let (text, colour) = match (&self.refusal, count, lost) {
            (Some((reason, _)), ..) => (reason.to_string(), theme::WARNING),
            (_, 0, _) => ("No note is edited".to_owned(), theme::DIM),
            (_, 1, 0) => ("1 note is edited".to_owned(), theme::DIM),
            (_, _, 0) => (format!("{count} notes are edited"), theme::DIM),
            _ => (format!("No match for {lost} of {count}"), theme::DANGER),
        };
        label(column.ui, row, "Edits", &text, colour);
        let help = "Slide all the edits to where their notes were last heard";
        let find = Button::new("Find the notes").help(help).small();
        if colour == theme::DANGER && find.clicked(column.ui, row.with_min_x(row.right() - 92.0)) {
            self.slide_to_their_notes(column.edits);
        }
    }

    fn slider(&mut self, column: &mut Column) {
        let row = column.take(26.0).shrink2(vec2(4.0, 1.0));
        let (bar, rest) = row.split_left_right_at_x(row.right() - 92.0);
        let first_seconds = self.sheet.edits.first().map(|it| it.start_seconds);
        let mut change = None;
        faded_unless(column.ui, first_seconds.is_some(), |ui| {
            change = value_bar(
                ui,
                (&SLIDE, self.slid_ms),
                SLIDE.name,
                theme::EDITED,
                bar.with_max_x(bar.right() - 4.0),
            );
        });
        if let (Some((ms, gesture)), Some(_)) = (change, first_seconds) {
            self.slide(column.edits, f64::from(ms - self.slid_ms) / 1e3, gesture);
        }
        let length = first_seconds.and_then(|it| self.bars.numbered(self.bars.number_at(it)?));
        let steps = [
            ("Slide back a bar", "− Bar", -1.0),
            ("Slide on a bar", "+ Bar", 1.0),
        ];
        for ((name, text, way), rect) in steps.into_iter().zip(buttons(rest, 2)) {
            let button = Button::new(name)
                .text(text)
                .help("With Shift, a beat")
                .small();
            let is_clicked = button.enabled(length.is_some()).clicked(column.ui, rect);
            if let Some((_, seconds, beats)) = length.filter(|_| is_clicked) {
                let parts = if is_shift_held(column.ui) { beats } else { 1 };
                self.slide(
                    column.edits,
                    way * seconds / f64::from(parts),
                    Gesture::Click,
                );
            }
        }
    }

    fn file_buttons(&mut self, column: &mut Column) {
        let mut rects = buttons(column.take_button_row(), 3);
        let (ui, edits) = (&*column.ui, &mut *column.edits);
        let mut is_clicked = |name, help, is_enabled| {
            let button = Button::new(name).help(help).enabled(is_enabled);
            rects.next().is_some_and(|rect| button.clicked(ui, rect))
        };
        if is_clicked(
            "Import…",
            "Replace the edits with those of a CSV file",
            true,
        ) {
            self.close_panel();
            self.is_panel_open = true;
            let sheet = Sheet::new(self.sheet.heard.clone(), Default::default());
            edits
                .files
                .open("Import notes", &["csv"], move |edits, path| {
                    let rows = load_notes(path).map_err(|error| format!("{error:#}"))?;
                    let changes = rows
                        .into_iter()
                        .map(|it| it.1)
                        .filter(|it| !it.is_neutral());
                    edits.set_notes(
                        changes.map(|it| sheet.with_hearing(it)).collect(),
                        Gesture::Click,
                    );
                    Ok(())
                });
        }
        let help = "Save the notes and their edits as CSV, which `sinebank render --notes` plays";
        if is_clicked("Export…", help, !self.sheet.is_empty()) {
            let mut notes = self.sheet.all_notes();
            if notes.len() > MAX_NOTES {
                notes.retain(|it| it.is_stored);
            }
            let text = write_notes(&Vec::from_iter(notes.iter().map(|it| it.edit)));
            edits.files.save("Export notes", "notes", "csv", text);
        }
        if is_clicked(
            "Reset all",
            "Take every edit away",
            !self.sheet.edits.is_empty(),
        ) {
            self.store(edits, Vec::new(), Gesture::Click);
        }
    }
}

impl RollNote {
    /// `A3 −32 ct`, and what its edit does to its pitch.
    pub fn describe(&self, edits: &Edits) -> String {
        let rows = Rows::of(edits);
        let name = |pitch: f32| match (100.0 * (pitch - rows.step(pitch, 0))).round() as i32 {
            0 => rows.name(pitch),
            cents => format!("{} {} ct", rows.name(pitch), signed(cents)),
        };
        let [sung, to] = [self.sung_pitch(), self.pitch()].map(|it| name(it + edits.note_shift()));
        match self.edit.to {
            _ if self.is_unmatched() => format!("{sung}, no match"),
            Destination::Scale => sung,
            Destination::Pitch(_) => format!("{sung}  →  {to}"),
            Destination::Mute => format!("{sung}, muted"),
        }
    }
}

fn is_shift_held(ui: &Ui) -> bool {
    ui.input(|input| input.modifiers.shift)
}

fn buttons(row: Rect, count: usize) -> impl Iterator<Item = Rect> {
    columns(row.expand2(vec2(2.0, 0.0)), count).map(|it| it.shrink2(vec2(2.0, 0.0)))
}

//! Selecting and editing notes with the keyboard, while the roll has the focus.

use crate::editor::edits::{Edits, Gesture};
use crate::editor::notes::{Action, Notes, RollNote, Selected};
use crate::editor::undo::Direction;
use crate::editor::widgets::keep_arrow_keys;
use egui::{Event, Key, Modifiers, Response, Ui};
use std::ops::Range;

const FINE_STEP_SEMITONES: f32 = 0.05;

/// Returns a note that has to be brought into view.
pub fn act(
    ui: &Ui,
    roll: &Response,
    shown: Range<f64>,
    notes: &mut Notes,
    edits: &mut Edits,
) -> Option<RollNote> {
    keep_arrow_keys(ui, roll);
    if roll.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
        notes.close_panel();
    }
    // Each has its own modifiers: by the end of a slow frame, they may have been let go.
    let press = |event: &Event| match *event {
        Event::Key {
            key,
            pressed: true,
            modifiers,
            ..
        } => Some((key, modifiers)),
        _ => None,
    };
    let presses = ui.input(|input| Vec::from_iter(input.events.iter().filter_map(press)));
    let mut to_reveal = None;
    for (key, Modifiers { shift, command, .. }) in presses.into_iter().filter(|_| roll.has_focus())
    {
        let is_arrow = matches!(key, Key::ArrowUp | Key::ArrowDown);
        let way = if matches!(key, Key::ArrowUp | Key::PageUp) {
            1
        } else {
            -1
        };
        match key {
            Key::Z if command && !shift => edits.go(Direction::Undo),
            Key::Z | Key::Y if command => edits.go(Direction::Redo),
            Key::A if command => {
                notes.selected = Selected::of(notes.sheet.all_notes().iter().map(|it| &it.edit));
            }
            Key::Enter => notes.act(edits, Action::Centre, None),
            Key::Delete | Key::Backspace => {
                let has_edits = notes.selection().iter().any(|it| !it.edit.is_neutral());
                notes.act(
                    edits,
                    if has_edits {
                        Action::Reset
                    } else {
                        Action::Mute
                    },
                    None,
                );
            }
            Key::ArrowUp | Key::ArrowDown | Key::PageUp | Key::PageDown => {
                let selection = notes.selection();
                if is_arrow && !shift {
                    notes.step_rows(edits, &selection, way, Gesture::Nudge);
                } else {
                    let by = way as f32 * if is_arrow { FINE_STEP_SEMITONES } else { 12.0 };
                    notes.move_to(edits, &selection, Gesture::Nudge, |it| it.pitch() + by);
                }
                to_reveal = notes
                    .selected
                    .first(&notes.sheet)
                    .filter(|_| selection.len() == 1);
            }
            Key::ArrowLeft | Key::ArrowRight | Key::Home | Key::End => {
                to_reveal = next_note(notes, key, shown.start);
                let others = if shift {
                    &notes.selected
                } else {
                    &Selected::default()
                };
                notes.selected = others.with(to_reveal.iter().map(|it| &it.edit));
            }
            _ => {}
        }
    }
    to_reveal
}

/// With none selected, an arrow goes to the first one after `left_seconds`.
fn next_note(notes: &Notes, key: Key, left_seconds: f64) -> Option<RollNote> {
    let all = notes.sheet.all_notes();
    let place_of = |note: Option<RollNote>| {
        let edit = note?.edit;
        all.iter().position(|it| it.edit == edit)
    };
    let place = match key {
        Key::Home => Some(0),
        Key::End => Some(all.len()),
        Key::ArrowLeft => {
            place_of(notes.selected.first(&notes.sheet)).map(|it| it.saturating_sub(1))
        }
        _ => place_of(notes.selected.last(&notes.sheet)).map(|it| it + 1),
    };
    let place = place.unwrap_or(all.partition_point(|it| it.edit.start_seconds < left_seconds));
    all.get(place).or(all.last()).cloned()
}

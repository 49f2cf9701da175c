//! Selecting and editing notes with the keyboard, while the roll has the focus.

use crate::editor::edits::{Edits, Gesture};
use crate::editor::notes::{Action, Notes, RollNote, Selected};
use crate::editor::undo::Direction;
use crate::editor::widgets::{keep_arrow_keys, presses};
use egui::{Key, Modifiers, Response, Ui};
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
    let presses = |key| presses(ui, roll, key);
    let Modifiers { shift, command, .. } = ui.input(|input| input.modifiers);
    let shortcut = |key| command && presses(key) > 0;
    if shortcut(Key::Z) || shortcut(Key::Y) {
        edits.go(if shift || shortcut(Key::Y) {
            Direction::Redo
        } else {
            Direction::Undo
        });
    } else if shortcut(Key::A) {
        notes.selected = Selected::of(notes.sheet.all_notes().iter().map(|it| &it.edit));
    } else if presses(Key::Enter) > 0 {
        notes.act(edits, Action::Centre, None);
    } else if presses(Key::Delete) + presses(Key::Backspace) > 0 {
        let is_edited = |it: &RollNote| !it.edit.is_neutral();
        let has_edits = notes.selection().iter().any(is_edited);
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

    let up = presses(Key::ArrowUp) - presses(Key::ArrowDown);
    let octaves = presses(Key::PageUp) - presses(Key::PageDown);
    if (up, octaves) != (0, 0) && !notes.selected.is_empty() {
        let (selection, by) = (
            notes.selection(),
            FINE_STEP_SEMITONES * up as f32 + 12.0 * octaves as f32,
        );
        match shift || octaves != 0 {
            true => notes.move_to(edits, &selection, Gesture::Nudge, |it| it.pitch() + by),
            false => notes.step_rows(edits, &selection, up, Gesture::Nudge),
        }
        return notes
            .selected
            .first(&notes.sheet)
            .filter(|_| selection.len() == 1);
    }

    let on = presses(Key::ArrowRight) - presses(Key::ArrowLeft);
    let to_end = presses(Key::End) - presses(Key::Home);
    if (on, to_end, up) == (0, 0, 0) {
        return None;
    }
    let all = notes.sheet.all_notes();
    let from = match on > 0 {
        true => notes.selected.last(&notes.sheet),
        false => notes.selected.first(&notes.sheet),
    };
    let place = match from.and_then(|from| all.iter().position(|it| it.edit == from.edit)) {
        _ if to_end != 0 => usize::from(to_end > 0) * all.len(),
        Some(place) => place.saturating_add_signed(on as isize),
        None => all.partition_point(|it| it.edit.start_seconds < shown.start),
    };
    let note = all.get(place).or(all.last())?;
    notes.selected = match shift {
        true => notes.selected.with([&note.edit]),
        false => Selected::of([&note.edit]),
    };
    Some(note.clone())
}

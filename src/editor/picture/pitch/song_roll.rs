//! The roll of the song, on which notes are edited.

use super::axes::Axes;
use super::blobs::Blobs;
use super::history::PitchHistory;
use super::lines::Lines;
use super::navigation::Navigation;
use super::pointer::{Pointer, Targets};
use super::range::NoteRange;
use super::rows::Rows;
use super::scene::{Scene, notes_in_view};
use super::timeline::Timeline;
use super::{Areas, glide, keyboard, ruler};
use crate::editor::notes::{Notes, RollNote};
use crate::editor::widgets::{focus_ring, set_value, tag};
use crate::editor::{edits::Edits, theme};
use egui::{Align2, CursorIcon, Response, Role, Sense, Ui, WidgetInfo, vec2};

const KEYS_HELP: &str = "Left and Right choose a note, Up and Down move it, Enter centres it, and Delete resets or mutes it";

#[derive(Default)]
pub struct SongRoll {
    pub timeline: Timeline,
    range: NoteRange,
    pointer: Pointer,
    /// The count of changes to notes, as of the last frame.
    note_changes: u64,
}

impl SongRoll {
    pub fn show(
        &mut self,
        ui: &Ui,
        roll: &Response,
        areas: &Areas,
        pitches: &PitchHistory,
        notes: &mut Notes,
        edits: &mut Edits,
    ) -> Axes {
        let is_held = roll.is_pointer_button_down_on();
        (self.timeline).follow(
            notes,
            areas.plot.width(),
            ui.input(|input| input.time),
            is_held,
        );
        self.take_input(ui, roll, areas, notes, edits);

        let (painter, mut axes) = (ui.painter_at(areas.plot), self.axes(areas));
        let rows = Rows::at(edits, &pitches.latest);
        let lines = Lines::new(edits, &pitches.played);
        let scene = Scene::new(&notes.sheet, lines, edits.note_shift(), &axes);
        if !is_held {
            axes.pitches = glide(ui, &mut self.range, scene.pitches(&axes));
        }
        let with_ruler = ui.painter_at(areas.plot.union(areas.ruler));
        rows.paint(&painter, &axes);
        ruler::paint_bars(&with_ruler, &axes, areas.ruler, &notes.bars);
        let blobs = scene.blobs(&painter, &axes);
        let targets = Targets {
            blobs: &blobs,
            notes: scene.notes(),
        };
        let pointed = roll.hover_pos().and_then(|at| targets.at(at));
        let is_selected = |it: &&RollNote| notes.selected.contains(&it.edit);
        let hovered = match self.pointer.is_moving_notes() {
            true => pointed
                .filter(is_selected)
                .or(scene.notes().iter().find(is_selected)),
            false => pointed.filter(|_| !roll.dragged()),
        };
        scene.paint(&painter, &axes, &notes.selected, hovered);
        self.pointer.paint_frame(roll, &blobs);
        if let Some(seconds) = notes.position.seconds() {
            ruler::paint_playhead(&with_ruler, &axes, seconds);
        }
        if let Some(note) = hovered {
            let below = blobs.rect(note).center_bottom() + vec2(0.0, 16.0);
            tag(&painter, below, &note.describe(edits), theme::TEXT);
            ui.ctx().set_cursor_icon(CursorIcon::ResizeVertical);
        }
        if notes.sheet.edits.is_empty()
            && !notes.position.is_playing()
            && areas.plot.width() > 620.0
        {
            let (at, hint) = (
                areas.plot.right_bottom() - vec2(10.0, 10.0),
                "Drag a note to move it, or double-click to put it in tune",
            );
            theme::regular(11.5, theme::DIM).anchored(&painter, at, Align2::RIGHT_BOTTOM, hint);
        }
        describe(ui, roll, &targets, &rows, notes, edits);
        axes
    }

    fn axes(&self, areas: &Areas) -> Axes {
        Axes {
            plot: areas.plot,
            seconds: self.timeline.shown(),
            pitches: self.range.shown,
        }
    }

    fn take_input(
        &mut self,
        ui: &Ui,
        roll: &Response,
        areas: &Areas,
        notes: &mut Notes,
        edits: &mut Edits,
    ) {
        let axes = self.axes(areas);
        let is_pressed = roll.interact_pointer_pos().is_some();
        let in_view = is_pressed
            .then(|| notes_in_view(&notes.sheet, &axes))
            .flatten()
            .unwrap_or_default();
        let blobs = Blobs {
            painter: ui.painter(),
            axes,
            shift: edits.note_shift(),
            top_db: notes.sheet.top_db,
        };
        let targets = Targets {
            blobs: &blobs,
            notes: &in_view,
        };
        if roll.double_clicked() && notes.selected.is_empty() {
            self.range.fit();
        }
        self.pointer.act(ui, roll, &targets, notes, edits);
        if let Some(note) = keyboard::act(ui, roll, axes.span(), notes, edits) {
            self.timeline.reveal(&note.span());
            self.range.reveal(note.pitch() + edits.note_shift());
        }

        // The keys stay the roll's after a click on a note, or on a button that changes it.
        let has_changed =
            std::mem::replace(&mut self.note_changes, edits.note_changes) != edits.note_changes;
        let is_free = ui.memory(|memory| memory.focused().is_none());
        if !notes.selected.is_empty() && (is_pressed || (has_changed && is_free)) {
            roll.request_focus();
        } else if is_pressed {
            roll.surrender_focus();
        }

        let mut navigation = Navigation {
            timeline: &mut self.timeline,
            range: &mut self.range,
            axes,
        };
        navigation.on_plot(ui, roll);
        navigation.on_ruler(ui, areas.ruler);
        navigation.on_keys(ui, areas.keys);
    }
}

/// For screen readers: each note in view, and the selected one as the roll's value.
fn describe(
    ui: &Ui,
    roll: &Response,
    targets: &Targets,
    rows: &Rows,
    notes: &Notes,
    edits: &Edits,
) {
    for (index, note) in targets.notes.iter().enumerate() {
        let rect = targets.blobs.rect(note).intersect(roll.rect);
        let item = ui.interact(rect, roll.id.with(index), Sense::hover());
        let name = || {
            format!(
                "{} at {:.1} s",
                rows.name(note.sung_pitch() + edits.note_shift()),
                note.edit.start_seconds
            )
        };
        let is_selected = notes.selected.contains(&note.edit);
        item.widget_info(|| WidgetInfo::selected(Role::ListBoxOption, true, is_selected, name()));
        (ui.ctx()).accesskit_node_builder(item.id, |node| node.set_value(note.describe(edits)));
    }
    (ui.ctx()).accesskit_node_builder(roll.id, |node| node.set_description(KEYS_HELP));
    match notes.selected.first(&notes.sheet) {
        Some(note) => set_value(
            roll,
            &format!(
                "{} at {:.1} s",
                note.describe(edits),
                note.edit.start_seconds
            ),
        ),
        None => focus_ring(ui, roll),
    }
}

//! Selecting and editing notes with the mouse.

use super::blobs::Blobs;
use super::rows::Rows;
use crate::editor::edits::{Edits, Gesture};
use crate::editor::notes::{Action, Notes, RollNote, Selected};
use crate::editor::theme;
use crate::editor::widgets::{drag_movement, menu_item};
use egui::{PointerButton, Popup, Pos2, Rect, Response, Stroke, StrokeKind, Ui, vec2};

/// A press that wanders less than this leaves its note alone.
const DEAD_POINTS: f32 = 4.0;

enum Drag {
    /// The notes as they were, the row of the one that is held, and how far it has been pulled.
    Notes {
        originals: Vec<RollNote>,
        pitch: f32,
        semitones: f32,
        has_moved: bool,
    },
    /// A frame from this time and pitch, and what was selected before it.
    Frame {
        corner: (f64, f32),
        before: Selected,
    },
}

#[derive(Default)]
pub struct Pointer {
    drag: Option<Drag>,
    /// The first click of two lets go of the other notes, and the second centres them all.
    before_click: Selected,
    /// Where the menu was opened.
    menu_seconds: f64,
}

/// The notes in view, and where they are.
pub struct Targets<'a> {
    pub blobs: &'a Blobs<'a>,
    pub notes: &'a [RollNote],
}

impl Targets<'_> {
    pub fn at(&self, at: Pos2) -> Option<&RollNote> {
        let hits = self
            .notes
            .iter()
            .filter(|it| self.blobs.rect(it).expand(1.0).contains(at));
        let distance = |note: &RollNote| (self.blobs.rect(note).center().y - at.y).abs();
        hits.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}

impl Pointer {
    pub fn is_moving_notes(&self) -> bool {
        matches!(self.drag, Some(Drag::Notes { .. }))
    }

    pub fn act(
        &mut self,
        ui: &Ui,
        roll: &Response,
        targets: &Targets,
        notes: &mut Notes,
        edits: &mut Edits,
    ) {
        let (modifiers, origin) = ui.input(|input| (input.modifiers, input.pointer.press_origin()));
        let axes = &targets.blobs.axes;
        let at = roll.interact_pointer_pos();
        let under = at.and_then(|at| targets.at(at));
        let adds = modifiers.shift || modifiers.command;
        if let Some(origin) = origin.filter(|_| roll.drag_started_by(PointerButton::Primary)) {
            self.drag = Some(match targets.at(origin) {
                Some(note) => {
                    grab(note, notes);
                    Drag::Notes {
                        originals: notes.selection(),
                        pitch: note.pitch() + targets.blobs.shift,
                        semitones: 0.0,
                        has_moved: false,
                    }
                }
                None => Drag::Frame {
                    corner: (axes.seconds_at(origin.x), axes.pitch_at(origin.y)),
                    before: if adds {
                        notes.selected.clone()
                    } else {
                        Selected::default()
                    },
                },
            });
        } else if roll.double_clicked() && !adds {
            if let Some(note) = under {
                notes.selected = std::mem::take(&mut self.before_click);
                grab(note, notes);
                notes.act(edits, Action::Centre, None);
            }
        } else if roll.clicked_by(PointerButton::Primary) {
            match under {
                Some(note) if adds => notes.selected.toggle(&note.edit),
                Some(note) => {
                    let alone = Selected::of([&note.edit]);
                    self.before_click = std::mem::replace(&mut notes.selected, alone);
                }
                None if adds => {}
                None => notes.selected = Selected::default(),
            }
        } else if let Some(at) = at.filter(|_| roll.secondary_clicked()) {
            under.into_iter().for_each(|note| grab(note, notes));
            self.menu_seconds = axes.seconds_at(at.x);
        }
        self.drag
            .take_if(|_| !roll.dragged_by(PointerButton::Primary));
        self.drag(roll, targets, notes, edits, modifiers.shift);
        self.menu(roll, notes, edits);
    }

    fn drag(
        &mut self,
        roll: &Response,
        targets: &Targets,
        notes: &mut Notes,
        edits: &mut Edits,
        is_free: bool,
    ) {
        let Blobs { axes, shift, .. } = targets.blobs;
        match (&mut self.drag, roll.interact_pointer_pos()) {
            (
                Some(Drag::Notes {
                    originals,
                    pitch,
                    semitones,
                    has_moved,
                }),
                _,
            ) => {
                *semitones -= drag_movement(roll).y / axes.points_per_semitone();
                *has_moved |= is_free || semitones.abs() * axes.points_per_semitone() > DEAD_POINTS;
                if is_free {
                    notes.move_to(edits, originals, Gesture::Drag, |it| {
                        it.pitch() + *semitones
                    });
                } else if *has_moved {
                    let steps = steps_between(&Rows::of(edits), *pitch, *pitch + *semitones);
                    notes.step_rows(edits, originals, steps, Gesture::Drag);
                }
            }
            (Some(Drag::Frame { corner, before }), Some(at)) => {
                let frame = Rect::from_two_pos(axes.at(corner.0, corner.1), at);
                let span = axes.seconds_at(frame.left())..axes.seconds_at(frame.right());
                let rows = frame.expand(0.3 * axes.points_per_semitone()).y_range();
                let mut framed = notes.sheet.notes_in(&span);
                framed.retain(|it| rows.contains(axes.y(it.pitch() + shift)));
                notes.selected = before.with(framed.iter().map(|it| &it.edit));
            }
            _ => {}
        }
    }

    pub fn paint_frame(&self, roll: &Response, blobs: &Blobs) {
        if let (Some(Drag::Frame { corner, .. }), Some(at)) =
            (&self.drag, roll.interact_pointer_pos())
        {
            let frame = Rect::from_two_pos(blobs.axes.at(corner.0, corner.1), at);
            let (fill, edge) = (
                theme::TEXT.gamma_multiply(0.06),
                Stroke::new(1.0, theme::FAINT),
            );
            (blobs.painter).rect(frame, 0.0, fill, edge, StrokeKind::Inside);
        }
    }

    fn menu(&self, roll: &Response, notes: &mut Notes, edits: &mut Edits) {
        if notes.selected.is_empty() {
            return;
        }
        Popup::context_menu(roll)
            .accessible_name("Note")
            .show(|ui| {
                for (action, name, _) in Action::ALL {
                    let name = if action == Action::Split {
                        "Split here"
                    } else {
                        name
                    };
                    let (_, rect) = ui.allocate_space(vec2(96.0, 22.0));
                    if menu_item(ui, roll.id.with(name), rect, name, false).clicked() {
                        notes.act(edits, action, Some(self.menu_seconds));
                        ui.close();
                    }
                }
            });
    }
}

/// A note that is one of several selected takes them along.
fn grab(note: &RollNote, notes: &mut Notes) {
    if !notes.selected.contains(&note.edit) {
        notes.selected = Selected::of([&note.edit]);
    }
}

/// Rows need not be evenly spaced.
fn steps_between(rows: &Rows, from: f32, to: f32) -> i32 {
    let (way, distance) = (if to > from { 1 } else { -1 }, |steps| {
        (rows.step(from, steps) - to).abs()
    });
    let mut steps = (0..1000).map(|count| way * count);
    steps
        .find(|&it| distance(it) <= distance(it + way))
        .unwrap_or(0)
}

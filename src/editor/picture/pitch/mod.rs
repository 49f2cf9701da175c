//! The pitch view: a piano roll under a tuner. It shows the song, or a live input while the host
//! stands.

mod axes;
mod blobs;
mod history;
mod key_offer;
mod keyboard;
mod lines;
mod navigation;
mod overview;
mod pointer;
mod range;
mod rows;
mod ruler;
mod scene;
mod song_roll;
mod timeline;
mod tuner;

pub use history::PitchHistory;
pub use rows::Rows;

use crate::editor::notes::{Notes, Selected};
use crate::editor::widgets::{Button, interact, label, wheel_notches};
use crate::editor::{edits::Edits, theme};
use axes::Axes;
use egui::{Rect, Response, Role, Sense, Ui, vec2};
use history::HISTORY_SECONDS;
use lines::Lines;
use range::NoteRange;
use scene::Scene;
use sinebank_engine::song::HostPosition;
use song_roll::SongRoll;

const KEYS_WIDTH: f32 = 44.0;
const RULER_HEIGHT: f32 = 20.0;
const OVERVIEW_HEIGHT: f32 = 32.0;
const LIVE_POINTS_PER_SECOND: f64 = 130.0;

struct Areas {
    ruler: Rect,
    /// Over the keys.
    corner: Rect,
    plot: Rect,
    keys: Rect,
    overview: Rect,
}

impl Areas {
    fn new(area: Rect, has_overview: bool) -> Self {
        let (top, rest) = area.split_top_bottom_at_y(area.top() + RULER_HEIGHT);
        let bottom = rest.bottom() - OVERVIEW_HEIGHT * f32::from(has_overview);
        let (rest, overview) = rest.split_top_bottom_at_y(bottom);
        let (ruler, corner) = top.split_left_right_at_x(area.right() - KEYS_WIDTH);
        let (plot, keys) = rest.split_left_right_at_x(area.right() - KEYS_WIDTH);
        Self {
            ruler,
            corner,
            plot,
            keys,
            overview,
        }
    }
}

#[derive(Default)]
pub struct PitchView {
    song: SongRoll,
    live_range: NoteRange,
    /// Whether the song's roll has the keyboard, and so the shortcuts for undo.
    pub has_focus: bool,
}

impl PitchView {
    pub fn show(
        &mut self,
        ui: &Ui,
        edits: &mut Edits,
        notes: &mut Notes,
        pitches: &PitchHistory,
        (tuner, area): (Rect, Rect),
    ) {
        let rows = Rows::at(edits, &pitches.latest);
        tuner::show(ui, pitches, &rows, tuner);
        let is_in_use = ui.rect_contains_pointer(area) || notes.has_panel();
        let is_live = match notes.position {
            HostPosition::Playing(_) => false,
            HostPosition::NotGiven => true,
            _ => notes.sheet.is_empty() || (pitches.has_live_notes() && !is_in_use),
        };
        let areas = Areas::new(area, !is_live && !notes.sheet.is_empty());
        let sense = if is_live {
            Sense::CLICK
        } else {
            Sense::click_and_drag()
        };
        let roll = interact(ui, areas.plot, sense, Role::List, "Piano roll");
        let axes = match is_live {
            true => self.show_live(ui, &roll, &areas, pitches, edits, notes.position),
            false => (self.song).show(ui, &roll, &areas, pitches, notes, edits),
        };
        self.has_focus = roll.has_focus();
        rows.show_chord_name(ui, areas.plot);
        rows.paint_keys(
            &ui.painter_at(areas.keys),
            &axes,
            areas.keys,
            &pitches.latest,
        );
        if areas.overview.height() > 0.0 {
            overview::show(ui, notes, &mut self.song.timeline, areas.overview);
        }
        if notes.position != HostPosition::NotGiven || !notes.sheet.edits.is_empty() {
            let help = "Edit single notes, slide the edits, or import and export them";
            let button = Button::new("Edit notes")
                .text("Edit")
                .help(help)
                .small()
                .flat();
            let button = button.lit(Role::Switch, notes.has_panel());
            if button.clicked(ui, areas.corner.shrink(1.0)) {
                notes.toggle_panel();
            }
        }
        if let Some(key) = pitches.latest.key {
            key_offer::show(ui, edits, key, areas.plot.left_bottom() + vec2(10.0, -10.0));
        }
    }

    fn show_live(
        &mut self,
        ui: &Ui,
        roll: &Response,
        areas: &Areas,
        pitches: &PitchHistory,
        edits: &Edits,
        position: HostPosition,
    ) -> Axes {
        let range = &mut self.live_range;
        match wheel_notches(ui, roll) {
            0 if roll.double_clicked() => range.fit(),
            0 => {}
            notches => range.zoom_on_input(0.85f32.powi(-notches)),
        }
        let across = (f64::from(areas.plot.width()) / LIVE_POINTS_PER_SECOND).min(HISTORY_SECONDS);
        let mut axes = Axes {
            plot: areas.plot,
            seconds: [pitches.now_seconds - across, pitches.now_seconds],
            pitches: range.shown,
        };
        let (painter, rows) = (ui.painter_at(areas.plot), Rows::at(edits, &pitches.latest));
        let lines = Lines::new(edits, &pitches.readings);
        let scene = Scene::new(&pitches.live, lines, 0.0, &axes);
        let wanted = match range.fixed_semitones {
            Some(_) => Vec::from_iter(scene.clear_notes().last().map(|it| it.sung_pitch())),
            None => scene.pitches(&axes),
        };
        axes.pitches = glide(ui, range, wanted);
        rows.paint(&painter, &axes);
        ruler::paint_seconds(&painter, &axes, None);
        scene.paint(&painter, &axes, &Selected::default(), None);

        if pitches.readings.is_empty() {
            let text = "Sing or play, and the notes are drawn here";
            theme::regular(12.0, theme::FAINT).centred(&painter, areas.plot.center(), text);
        }
        let caption = match position {
            HostPosition::NotGiven => "With no song position, notes cannot be edited",
            _ if pitches.readings.is_empty() => return axes,
            _ => "Live input. Notes are kept while the song plays",
        };
        let room = areas.ruler.shrink2(vec2(theme::MARGIN, 0.0));
        label(ui, room, "Roll", caption, theme::FAINT);
        axes
    }
}

/// Moves the range on by a frame, and returns it.
fn glide(ui: &Ui, range: &mut NoteRange, pitches: Vec<f32>) -> [f32; 2] {
    range.follow(pitches, ui.input(|input| input.unstable_dt));
    if range.is_gliding() {
        ui.request_repaint_after_secs(1.0 / 30.0);
    }
    range.shown
}

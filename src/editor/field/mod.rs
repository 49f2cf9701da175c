//! The voices as nodes to grab, on a field of pitch against pan or delay.

mod axes;
mod node;

use super::edits::Edits;
use super::headroom::keeping_headroom;
use super::live::LiveSound;
use super::state::VoiceIndex;
use super::theme::{self, BUTTON_HEIGHT};
use super::widgets::{
    Button, Row, drag_control, drag_movement, interact, round, segments, set_value, step_control,
    tag, typeset, wheel_notches,
};
use VoiceControl::{Degree, Delay, Gain, On, Pan, Pitch};
use axes::FieldAxes;
use egui::{CursorIcon, PointerButton, Rect, Response, Role, Sense, Ui, Vec2, vec2};
use sinebank_engine::controls::{Control, VOICE_COUNT, VoiceControl};

const TOOLBAR_HEIGHT: f32 = 40.0;
/// A new voice starts behind the lead.
const NEW_VOICE_DB: f32 = -6.0;
/// Degrees, semitones and pan for each voice that the button adds: thirds, fifths and octaves.
const NEW_VOICES: [[f32; 3]; VOICE_COUNT] = [
    [0.0, 0.0, 0.0],
    [2.0, 7.0, -50.0],
    [4.0, -12.0, 50.0],
    [-3.0, 12.0, -25.0],
    [-7.0, -5.0, 25.0],
    [7.0, 5.0, -75.0],
    [-5.0, -7.0, 75.0],
    [5.0, 3.0, 0.0],
];

#[derive(Default)]
pub struct VoiceField {
    /// Until the user chooses, degrees are shown whenever there is a key to count them in.
    shows_degrees: Option<bool>,
    shows_delay: bool,
    /// The field's range holds still during a drag.
    held_octaves: Option<f32>,
}

impl VoiceField {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        edits: &mut Edits,
        live: &LiveSound,
        chosen: &mut VoiceIndex,
        area: Rect,
    ) {
        ui.painter().rect_filled(area, 0.0, theme::WELL);
        let (toolbar, plot) = area.split_top_bottom_at_y(area.top() + TOOLBAR_HEIGHT);
        let (up, across) = self.choose_axes(ui, edits, toolbar);
        let inner = Rect::from_min_max(plot.min + vec2(56.0, 18.0), plot.max - vec2(28.0, 36.0));
        let mut axes = FieldAxes::new(inner, up, across, edits);
        axes.octaves = self.held_octaves.take().unwrap_or(axes.octaves);
        add_button(ui, edits, axes, chosen, toolbar);
        let painter = ui.painter_at(plot);
        axes.paint(&painter, plot);

        let background = interact(ui, plot, Sense::CLICK, Role::Image, "Voice field");
        if background.double_clicked()
            && let Some(at) = background.interact_pointer_pos()
        {
            let [pitch, place] = axes.values_at(at);
            let place = round(&edits.notation(Control::voice(0, across)), place, false);
            add_voice(edits, chosen, [(up, pitch), (across, place)]);
        }

        // The chosen voice comes last, to lie on top.
        let mut voices = Vec::from_iter(edits.voices_on());
        voices.sort_by_key(|&voice| voice == chosen.get());
        for &voice in &voices {
            node::paint_cloud(&painter, axes, edits.controls(), voice);
        }
        let mut hint = (voices.len() < 2).then(|| "Double-click to add a voice".to_owned());
        for voice in voices {
            let response = handle_node(ui, edits, axes, voice, chosen);
            if response.dragged() {
                self.held_octaves = Some(axes.octaves);
            }
            if response.dragged() || response.hovered() {
                let read = |control| {
                    let control = Control::voice(voice, control);
                    typeset(&edits.notation(control).format(edits.get(control)))
                };
                let (level, place) = (read(Gain), read(across));
                hint = Some(format!(
                    "{place}  ·  {level} by wheel  ·  right-click solos  ·  double-click removes"
                ));
            }
            let mut painter = painter.clone();
            let is_muted = edits.solo().is_some_and(|solo| solo != voice);
            painter.set_opacity(if is_muted { 0.3 } else { 1.0 });
            let (glow, is_chosen) = (live.voice_meters.height(voice), voice == chosen.get());
            node::paint(&painter, axes, edits.controls(), voice, glow, is_chosen);
        }
        if edits.is_midi() {
            painter.rect_filled(plot, 0.0, theme::WELL.gamma_multiply(0.75));
            let text = match edits.controls().has_midi_lead() {
                true => "MIDI notes play in place of all but voice 1",
                false => "MIDI notes play in place of these voices",
            };
            tag(&painter, inner.center(), text, theme::TEXT);
        } else if let Some(hint) = hint {
            let at = inner.center_bottom() + vec2(0.0, 9.0);
            theme::regular(10.5, theme::DIM).centred(&painter, at, hint);
        }
    }

    /// Returns the controls that the axes stand for.
    fn choose_axes(
        &mut self,
        ui: &Ui,
        edits: &Edits,
        toolbar: Rect,
    ) -> (VoiceControl, VoiceControl) {
        let shows_degrees = self.shows_degrees.unwrap_or(edits.has_degrees());
        let mut row = Row::at(toolbar.left() + 6.0, toolbar);
        let help = "Move voices by semitones, or by degrees of the scale";
        let (rect, labels) = (row.take(152.0, BUTTON_HEIGHT), ["Semitones", "Degrees"]);
        if let Some(index) = segments(ui, rect, ("Height", help), &labels, shows_degrees.into()) {
            self.shows_degrees = Some(index == 1);
        }
        let about = ("Across", "Move voices from left to right, or in time");
        let rect = row.skip(6.0).take(96.0, BUTTON_HEIGHT);
        if let Some(index) = segments(ui, rect, about, &["Pan", "Delay"], self.shows_delay.into()) {
            self.shows_delay = index == 1;
        }
        let up = if shows_degrees { Degree } else { Pitch };
        (up, if self.shows_delay { Delay } else { Pan })
    }
}

fn first_voice_off(edits: &Edits) -> Option<usize> {
    (0..VOICE_COUNT).find(|&voice| !edits.is_voice_on(voice))
}

/// Adds a voice at its own interval or, if another voice has that, at the next that none has.
fn add_button(ui: &Ui, edits: &mut Edits, axes: FieldAxes, chosen: &mut VoiceIndex, toolbar: Rect) {
    let voice = first_voice_off(edits);
    let rect = Row::at(toolbar.right() - 72.0, toolbar).take(64.0, BUTTON_HEIGHT - 2.0);
    let button = Button::new("Add a voice").text("+ Voice");
    if button.enabled(voice.is_some()).clicked(ui, rect)
        && let Some(voice) = voice
    {
        let steps_up = |other| axes.steps_up(edits.controls(), other);
        let taken = Vec::from_iter(edits.voices_on().map(steps_up));
        let mut places = NEW_VOICES.map(|[degree, semitones, pan]| {
            (if axes.up == Degree { degree } else { semitones }, pan)
        });
        places.rotate_left(voice);
        if let Some((steps, pan)) = places.into_iter().find(|(steps, _)| !taken.contains(steps)) {
            add_voice(edits, chosen, [(axes.up, steps), (Pan, pan)]);
        }
    }
}

/// Turns on the first voice that is off.
fn add_voice(edits: &mut Edits, chosen: &mut VoiceIndex, place: [(VoiceControl, f32); 2]) {
    let Some(voice) = first_voice_off(edits) else {
        return;
    };
    let fresh = [Pitch, Degree, Pan, Delay].map(|control| (control, 0.0));
    let rest = [(Gain, NEW_VOICE_DB), (On, 1.0)];
    keeping_headroom(edits, |edits| {
        for (control, value) in fresh.into_iter().chain(place).chain(rest) {
            edits.set(Control::voice(voice, control), value);
        }
    });
    *chosen = VoiceIndex(voice);
}

fn handle_node(
    ui: &Ui,
    edits: &mut Edits,
    axes: FieldAxes,
    voice: usize,
    chosen: &mut VoiceIndex,
) -> Response {
    let control = |control| Control::voice(voice, control);
    let size = Vec2::splat(2.0 * node::radius(edits.controls(), voice) + 6.0);
    let rect = Rect::from_center_size(axes.position(edits.controls(), voice), size);
    let name = format!("Voice {} node", voice + 1);
    let response = interact(ui, rect, Sense::CLICK | Sense::DRAG, Role::Image, &name);
    set_value(&response, &node::interval(axes, edits.controls(), voice));
    if response.dragged_by(PointerButton::Primary) {
        let delta = drag_movement(&response);
        let (min, max) = control(axes.up).spec().range();
        let steps = -delta.y / axes.step_height();
        drag_control(ui, edits, control(axes.up), steps / (max - min));
        drag_control(ui, edits, control(axes.across), delta.x / axes.rect.width());
    } else if response.double_clicked() {
        keeping_headroom(edits, |edits| edits.set(control(On), 0.0));
    } else if response.secondary_clicked() {
        edits.toggle_solo(voice);
    }
    let notches = wheel_notches(ui, &response);
    step_control(ui, edits, control(Gain), notches);
    if response.is_pointer_button_down_on() || response.clicked() || notches != 0 {
        *chosen = VoiceIndex(voice);
    }
    response.on_hover_and_drag_cursor(CursorIcon::Grab)
}

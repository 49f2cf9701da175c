//! The sung note and its error, or a chord's notes.

use super::history::{PitchHistory, input_pitches, is_chord, solo_pitch};
use super::rows::Rows;
use crate::editor::note_names::signed;
use crate::editor::theme;
use crate::editor::widgets::describe_reading;
use egui::{Color32, Painter, Pos2, Rect, Stroke, Ui, lerp, pos2, vec2};
use sinebank_engine::PitchReading;

/// The last note stays this long, so that it does not flicker at each consonant.
const HOLD_SECONDS: f32 = 0.4;
const MEDIAN_STEPS: usize = 21;
const IN_TUNE_CENTS: f32 = 10.0;
const NOTE_WIDTH: f32 = 66.0;
const CENTS_WIDTH: f32 = 84.0;
const NEEDLE_WIDTH: f32 = 150.0;

pub fn show(ui: &Ui, pitches: &PitchHistory, rows: &Rows, area: Rect) {
    let painter = ui.painter_at(area);
    let at = |x: f32| area.left_center() + vec2(x, 0.0);
    let text = match typical_reading(pitches).map(|it| (it, solo_pitch(it))) {
        None => {
            theme::strong(28.0, theme::HOVERED).left(&painter, at(0.0), "–");
            "no pitch".to_owned()
        }
        Some((reading, None)) => {
            let mut notes = Vec::from_iter(input_pitches(reading).map(|it| rows.step(it, 0)));
            notes.sort_by(f32::total_cmp);
            notes.dedup();
            let text = Vec::from_iter(notes.into_iter().map(|note| rows.name(note))).join("  ");
            theme::strong(20.0, theme::TEXT).left_in(&painter, area, &text);
            text
        }
        Some((reading, Some(sung))) => {
            let centre = reading.centre.unwrap_or(sung);
            let name = rows.plain_name(centre);
            let cents = (100.0 * (centre - rows.step(centre, 0))).round();
            let colour = match cents.abs() <= IN_TUNE_CENTS {
                true => theme::ACCENT,
                false => theme::WARNING,
            };
            let error = format!("{} ct", signed(cents as i32));
            theme::strong(28.0, theme::TEXT).left(&painter, at(0.0), &name);
            if area.width() >= NOTE_WIDTH + CENTS_WIDTH - 10.0 {
                theme::strong(20.0, colour).left(&painter, at(NOTE_WIDTH), &error);
            }
            if area.width() >= NOTE_WIDTH + CENTS_WIDTH + NEEDLE_WIDTH + 8.0 {
                needle(
                    &painter,
                    at(NOTE_WIDTH + CENTS_WIDTH),
                    cents.clamp(-50.0, 50.0),
                    colour,
                );
            }
            format!("{name} {error}")
        }
    };
    describe_reading(ui, area, "Heard", &text);
}

/// From 50 cents flat to 50 sharp.
fn needle(painter: &Painter, left: Pos2, cents: f32, colour: Color32) {
    let x = |cents: f32| lerp(left.x..=left.x + NEEDLE_WIDTH, 0.5 + cents / 100.0);
    for mark in (-50..=50).step_by(10) {
        let (reach, colour) = match mark {
            0 => (9.0, theme::DIM),
            _ => (4.0, theme::HOVERED),
        };
        let x = painter.round_to_pixel_center(x(mark as f32));
        painter.vline(x, left.y - reach..=left.y + reach, Stroke::new(1.0, colour));
    }
    let error = x(0.0).min(x(cents))..=x(0.0).max(x(cents));
    painter.hline(error, left.y, Stroke::new(3.0, colour.gamma_multiply(0.5)));
    let needle = Rect::from_center_size(pos2(x(cents), left.y), vec2(4.0, 20.0));
    painter.rect_filled(needle, 2.0, colour);
}

/// The median of the last few that had a pitch, so that a slip of the tracker does not flash by.
fn typical_reading(pitches: &PitchHistory) -> Option<&PitchReading> {
    let recent = (pitches.by_age())
        .take_while(|&(age_seconds, _)| age_seconds < HOLD_SECONDS)
        .filter(|(_, reading)| input_pitches(reading).next().is_some());
    let mut readings = Vec::from_iter(recent.map(|(_, reading)| reading).take(MEDIAN_STEPS));
    readings.sort_by_key(|it| (is_chord(it), (100.0 * it.centre.unwrap_or(0.0)) as i32));
    readings.get(readings.len() / 2).copied()
}

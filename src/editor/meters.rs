//! Peak meters for the input and the output, each with a clip mark that stays until clicked, and
//! a small meter for each voice.

use crate::editor::theme;
use crate::editor::widgets::{describe_reading, focus_ring, interact, set_value};
use egui::{Align2, Rect, Role, Sense, Stroke, Ui, pos2, vec2};
use sinebank_engine::{PeakLevels, Picture, VOICE_SLOTS};

pub const METERS_WIDTH: f32 = 84.0;
const FLOOR_DB: f32 = -60.0;
const HOT_DB: f32 = -6.0;
const FALL_DB_PER_SECOND: f32 = 26.0;
const LEAST_EXCESS_DB: f32 = 0.05;
/// Long enough to read the warning and click its button.
const EXCESS_NOTICE_SECONDS: f32 = 8.0;
/// A new gain is heard after the latency.
const GAIN_LAG_SECONDS: f32 = 0.5;
const HOLD_SECONDS: f32 = 1.5;

struct Meter {
    levels_db: [f32; 2],
    held_db: f32,
    held_seconds: f32,
    has_clipped: bool,
}

impl Default for Meter {
    fn default() -> Self {
        Self {
            levels_db: [FLOOR_DB; 2],
            held_db: FLOOR_DB,
            held_seconds: 0.0,
            has_clipped: false,
        }
    }
}

impl Meter {
    fn advance(&mut self, peaks: [f32; 2], seconds: f32) {
        for (level, peak) in self.levels_db.iter_mut().zip(peaks) {
            *level = (*level - FALL_DB_PER_SECOND * seconds)
                .max(20.0 * peak.log10())
                .max(FLOOR_DB);
            self.has_clipped |= peak > 1.0;
        }
        let level_db = self.levels_db[0].max(self.levels_db[1]);
        self.held_seconds += seconds;
        if level_db >= self.held_db || self.held_seconds > HOLD_SECONDS {
            (self.held_db, self.held_seconds) = (level_db, 0.0);
        }
    }

    fn show(&mut self, ui: &Ui, area: Rect, name: &str, label: &str) {
        let response = interact(ui, area, Sense::click(), Role::Meter, name);
        let reading = match self.held_db > FLOOR_DB {
            true => format!("{:.1}", self.held_db).replace('-', "−"),
            false => "−∞".to_owned(),
        };
        let (clipped, mark_colour) = match self.has_clipped {
            true => (", clipped", theme::DANGER),
            false => ("", theme::RAISED),
        };
        set_value(&response, &format!("{reading} dB{clipped}"));
        focus_ring(ui, &response);
        let help =
            format!("{name}: peaks in dBFS. The mark on top turns red above 0; click to clear it");
        if response.on_hover_text(help).clicked() {
            self.has_clipped = false;
        }

        let (painter, x) = (ui.painter(), area.center().x.round());
        let is_over = self.held_db > 0.0;
        let colour = if is_over { theme::DANGER } else { theme::DIM };
        theme::regular(9.5, colour).centred(painter, pos2(x, area.top() + 14.0), reading);
        let at = pos2(x, area.bottom() - 10.0);
        theme::heading(painter, at, Align2::CENTER_CENTER, label);
        let mark = Rect::from_center_size(pos2(x, area.top() + 28.0), vec2(14.0, 6.0));
        painter.rect_filled(mark, 1.5, mark_colour);

        let (top, bottom) = (mark.bottom() + 3.0, area.bottom() - 22.0);
        let y = |level_db: f32| egui::lerp(top..=bottom, (level_db / FLOOR_DB).clamp(0.0, 1.0));
        let safe_colour = theme::ACCENT.gamma_multiply(0.8);
        for (level_db, left) in self.levels_db.into_iter().zip([x - 7.0, x + 1.0]) {
            for (low_db, high_db, fill) in [
                (FLOOR_DB, 0.0, theme::WELL),
                (FLOOR_DB, level_db.min(HOT_DB), safe_colour),
                (HOT_DB, level_db, theme::WARNING),
            ] {
                if high_db > low_db {
                    let bar = Rect::from_x_y_ranges(left..=left + 6.0, y(high_db)..=y(low_db));
                    painter.rect_filled(bar, 1.0, fill);
                }
            }
        }
        if self.held_db > FLOOR_DB {
            let stroke = Stroke::new(1.0, theme::TEXT);
            painter.hline(mark.x_range(), y(self.held_db), stroke);
        }
    }
}

#[derive(Default)]
pub struct Meters {
    input: Meter,
    output: Meter,
    excess_db: f32,
    seconds_since_excess: f32,
    /// For so long, the output may still be from before a change of gain.
    stale_seconds: f32,
}

impl Meters {
    pub fn advance(&mut self, peaks: PeakLevels, seconds: f32) {
        self.input.advance(peaks.input, seconds);
        self.output.advance(peaks.output, seconds);
        let peak_db = 20.0 * peaks.output[0].max(peaks.output[1]).log10();
        self.seconds_since_excess += seconds;
        if peaks.has_played {
            self.stale_seconds = (self.stale_seconds - seconds).max(0.0);
        }
        if peak_db > LEAST_EXCESS_DB && self.stale_seconds == 0.0 {
            (self.excess_db, self.seconds_since_excess) = (self.excess_db.max(peak_db), 0.0);
        } else if self.seconds_since_excess > EXCESS_NOTICE_SECONDS {
            self.excess_db = 0.0;
        }
    }

    pub fn has_input(&self) -> bool {
        self.input.held_db > FLOOR_DB
    }

    /// How far the output has lately gone over full scale.
    pub fn excess_db(&self) -> Option<f32> {
        (self.excess_db > 0.0).then_some(self.excess_db)
    }

    /// For when the gain has been changed.
    pub fn forget_excess(&mut self) {
        (self.excess_db, self.stale_seconds) = (0.0, GAIN_LAG_SECONDS);
    }

    pub fn is_silent(&self) -> bool {
        self.input.held_db.max(self.output.held_db) <= FLOOR_DB
    }

    pub fn show(&mut self, ui: &Ui, area: Rect) {
        let area = area.shrink2(vec2(4.0, 0.0));
        let (left, right) = area.split_left_right_at_fraction(0.5);
        self.input.show(ui, left, "Input level", "In");
        self.output.show(ui, right, "Output level", "Out");
    }
}

/// Each voice's level before the mix.
pub struct VoiceMeters([f32; VOICE_SLOTS]);

impl Default for VoiceMeters {
    fn default() -> Self {
        Self([FLOOR_DB; _])
    }
}

impl VoiceMeters {
    pub fn fall(&mut self, seconds: f32) {
        for level_db in &mut self.0 {
            *level_db = (*level_db - 2.0 * FALL_DB_PER_SECOND * seconds).max(FLOOR_DB);
        }
    }

    pub fn raise_to(&mut self, picture: &Picture) {
        for slot in (0..VOICE_SLOTS).filter(|&slot| picture.is_sounding[slot]) {
            let power: f32 = picture.voices[slot].iter().sum();
            self.0[slot] = self.0[slot].max(10.0 * power.log10());
        }
    }

    /// 0 to 1.
    pub fn height(&self, voice: usize) -> f32 {
        (1.0 - self.0[voice] / FLOOR_DB).min(1.0)
    }

    pub fn show(&self, ui: &Ui, voice: usize, area: Rect) {
        let lit = area.with_max_x(egui::lerp(area.x_range(), self.height(voice)));
        ui.painter().rect_filled(area, 1.5, theme::RAISED);
        ui.painter()
            .rect_filled(lit, 1.5, theme::voice_colour(voice));
        let name = format!("Voice {} meter", voice + 1);
        describe_reading(ui, area, &name, &format!("{:.0} dB", self.0[voice]));
    }
}

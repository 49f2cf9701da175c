//! The engine's pictures as curves in decibels, which rise at once and fall slowly.

use sinebank_engine::{ENVELOPE_STEP, PICTURE_COLUMNS, Picture, VOICE_SLOTS, column_hz};

pub const TOP_DB: f32 = 0.0;
pub const BOTTOM_DB: f32 = -84.0;
const SILENT_DB: f32 = BOTTOM_DB - 6.0;
/// Around 1 kHz. It makes music look level, as it sounds.
const TILT_DB_PER_OCTAVE: f32 = 3.0;
const FALL_DB_PER_SECOND: f32 = 70.0;
const ENVELOPE_SECONDS: f32 = 0.12;
/// A partial is drawn as a peak that is 6 dB down this far from its middle.
const PEAK_HALF_WIDTH_HZ: f32 = 6.0;
const PEAK_HALF_WIDTH_COLUMNS: f32 = 1.6;

#[derive(Clone)]
pub struct Trace(pub [f32; PICTURE_COLUMNS]);

impl Trace {
    const SILENT: Self = Self([SILENT_DB; _]);

    pub fn is_visible(&self) -> bool {
        self.0.iter().any(|&level| level > BOTTOM_DB)
    }

    fn raise_to(&mut self, powers: &[f32; PICTURE_COLUMNS]) {
        for (column, &power) in powers.iter().enumerate().filter(|(_, power)| **power > 0.0) {
            let peak_db = level_db(column, power);
            let column_width_hz = column_hz(column as f32 + 1.0) - column_hz(column as f32);
            let half_width = PEAK_HALF_WIDTH_COLUMNS.hypot(PEAK_HALF_WIDTH_HZ / column_width_hz);
            let reach = (4.0 * half_width) as usize;
            for near in column.saturating_sub(reach)..PICTURE_COLUMNS.min(column + reach + 1) {
                let distance = near.abs_diff(column) as f32 / half_width;
                self.0[near] = self.0[near].max(peak_db - 6.0 * distance * distance);
            }
        }
    }
}

fn level_db(column: usize, power: f32) -> f32 {
    let tilt_db = TILT_DB_PER_OCTAVE * (column_hz(column as f32) / 1000.0).log2();
    // In this order, NaN counts as silence.
    SILENT_DB
        .max(10.0 * power.log10() + tilt_db)
        .min(TOP_DB + 12.0)
}

/// 0 at the bottom of the picture and 1 at its top.
pub fn height(level_db: f32) -> f32 {
    (level_db - BOTTOM_DB) / (TOP_DB - BOTTOM_DB)
}

pub struct Traces {
    pub input: Trace,
    pub voices: Vec<Trace>,
    /// A level at every `ENVELOPE_STEP` columns.
    pub envelope: Vec<f32>,
}

impl Default for Traces {
    fn default() -> Self {
        Self {
            input: Trace::SILENT,
            voices: vec![Trace::SILENT; VOICE_SLOTS],
            envelope: vec![SILENT_DB; PICTURE_COLUMNS.div_ceil(ENVELOPE_STEP)],
        }
    }
}

impl Traces {
    pub fn fall(&mut self, seconds: f32) {
        let traces = self.voices.iter_mut().chain([&mut self.input]);
        let levels = traces.flat_map(|trace| &mut trace.0);
        for level in levels.chain(&mut self.envelope) {
            *level = (*level - FALL_DB_PER_SECOND * seconds).max(SILENT_DB);
        }
    }

    /// `seconds` have passed since the last picture.
    pub fn raise_to(&mut self, picture: &Picture, seconds: f32) {
        self.input.raise_to(&picture.input);
        for slot in (0..VOICE_SLOTS).filter(|&slot| picture.is_sounding[slot]) {
            self.voices[slot].raise_to(&picture.voices[slot]);
        }
        let share = 1.0 - (-seconds / ENVELOPE_SECONDS).exp();
        for (index, level) in self.envelope.iter_mut().enumerate() {
            let target = level_db(index * ENVELOPE_STEP, picture.envelope[index]);
            let before_fall = (*level + FALL_DB_PER_SECOND * seconds).min(target.max(*level));
            *level = before_fall + share * (target - before_fall);
        }
    }

    /// The voices that can be seen, with their slots.
    pub fn visible_voices(&self) -> impl DoubleEndedIterator<Item = (usize, &Trace)> {
        let voices = self.voices.iter().enumerate();
        voices.filter(|(_, trace)| trace.is_visible())
    }

    pub fn is_silent(&self) -> bool {
        !self.input.is_visible() && self.visible_voices().next().is_none()
    }
}

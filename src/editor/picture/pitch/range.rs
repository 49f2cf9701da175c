//! Which notes the roll shows. It follows the music, and holds still while the music fits.

use super::history::{Readings, are_joined, input_pitches};

const LEAST_SEMITONES: f32 = 12.0;
const MARGIN_SEMITONES: f32 = 2.0;
/// The share of the pitches at each end that may be left out, such as a slip of an octave.
const OUTLIERS: f32 = 0.02;
/// Breaths and clicks between phrases have pitches too. They are shorter or fainter than this.
const SHORTEST_NOTE_SECONDS: f32 = 0.1;
const FAINTEST_NOTE_SHARE: f32 = 0.05;
const GLIDE_SECONDS: f32 = 0.15;

#[derive(Clone, Copy)]
pub struct NoteRange {
    /// The lowest and the highest, as note numbers.
    pub shown: [f32; 2],
    goal: [f32; 2],
    /// Set by the wheel: so many semitones around the input, whatever the voices do.
    pub fixed_semitones: Option<f32>,
}

impl Default for NoteRange {
    fn default() -> Self {
        Self {
            shown: [52.0, 72.0],
            goal: [52.0, 72.0],
            fixed_semitones: None,
        }
    }
}

impl NoteRange {
    pub fn semitones(&self) -> f32 {
        self.shown[1] - self.shown[0]
    }

    pub fn is_gliding(&self) -> bool {
        (0..2).any(|end| (self.shown[end] - self.goal[end]).abs() > 0.02)
    }

    /// `envelope` is the input's level at each reading, 0 to 1.
    pub fn follow(&mut self, visible: &Readings, envelope: &[f32], seconds: f32) {
        let mut pitches = Vec::new();
        for (&(age_seconds, reading), is_note) in visible.iter().zip(are_notes(visible, envelope)) {
            if self.fixed_semitones.is_none() {
                pitches.extend(reading.held_keys.into_iter().flatten().map(f32::from));
                let voices = reading.voices.iter().flatten().filter(|_| is_note);
                pitches.extend(voices.map(|voice| voice.output));
            } else if age_seconds > 0.3 && !pitches.is_empty() {
                break;
            }
            pitches.extend(input_pitches(reading).filter(|_| is_note));
        }
        pitches.retain(|pitch| (0.0..140.0).contains(pitch));
        pitches.sort_unstable_by(f32::total_cmp);
        if let Some(last) = pitches.len().checked_sub(1) {
            let skipped = (OUTLIERS * last as f32) as usize;
            self.aim_at(pitches[skipped], pitches[last - skipped]);
        }
        let share = 1.0 - (-seconds / GLIDE_SECONDS).exp();
        self.shown = [0, 1].map(|end| egui::lerp(self.shown[end]..=self.goal[end], share));
    }

    fn aim_at(&mut self, lowest: f32, highest: f32) {
        let needed = (highest - lowest + 2.0 * MARGIN_SEMITONES).max(LEAST_SEMITONES);
        let [bottom, top] = self.goal;
        let has_right_size = match self.fixed_semitones {
            Some(semitones) => (top - bottom - semitones).abs() < 0.01,
            None => (LEAST_SEMITONES - 0.01..1.4 * needed).contains(&(top - bottom)),
        };
        if !has_right_size || lowest < bottom + 0.7 || highest > top - 0.7 {
            let middle = (lowest + highest) / 2.0;
            let half = self.fixed_semitones.unwrap_or(needed) / 2.0;
            self.goal = [middle - half, middle + half];
        }
    }
}

/// For each reading, whether it is part of a note and not of a blip.
fn are_notes(readings: &Readings, envelope: &[f32]) -> Vec<bool> {
    let pitches = readings
        .iter()
        .zip(envelope)
        .map(|(&(age, reading), &level)| {
            let pitch = input_pitches(reading).next();
            (age, pitch.filter(|_| level >= FAINTEST_NOTE_SHARE))
        });
    let pitches = Vec::from_iter(pitches);
    let runs = pitches.chunk_by(|one, next| are_joined(one.1, next.1));
    runs.flat_map(|run| {
        let seconds = run[run.len() - 1].0 - run[0].0;
        std::iter::repeat_n(seconds >= SHORTEST_NOTE_SECONDS, run.len())
    })
    .collect()
}

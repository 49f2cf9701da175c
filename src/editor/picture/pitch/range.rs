//! Which notes the roll shows. It follows the music, and holds still while the music fits.

const LEAST_SEMITONES: f32 = 12.0;
const MARGIN_SEMITONES: f32 = 2.0;
/// A note that is nearer to an edge has no room for its label.
const EDGE_SEMITONES: f32 = 1.4;
/// The share of the pitches at each end that may be left out, such as a slip of an octave.
const OUTLIERS: f32 = 0.01;
const SPANS_SEMITONES: (f32, f32) = (4.0, 72.0);
const GLIDE_SECONDS: f32 = 0.15;

#[derive(Clone, Copy)]
pub struct NoteRange {
    /// The lowest and the highest, as note numbers.
    pub shown: [f32; 2],
    goal: [f32; 2],
    /// Set by zooming: so many semitones around the input, whatever the voices do.
    pub fixed_semitones: Option<f32>,
    /// Set by zooming or scrolling a song: it does not follow at all.
    is_pinned: bool,
}

impl Default for NoteRange {
    fn default() -> Self {
        Self {
            shown: [52.0, 72.0],
            goal: [52.0, 72.0],
            fixed_semitones: None,
            is_pinned: false,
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

    /// Goes back to fitting all the voices.
    pub fn fit(&mut self) {
        (self.fixed_semitones, self.is_pinned) = (None, false);
    }

    pub fn zoom_on_input(&mut self, factor: f32) {
        let semitones = self.fixed_semitones.unwrap_or(self.semitones()) / factor;
        self.fixed_semitones = Some(semitones.clamp(SPANS_SEMITONES.0, SPANS_SEMITONES.1));
    }

    pub fn zoom_about(&mut self, pitch: f32, factor: f32) {
        let semitones = (self.semitones() / factor).clamp(SPANS_SEMITONES.0, SPANS_SEMITONES.1);
        self.pin(
            self.shown
                .map(|end| pitch + (end - pitch) * semitones / self.semitones()),
        );
    }

    pub fn scroll(&mut self, semitones: f32) {
        let middle = self.shown[0].midpoint(self.shown[1]);
        let semitones = (middle + semitones).clamp(0.0, 127.0) - middle;
        self.pin(self.shown.map(|end| end + semitones));
    }

    pub fn reveal(&mut self, pitch: f32) {
        let inside = pitch.clamp(self.shown[0] + 1.0, self.shown[1] - 1.0);
        if self.is_pinned {
            self.scroll(pitch - inside);
        }
    }

    fn pin(&mut self, shown: [f32; 2]) {
        (self.shown, self.goal, self.is_pinned) = (shown, shown, true);
    }

    /// Moves on by `seconds`, towards a range that holds `pitches`.
    pub fn follow(&mut self, mut pitches: Vec<f32>, seconds: f32) {
        pitches.retain(|pitch| (0.0..140.0).contains(pitch));
        pitches.sort_unstable_by(f32::total_cmp);
        if let Some(last) = pitches.len().checked_sub(1).filter(|_| !self.is_pinned) {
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
        if !has_right_size || lowest < bottom + EDGE_SEMITONES || highest > top - EDGE_SEMITONES {
            let middle = (lowest + highest) / 2.0;
            let half = self.fixed_semitones.unwrap_or(needed) / 2.0;
            self.goal = [middle - half, middle + half];
        }
    }
}

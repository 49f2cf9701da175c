//! Reshapes a voice so that its resonances lie where they are wanted.

use crate::analysis::{Envelope, Hill};

/// Where one voice's resonances should lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FormantGoal {
    /// How far they stay in place while the pitch moves, 0 to 1.
    pub hold: f32,
    pub shift_semitones: f32,
}

impl FormantGoal {
    pub fn is_neutral(self) -> bool {
        self.hold == 0.0 && self.shift_semitones == 0.0
    }
}

/// One voice's formant filter.
#[derive(Default)]
pub struct Formants {}

impl Formants {
    pub fn new(_plan: &crate::analysis::Plan, _max_hills: usize) -> Self {
        Self {}
    }

    pub fn reset(&mut self) {}

    /// Scales `gains`, one for each hill, for a voice that transposes by `semitones`.
    pub fn shape(
        &mut self,
        hills: &[Hill],
        envelope: &Envelope,
        goal: FormantGoal,
        semitones: f32,
        gains: &mut [f32],
    ) {
        let warp = ((goal.hold * semitones - goal.shift_semitones) / 12.0).exp2();
        if warp == 1.0 {
            return;
        }
        for (gain, hill) in gains.iter_mut().zip(hills) {
            *gain *= (envelope.amplitude(hill.frequency * warp)
                / (envelope.amplitude(hill.frequency) + 1e-9))
                .min(4.0);
        }
    }
}

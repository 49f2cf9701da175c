//! The crossfade from one user's kernel, or none, to the next.

use crate::plan::Plan;
use sinebank_bank::KERNELS_AT_ONCE;
use sinebank_kernel::{Field, Kernel};
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

const FADE_SECONDS: f32 = 0.05;
/// Between equal gain (2) and equal power (1), since the two can be alike or unrelated. The level
/// then strays by 1.5 dB at most.
const FADE_POWER: f32 = 1.5;

pub struct KernelFade {
    /// The current one, then the one that is fading out.
    pub kernels: [Option<Arc<Kernel>>; KERNELS_AT_ONCE],
    wanted: Option<Arc<Kernel>>,
    /// The frames of the fade so far, or 0 outside one.
    frame: usize,
    fade_frames: usize,
    fade_gains: [f32; KERNELS_AT_ONCE],
}

impl KernelFade {
    pub fn new(plan: &Plan) -> Self {
        Self {
            kernels: Default::default(),
            wanted: None,
            frame: 0,
            fade_gains: [0.0; KERNELS_AT_ONCE],
            fade_frames: plan.samples(FADE_SECONDS).div_ceil(plan.hop_samples).max(2),
        }
    }

    pub fn want(&mut self, kernel: Option<&Arc<Kernel>>) {
        if id(kernel) != id(self.wanted.as_ref()) {
            self.wanted = kernel.cloned();
        }
    }

    /// Moves on one frame. A fade that is under way ends before the next one begins.
    pub fn advance(&mut self, was_silent: bool) {
        if was_silent {
            (self.kernels, self.frame) = ([self.wanted.clone(), None], 0);
        } else if self.frame > 0 {
            self.frame = (self.frame + 1) % self.fade_frames;
            self.kernels[1].take_if(|_| self.frame == 0);
        } else if id(self.wanted.as_ref()) != id(self.kernels[0].as_ref()) {
            (self.kernels, self.frame) = ([self.wanted.clone(), self.kernels[0].take()], 1);
        }
        if self.frame > 0 {
            let (sine, cosine) =
                (FRAC_PI_2 * self.frame as f32 / self.fade_frames as f32).sin_cos();
            self.fade_gains = [sine, cosine].map(|gain| gain.powf(FADE_POWER));
        }
    }

    pub fn has_just_begun(&self) -> bool {
        self.frame == 1
    }

    /// One for each kernel that plays.
    pub fn gains(&self) -> &[f32] {
        if self.frame == 0 {
            &[1.0]
        } else {
            &self.fade_gains
        }
    }

    /// Whether a kernel that plays, or is about to, does this.
    pub fn any(&self, does: impl Fn(&Kernel) -> bool) -> bool {
        (self.kernels.iter().chain([&self.wanted]).flatten()).any(|kernel| does(kernel))
    }

    pub fn moves_partials(&self) -> bool {
        self.any(|kernel| kernel.writes(Field::Hz))
    }
}

fn id(kernel: Option<&Arc<Kernel>>) -> Option<u64> {
    kernel.map(|kernel| kernel.id())
}

//! The load from which `auto` gives frames to a GPU. `docs/measurements/gpu.md` has the measurements.

use super::timing::Pacing;
use crate::controls::{Control, Controls, Mode};
use sinebank_bank::{Frame, FrameLayout, MAX_COPIES};

/// Oscillators in a frame, counted for each pair of channels, at which a hop in playback costs as
/// much processor time on either engine.
pub const AUTO_GPU_FROM_OSCILLATORS: usize = 32_000;
/// Offline, launches are batched and overlap the analysis, so they pay sooner.
const OFFLINE_GPU_FROM_OSCILLATORS: usize = 8_000;
/// The load is a running mean over about this many frames.
const LOAD_FRAMES: f32 = 16.0;
/// `auto` goes back to the CPU below this share of the load at which it left.
const HYSTERESIS: f32 = 0.75;
/// A GPU takes a second to start, so in playback it is started at this share of that load.
const EARLY_START: f32 = 0.25;

/// A CPU plays this many copies of every voice with ease, at a window of `CPU_COPIES_WINDOW_SAMPLES`.
const MOST_CPU_COPIES: f32 = 16.0;
const CPU_COPIES_WINDOW_SAMPLES: f32 = 4096.0;
/// Live has less latency to spare.
const MOST_LIVE_CPU_COPIES: f32 = 32.0;

/// Whether the settings do without a GPU. The answer decides the latency, so it depends only on
/// controls that cannot be automated.
pub(crate) fn auto_means_cpu(controls: &Controls) -> bool {
    let windows = controls.window_samples_at_48k() as f32 / CPU_COPIES_WINDOW_SAMPLES;
    let most_copies = match controls.mode() {
        Mode::Live => MOST_LIVE_CPU_COPIES,
        _ => MOST_CPU_COPIES / windows.max(1.0),
    };
    controls.get(Control::SWARM) <= most_copies
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Demand {
    /// A GPU should be made ready. Until then nothing is built for it.
    pub likely: bool,
    /// A GPU should render.
    pub heavy: bool,
}

pub struct LoadMeter {
    pub demand: Demand,
    load: f32,
    heavy_from: f32,
    likely_from: f32,
}

impl LoadMeter {
    pub fn new(layout: &FrameLayout, pacing: Pacing) -> Self {
        let (oscillators, start_share) = match pacing {
            Pacing::RealTime => (AUTO_GPU_FROM_OSCILLATORS, EARLY_START),
            Pacing::Offline => (OFFLINE_GPU_FROM_OSCILLATORS, 1.0),
        };
        let heavy_from = oscillators as f32 / layout.channels.div_ceil(2) as f32;
        // With a long window or a large swarm, the first chord is already heavy.
        let likely = pacing == Pacing::RealTime
            && (2.0 * layout.max_bins as f32 >= heavy_from || layout.max_copies >= MAX_COPIES);
        Self {
            demand: Demand {
                likely,
                heavy: false,
            },
            load: 0.0,
            heavy_from,
            likely_from: start_share * heavy_from,
        }
    }

    /// Returns whether the demand has changed.
    pub fn measure(&mut self, frame: &Frame) -> bool {
        self.load += (frame.oscillator_count() as f32 - self.load) / LOAD_FRAMES;
        let share = if self.demand.heavy { HYSTERESIS } else { 1.0 };
        let demand = Demand {
            likely: self.demand.likely || self.load >= self.likely_from,
            heavy: self.load >= share * self.heavy_from,
        };
        std::mem::replace(&mut self.demand, demand) != demand
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sinebank_bank::Load;

    #[test]
    fn a_load_near_the_threshold_does_not_switch_back_and_forth() {
        let load = |percent: usize| Load {
            bins: AUTO_GPU_FROM_OSCILLATORS * percent / 800,
            ..Load::studio(512, 8)
        };
        let mut meter = LoadMeter::new(&load(120).layout(), Pacing::RealTime);
        let heavy = [90, 120, 90, 60].map(|percent| {
            let frame = load(percent).frame(1);
            (0..200).for_each(|_| _ = meter.measure(&frame));
            meter.demand.heavy
        });
        assert_eq!(heavy, [false, true, true, false]);
    }
}

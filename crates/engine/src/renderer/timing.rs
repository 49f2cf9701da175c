//! How long a device is given to answer.

use super::choice::DeviceChoice;

/// The longest allowance, counted at 48 kHz.
const LONGEST_ALLOWANCE_SAMPLES: usize = 1024;
/// Offline, this much sound is under way at once, within `OFFLINE_FRAMES`.
const OFFLINE_SECONDS: f32 = 0.17;
const OFFLINE_FRAMES: std::ops::RangeInclusive<usize> = 8..=32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pacing {
    /// Never waits: a frame that is late is rendered on the CPU.
    RealTime,
    /// Waits for the device, and sends it many frames at once.
    Offline,
}

#[derive(Clone, Copy, Debug)]
pub struct RenderTiming {
    pub sample_rate_hz: u32,
    pub hop_samples: usize,
    pub max_block_samples: usize,
    /// The stream's latency without the device's allowance.
    pub base_latency_samples: usize,
    pub pacing: Pacing,
    /// The settings do not call for a GPU, so `auto` must add no latency.
    pub auto_means_cpu: bool,
    /// No repeat can come sooner than the latency, so a render must not lengthen that.
    pub has_feedback: bool,
}

impl RenderTiming {
    /// The hops that a device has for its answer, or `None` where the CPU renders everything. It
    /// depends on the settings, and never on which device was found.
    pub(super) fn allowance_frames(&self, choice: &DeviceChoice) -> Option<usize> {
        let rate = self.sample_rate_hz as usize;
        Some(match (choice, self.pacing) {
            (DeviceChoice::Cpu, _) => return None,
            (DeviceChoice::Auto, _) if self.auto_means_cpu => return None,
            (_, Pacing::RealTime) => {
                let longest = LONGEST_ALLOWANCE_SAMPLES * rate / 48_000 / self.hop_samples;
                let block = self.max_block_samples.div_ceil(self.hop_samples);
                block.min(longest).max(1)
            }
            (_, Pacing::Offline) if self.has_feedback => 0,
            (_, Pacing::Offline) => ((OFFLINE_SECONDS * rate as f32) as usize)
                .div_ceil(self.hop_samples)
                .clamp(*OFFLINE_FRAMES.start(), *OFFLINE_FRAMES.end()),
        })
    }
}

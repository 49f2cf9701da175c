//! How long a device or the pool is given to answer.

use super::choice::DeviceChoice;

/// The longest allowance, counted at 48 kHz.
const LONGEST_ALLOWANCE_SAMPLES: usize = 1024;
/// Hosts do not keep shorter deadlines than this, whatever their block size.
const SHORTEST_DEADLINE_SECONDS: f32 = 1e-3;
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
    /// There is no large swarm, so `auto` must add no latency, and the pool is not used.
    pub auto_means_cpu: bool,
    /// No repeat can come sooner than the latency, so a render must not lengthen that.
    pub has_feedback: bool,
}

impl RenderTiming {
    pub(super) fn seconds(&self, samples: usize) -> f32 {
        samples as f32 / self.sample_rate_hz as f32
    }

    pub(super) fn frames_per_second(&self) -> usize {
        (self.sample_rate_hz as usize).div_ceil(self.hop_samples)
    }

    /// The audio thread renders a frame within one block, however short, and several in a long one.
    pub(super) fn deadline_seconds(&self) -> f32 {
        let frames_in_block = self.max_block_samples.div_ceil(self.hop_samples);
        let seconds = self.seconds(self.max_block_samples) / frames_in_block as f32;
        seconds.max(SHORTEST_DEADLINE_SECONDS)
    }

    /// The hops that a device or the pool has for its answer, or `None` where a frame is due at
    /// once. It depends on the settings, and never on the machine.
    pub(super) fn allowance_frames(&self, choice: &DeviceChoice) -> Option<usize> {
        let rate = self.sample_rate_hz as usize;
        Some(match (choice, self.pacing) {
            (DeviceChoice::Cpu, Pacing::RealTime) => return None,
            (DeviceChoice::Auto | DeviceChoice::Cpu, _) if self.auto_means_cpu => return None,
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

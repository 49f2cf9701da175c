//! What is rendering, why, and how well.

use serde::Serialize;
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceState {
    /// No shifter is running.
    #[default]
    Idle,
    /// The CPU renders because the settings say so, or because `auto` found no GPU.
    Cpu,
    Starting,
    /// `auto` has a GPU, but the load is light enough to be cheaper on the CPU.
    Standby,
    /// The device renders.
    Device,
    /// The device that was asked for is not there.
    Missing,
    /// The device failed, or its driver crashed. It is tried again unless it is too old.
    Failed,
    /// The device has not answered for a while.
    Stalled,
}

impl DeviceState {
    /// Whether the user should be warned.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Missing | Self::Failed | Self::Stalled)
    }
}

/// Since the shifter was made or the device was chosen. Silent frames count nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FrameCounts {
    pub device: u64,
    pub cpu: u64,
    /// Of `cpu`, those that its other cores rendered.
    pub pool: u64,
    /// Of `cpu`, those that the device was given and did not return in time.
    pub late: u64,
    /// Of `cpu`, those that lost copies or their quietest oscillators.
    pub shed: u64,
}

impl FrameCounts {
    /// Of all frames, 0 to 1.
    pub fn late_share(self) -> f64 {
        self.late as f64 / (self.device + self.cpu).max(1) as f64
    }
}

impl std::ops::Add for FrameCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            device: self.device + other.device,
            cpu: self.cpu + other.cpu,
            pool: self.pool + other.pool,
            late: self.late + other.late,
            shed: self.shed + other.shed,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DeviceStatus {
    /// The setting, as it is typed.
    pub choice: String,
    pub state: DeviceState,
    /// What renders now: a device's name, or `CPU (AVX2)`.
    pub renderer: String,
    /// The device that the setting means, even while the CPU stands in for it.
    pub device: Option<String>,
    /// Why, in a sentence or two.
    pub reason: String,
    /// The last thing that went wrong, kept after the device has come back.
    pub last_fault: Option<String>,
    pub frames: FrameCounts,
    /// Whether oscillators were shed in about the last second.
    pub shedding: bool,
    /// Whether the CPU has had a swarm in about the last second that all its cores cannot play in time.
    pub needs_gpu: bool,
    /// In the last frame.
    pub oscillators: usize,
    /// Recent means for one hop: in the kernels, and from upload to download.
    pub device_us: Option<f32>,
    pub round_trip_us: Option<f32>,
    /// Both 0 until a shifter has been made.
    pub latency_samples: usize,
    pub sample_rate_hz: u32,
    /// The driver's words about a failed build.
    pub build_log: String,
}

/// One line on what rendered, for the end of a job.
impl fmt::Display for DeviceStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let FrameCounts { device, cpu, .. } = self.frames;
        let name = self.device.as_deref().unwrap_or("the device");
        match (device, cpu) {
            (0, _) => write!(formatter, "{}", self.renderer)?,
            (_, 0) => write!(formatter, "{name} (all {device} frames)")?,
            _ => write!(
                formatter,
                "{name} ({device} frames) and the CPU ({cpu} frames)"
            )?,
        }
        match &self.last_fault {
            Some(fault) if cpu > 0 => write!(formatter, ": {fault}"),
            _ => Ok(()),
        }
    }
}

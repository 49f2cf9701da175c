//! Frames to samples, on a device when it answers in time and on the CPU when it does not.

mod choice;
mod speed_test;
mod status;

pub use crate::bank::{
    DeviceError, DeviceInfo, DeviceKind, DeviceList, device_list, device_list_if_ready,
};
pub use choice::DeviceChoice;
pub use speed_test::{SpeedReport, SpeedRow, speed_test};
pub use status::{DeviceState, DeviceStatus, FrameCounts};

use crate::bank::{CpuEngine, Frame, FrameLayout};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pacing {
    /// Never waits: a frame that is late is rendered on the CPU.
    RealTime,
    /// Waits for the device, and sends it many frames at once.
    Offline,
}

/// The choice of device and its status, shared by the threads of one instance. It outlives
/// each `Renderer`.
#[derive(Clone, Default)]
pub struct DeviceLink(Arc<Mutex<DeviceChoice>>);

impl DeviceLink {
    pub fn new(choice: DeviceChoice) -> Self {
        Self(Arc::new(Mutex::new(choice)))
    }

    pub fn choice(&self) -> DeviceChoice {
        self.0.lock().unwrap().clone()
    }

    pub fn choose(&self, choice: DeviceChoice) {
        *self.0.lock().unwrap() = choice;
    }

    pub fn saved_choice(&self) -> String {
        self.choice().to_string()
    }

    pub fn status(&self) -> DeviceStatus {
        DeviceStatus {
            choice: self.saved_choice(),
            renderer: "CPU".into(),
            ..DeviceStatus::default()
        }
    }

    pub fn diagnostics(&self) -> String {
        format!("{:#?}", self.status())
    }

    pub fn wait_until_ready(&self) -> Result<(), DeviceError> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RenderTiming {
    pub sample_rate_hz: u32,
    pub hop_samples: usize,
    pub max_block_samples: usize,
    /// The stream's latency without the device's allowance.
    pub base_latency_samples: usize,
    pub pacing: Pacing,
    /// Live mode: `auto` must add no latency.
    pub auto_means_cpu: bool,
}

pub(super) struct Renderer {
    cpu: CpuEngine,
    frame: Frame,
    samples: Vec<f32>,
}

impl Renderer {
    pub fn new(layout: FrameLayout, _timing: RenderTiming, _link: &DeviceLink) -> Self {
        let length = layout.channels * layout.span_samples;
        Self {
            frame: Frame::new(&layout),
            samples: vec![0.0; length],
            cpu: CpuEngine::new(&layout),
        }
    }

    /// How many submissions lie between a frame's own and the `collect` that returns it.
    pub fn delay_frames(&self) -> usize {
        0
    }

    /// Whether the choice of device now calls for another delay.
    pub fn is_outdated(&self) -> bool {
        false
    }

    /// The frame to fill: the same one until `submit`, with stale contents at first.
    pub fn frame_mut(&mut self) -> &mut Frame {
        &mut self.frame
    }

    pub fn submit(&mut self) {}

    /// Follows each `submit`. One span for each channel in turn, or `None` for silence.
    pub fn collect(&mut self, _may_shed: bool) -> Option<&[f32]> {
        self.cpu.render(&self.frame, &mut self.samples);
        Some(&self.samples)
    }

    /// Forgets the frames under way.
    pub fn reset(&mut self) {}
}

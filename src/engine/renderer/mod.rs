//! Frames to samples, on a device when it answers in time and on the CPU when it does not.

use crate::bank::{Frame, FrameLayout, render_exactly};
use std::sync::{Arc, Mutex};

/// Where the oscillators are rendered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// The strongest GPU, else the CPU.
    #[default]
    Auto,
    Cpu,
    /// The best OpenCL device of any type.
    OpenCl,
    /// A place in the list that `sinebank devices` prints.
    Index(usize),
    /// Part of a device's name, in any letter case.
    Named(String),
}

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
    layout: FrameLayout,
    frame: Frame,
    exact: Vec<f64>,
    samples: Vec<f32>,
}

impl Renderer {
    pub fn new(layout: FrameLayout, _timing: RenderTiming, _link: &DeviceLink) -> Self {
        let length = layout.channels * layout.span_samples;
        Self {
            frame: Frame::new(&layout),
            exact: vec![0.0; length],
            samples: vec![0.0; length],
            layout,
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
        render_exactly(&self.layout, &self.frame, &mut self.exact);
        for (sample, exact) in self.samples.iter_mut().zip(&self.exact) {
            *sample = *exact as f32;
        }
        Some(&self.samples)
    }

    /// Forgets the frames under way.
    pub fn reset(&mut self) {}
}

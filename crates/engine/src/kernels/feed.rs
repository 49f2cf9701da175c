//! The audio thread's end of the `kernel` setting: the kernel for each frame, and the frame's time.

use sinebank_kernel::Kernel;
use std::any::Any;
use std::sync::Arc;
use triple_buffer::Output;

const DEFAULT_TEMPO_BPM: f64 = 120.0;

/// Where a host is at the next input sample. What it leaves out runs on from before.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transport {
    pub seconds: Option<f64>,
    /// Quarter notes.
    pub beats: Option<f64>,
    pub tempo_bpm: Option<f64>,
}

/// Nothing here allocates, frees or waits, and nor does cloning or dropping the kernel's `Arc`.
pub struct KernelFeed {
    kernels: Output<Option<Arc<Kernel>>>,
    /// Keeps every kernel alive for as long as this feed is, even if the link goes first.
    _kept_alive: Arc<dyn Any + Send + Sync>,
    sample_rate_hz: f64,
    tempo_bpm: f64,
    /// The last known position, in seconds and in beats.
    start: (f64, f64),
    /// Time is counted from there in whole samples, so that block sizes do not matter.
    elapsed_samples: i64,
}

impl KernelFeed {
    pub(super) fn new(
        kernels: Output<Option<Arc<Kernel>>>,
        kept_alive: Arc<dyn Any + Send + Sync>,
        sample_rate_hz: u32,
    ) -> Self {
        Self {
            kernels,
            _kept_alive: kept_alive,
            sample_rate_hz: sample_rate_hz.into(),
            tempo_bpm: DEFAULT_TEMPO_BPM,
            start: (0.0, 0.0),
            elapsed_samples: 0,
        }
    }

    pub fn set_transport(&mut self, transport: Transport) {
        let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
        let (seconds, beats) = (finite(transport.seconds), finite(transport.beats));
        let tempo_bpm = finite(transport.tempo_bpm).unwrap_or(self.tempo_bpm);
        if seconds.is_some() || beats.is_some() || tempo_bpm != self.tempo_bpm {
            let now = self.position(0);
            self.start = (seconds.unwrap_or(now.0), beats.unwrap_or(now.1));
            (self.tempo_bpm, self.elapsed_samples) = (tempo_bpm, 0);
        }
    }

    /// Goes back to time zero.
    pub fn reset(&mut self) {
        (self.start, self.elapsed_samples) = ((0.0, 0.0), 0);
    }

    pub fn advance(&mut self, samples: usize) {
        self.elapsed_samples += samples as i64;
    }

    /// Takes the latest kernel, for the next frame.
    pub fn begin_frame(&mut self) {
        self.kernels.update();
    }

    /// In seconds and in beats, this far behind the input.
    pub fn position(&self, samples_ago: usize) -> (f64, f64) {
        let elapsed = (self.elapsed_samples - samples_ago as i64) as f64 / self.sample_rate_hz;
        let beats = elapsed * self.tempo_bpm / 60.0;
        (self.start.0 + elapsed, self.start.1 + beats)
    }

    pub fn kernel(&self) -> Option<&Arc<Kernel>> {
        self.kernels.output_buffer().as_ref()
    }
}

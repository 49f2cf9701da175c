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

/// Counts whole samples from the last known position, so that block sizes do not matter.
#[derive(Clone, Copy)]
struct Clock {
    sample_rate_hz: f64,
    start_seconds: f64,
    start_beats: f64,
    tempo_bpm: f64,
    elapsed_samples: i64,
}

impl Clock {
    /// In seconds and in beats.
    fn position(&self, samples_ago: usize) -> (f64, f64) {
        let elapsed = (self.elapsed_samples - samples_ago as i64) as f64 / self.sample_rate_hz;
        let beats = elapsed * self.tempo_bpm / 60.0;
        (self.start_seconds + elapsed, self.start_beats + beats)
    }

    fn follow(&mut self, transport: Transport) {
        let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
        let (seconds, beats) = (finite(transport.seconds), finite(transport.beats));
        let tempo_bpm = finite(transport.tempo_bpm).unwrap_or(self.tempo_bpm);
        if seconds.is_some() || beats.is_some() || tempo_bpm != self.tempo_bpm {
            let now = self.position(0);
            self.start_seconds = seconds.unwrap_or(now.0);
            self.start_beats = beats.unwrap_or(now.1);
            (self.tempo_bpm, self.elapsed_samples) = (tempo_bpm, 0);
        }
    }
}

/// Nothing here allocates, frees or waits, and nor does cloning or dropping the kernel's `Arc`.
pub struct KernelFeed {
    kernels: Output<Option<Arc<Kernel>>>,
    /// Keeps every kernel alive for as long as this feed is, even if the link goes first.
    _kept_alive: Arc<dyn Any + Send + Sync>,
    clock: Clock,
    /// Of the frame's centre.
    position: (f64, f64),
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
            clock: Clock {
                sample_rate_hz: sample_rate_hz.into(),
                start_seconds: 0.0,
                start_beats: 0.0,
                tempo_bpm: DEFAULT_TEMPO_BPM,
                elapsed_samples: 0,
            },
            position: (0.0, 0.0),
        }
    }

    pub fn set_transport(&mut self, transport: Transport) {
        self.clock.follow(transport);
    }

    /// Goes back to time zero.
    pub fn reset(&mut self) {
        self.clock.follow(Transport {
            seconds: Some(0.0),
            beats: Some(0.0),
            tempo_bpm: None,
        });
    }

    pub fn advance(&mut self, samples: usize) {
        self.clock.elapsed_samples += samples as i64;
    }

    /// Takes the latest kernel, for a frame whose centre is this far behind the input.
    pub fn begin_frame(&mut self, look_ahead_samples: usize) {
        self.kernels.update();
        self.position = self.clock.position(look_ahead_samples);
    }

    pub fn kernel(&self) -> Option<&Arc<Kernel>> {
        self.kernels.output_buffer().as_ref()
    }

    pub fn seconds(&self) -> f32 {
        self.position.0 as f32
    }

    pub fn beats(&self) -> f32 {
        self.position.1 as f32
    }
}

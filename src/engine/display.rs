//! What the editor draws, handed over without disturbing the audio thread.

use crate::bank::{Frame, FrameLayout};

/// The editor's end. It outlives each `DisplayTap`.
#[derive(Clone, Default)]
pub struct DisplayLink;

/// The audio thread's end.
pub(super) struct DisplayTap;

impl DisplayTap {
    pub fn new(
        _link: &DisplayLink,
        _layout: &FrameLayout,
        _sample_rate_hz: u32,
        _hop_samples: usize,
    ) -> Self {
        Self
    }

    /// Whether an editor is open.
    pub fn is_watched(&self) -> bool {
        false
    }

    /// `voice_slots` gives, for each voice of the frame, which of the eight voices or sixteen
    /// notes it is. `envelope` gives the input's formant envelope, as an amplitude, at a
    /// frequency in cycles per sample.
    pub fn show_frame(
        &mut self,
        _frame: &Frame,
        _voice_slots: &[usize],
        _envelope: impl Fn(f32) -> f32,
    ) {
    }

    /// The largest magnitudes in a run of one channel's samples.
    pub fn show_peaks(&mut self, _channel: usize, _input: f32, _output: f32) {}
}

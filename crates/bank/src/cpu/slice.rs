//! Copies that have been expanded, and wait to be rendered together.

use super::block::VoiceRows;
use crate::resident::resident_rows;
use crate::{FrameLayout, FrameVoice};
use rustfft::num_complex::Complex32;
use std::ops::Range;

/// This many copies are expanded at a time, and share their FFTs.
pub const SLICE_COPIES: usize = 32;

/// They all play the same regions.
pub struct CopySlice {
    pub regions: Range<usize>,
    pub voices: Vec<FrameVoice>,
    pub shifts: Vec<f32>,
    pub rotors: Vec<Complex32>,
    pub channel_gains: Vec<[f32; 2]>,
}

impl CopySlice {
    pub fn new(layout: &FrameLayout, max_regions: usize) -> Self {
        let regions = if layout.max_copies > 0 {
            max_regions
        } else {
            0
        };
        Self {
            regions: 0..0,
            voices: Vec::with_capacity(SLICE_COPIES),
            shifts: resident_rows(SLICE_COPIES, regions),
            rotors: resident_rows(SLICE_COPIES, regions),
            channel_gains: resident_rows(SLICE_COPIES, regions),
        }
    }

    pub fn clear(&mut self) {
        self.voices.clear();
        self.shifts.clear();
        self.rotors.clear();
        self.channel_gains.clear();
    }

    pub fn rows(&self) -> VoiceRows<'_> {
        VoiceRows {
            first_region: self.regions.start,
            regions: self.regions.len(),
            voices: &self.voices,
            shifts: &self.shifts,
            rotors: &self.rotors,
            channel_gains: &self.channel_gains,
        }
    }
}

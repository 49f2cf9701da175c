//! Finds the peaks whose bins add up to one steady sinusoid, at their region's frequency.
//!
//! It compares their sum at the frame's centre with that half a hop to either side, where frames
//! crossfade.

use super::peaks::{MOST_PEAKS, PeakPicker};
use crate::resident::resident_room;
use crate::{Frame, FrameLayout};
use rustfft::num_complex::Complex32;
use sinebank_math::{rotor, wrap_turns};

/// The error's power there, over that of the peak or of the bands beside it. The crossfade with the
/// next frame makes up most of it.
const MOST_ERROR: f32 = 0.1;

/// One peak in one channel. Half a hop from the centre, its envelope is `even ± i odd`.
#[derive(Clone, Copy, Default)]
struct Envelope {
    centre: Complex32,
    even: Complex32,
    odd: Complex32,
}

pub struct SinusoidFit {
    /// For each peak.
    pub is_sinusoid: Vec<bool>,
    bins: Vec<usize>,
    /// For each peak, for each channel.
    envelopes: Vec<Envelope>,
    /// For each layer, its window compensation at the centre and half a hop from it.
    compensation: Vec<[f32; 2]>,
    half_hop_samples: f32,
    channels: usize,
    max_bins: usize,
}

impl SinusoidFit {
    pub fn new(layout: &FrameLayout) -> Self {
        let (centre, half_hop) = (layout.span_samples / 2, layout.span_samples / 4);
        let gains = layout.window_compensation.iter();
        Self {
            is_sinusoid: resident_room(MOST_PEAKS),
            bins: resident_room(MOST_PEAKS),
            envelopes: resident_room(MOST_PEAKS * layout.channels),
            compensation: gains
                .map(|it| [it[centre], it[centre + half_hop]])
                .collect(),
            half_hop_samples: half_hop as f32,
            channels: layout.channels,
            max_bins: layout.max_bins,
        }
    }

    pub fn measure(&mut self, frame: &Frame, picker: &PeakPicker) {
        let (channels, peaks) = (self.channels, &picker.peaks);
        self.bins.clear();
        self.bins.resize(peaks.len(), 0);
        self.envelopes.clear();
        (self.envelopes).resize(peaks.len() * channels, Envelope::default());
        for (bins, &[at_centre, at_side]) in frame.layers().zip(&self.compensation) {
            for bin in bins {
                let region = frame.bin_region[bin] as usize;
                let place = picker.places[region] as usize;
                let Some(count) = self.bins.get_mut(place) else {
                    continue;
                };
                *count += 1;
                let offset = frame.bin_frequency[bin] - frame.expansion.region_frequency[region];
                let turn = rotor(wrap_turns(offset * self.half_hop_samples)) * at_side;
                let envelopes = self.envelopes[place * channels..][..channels].iter_mut();
                for (envelope, phasor) in envelopes.zip(&frame.bin_phasors[bin * channels..]) {
                    envelope.centre += phasor * at_centre;
                    envelope.even += phasor * turn.re;
                    envelope.odd += phasor * turn.im;
                }
            }
        }
        self.is_sinusoid.clear();
        let mut free_bins = self.max_bins - frame.bin_region.len() - peaks.len();
        for ((envelopes, peak), &bins) in self
            .envelopes
            .chunks_exact(channels)
            .zip(peaks)
            .zip(&self.bins)
        {
            let (mut power, mut error) = (0.0, 0.0);
            for envelope in envelopes {
                power += envelope.centre.norm_sqr();
                error += (envelope.even - envelope.centre).norm_sqr() + envelope.odd.norm_sqr();
            }
            // A frame that is full has room for no more than a sinusoid.
            let keeps_bins = error > MOST_ERROR * peak.masking * power && bins <= free_bins;
            free_bins -= usize::from(keeps_bins) * bins;
            self.is_sinusoid.push(!keeps_bins);
        }
    }

    /// A sinusoid's, for each channel.
    pub fn phasors(&self, place: usize) -> impl Iterator<Item = Complex32> {
        let envelopes = &self.envelopes[place * self.channels..][..self.channels];
        envelopes.iter().map(|envelope| envelope.centre)
    }
}

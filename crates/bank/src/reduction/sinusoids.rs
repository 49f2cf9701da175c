//! Finds the peaks whose bins add up to one steady sinusoid, at their region's frequency.
//!
//! It compares their sum at the frame's centre with that half a hop to either side, where frames
//! crossfade.

use super::peaks::{MOST_PEAKS, PeakPicker};
use crate::resident::resident_room;
use crate::{Frame, FrameLayout, NO_PAST};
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

#[derive(Clone, Copy, Default)]
pub struct PeakBin {
    pub bin: u32,
    /// Of its peak.
    pub place: u32,
    pub layer: u32,
}

pub struct SinusoidFit {
    /// The bins of all the peaks, in the frame's order.
    pub bins: Vec<PeakBin>,
    /// For each of those, how far it turns against its peak in half a hop.
    turns: Vec<Complex32>,
    /// For each peak.
    pub is_sinusoid: Vec<bool>,
    bin_counts: Vec<usize>,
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
        let max_bins = if layout.max_copies > 0 {
            layout.max_bins
        } else {
            0
        };
        let gains = layout.window_compensation.iter();
        Self {
            is_sinusoid: resident_room(MOST_PEAKS),
            bins: resident_room(max_bins),
            turns: resident_room(max_bins),
            bin_counts: resident_room(MOST_PEAKS),
            envelopes: resident_room(MOST_PEAKS * layout.channels),
            compensation: gains
                .map(|it| [it[centre], it[centre + half_hop]])
                .collect(),
            half_hop_samples: half_hop as f32,
            channels: layout.channels,
            max_bins,
        }
    }

    pub fn measure(&mut self, frame: &Frame, picker: &PeakPicker) {
        let (channels, peaks) = (self.channels, &picker.peaks);
        self.list_bins(frame, picker);
        self.bin_counts.clear();
        self.bin_counts.resize(peaks.len(), 0);
        self.envelopes.clear();
        (self.envelopes).resize(peaks.len() * channels, Envelope::default());
        for (bin, turn) in self.bins.iter().zip(&self.turns) {
            let (place, [at_centre, at_side]) =
                (bin.place as usize, self.compensation[bin.layer as usize]);
            let phasors = &frame.bin_phasors[bin.bin as usize * channels..][..channels];
            for (envelope, phasor) in self.envelopes[place * channels..].iter_mut().zip(phasors) {
                envelope.centre += phasor * at_centre;
                envelope.even += phasor * (turn.re * at_side);
                envelope.odd += phasor * (turn.im * at_side);
            }
            self.bin_counts[place] += 1;
        }
        self.is_sinusoid.clear();
        let mut free_bins = self.max_bins - frame.bin_region.len() - peaks.len();
        for ((envelopes, peak), &bins) in self
            .envelopes
            .chunks_exact(channels)
            .zip(peaks)
            .zip(&self.bin_counts)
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

    fn list_bins(&mut self, frame: &Frame, picker: &PeakPicker) {
        self.bins.clear();
        self.turns.clear();
        for (layer, bins) in (0..).zip(frame.layers()) {
            for (bin, &region) in (bins.start..).zip(&frame.bin_region[bins]) {
                let place = picker.places[region as usize];
                if place != NO_PAST {
                    let centre = frame.expansion.region_frequency[region as usize];
                    let turns = (frame.bin_frequency[bin] - centre) * self.half_hop_samples;
                    self.turns.push(turns.into());
                    self.bins.push(PeakBin {
                        bin: bin as u32,
                        place,
                        layer,
                    });
                }
            }
        }
        turns_to_rotors(&mut self.turns);
    }

    /// A sinusoid's, for each channel.
    pub fn phasors(&self, place: usize) -> impl Iterator<Item = Complex32> {
        let envelopes = &self.envelopes[place * self.channels..][..self.channels];
        envelopes.iter().map(|envelope| envelope.centre)
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn turns_to_rotors(values: &mut [Complex32]) {
    values
        .iter_mut()
        .for_each(|it| *it = rotor(wrap_turns(it.re)));
}

//! A frame without its quietest bins.

use super::{Frame, FrameLayout};
use crate::resident::resident_room;
use rustfft::num_complex::Complex32;

/// Only making one allocates.
pub struct Thinner {
    channels: usize,
    thinned: Frame,
    region_powers: Vec<f32>,
    bin_powers: Vec<f32>,
    ranked: Vec<f32>,
}

impl Thinner {
    pub fn new(layout: &FrameLayout) -> Self {
        Self {
            channels: layout.channels,
            thinned: Frame::new(layout),
            region_powers: resident_room(layout.max_regions),
            bin_powers: resident_room(layout.max_bins),
            ranked: resident_room(layout.max_bins),
        }
    }

    /// Keeps at most `bins` bins: those that give the most power over all voices and channels.
    pub fn keep_loudest<'a>(&'a mut self, frame: &'a Frame, bins: usize) -> &'a Frame {
        if bins >= frame.bin_frequency.len() {
            return frame;
        }
        self.measure(frame);
        self.ranked.clone_from(&self.bin_powers);
        let (louder, &mut threshold, _) = self
            .ranked
            .select_nth_unstable_by(bins, |a, b| b.total_cmp(a));
        let mut ties = louder.iter().filter(|&&power| power == threshold).count();

        let thinned = &mut self.thinned;
        thinned.clear();
        for layer in frame.layers() {
            for bin in layer {
                if self.bin_powers[bin] == threshold && ties > 0 {
                    ties -= 1;
                } else if self.bin_powers[bin] <= threshold {
                    continue;
                }
                thinned.bin_frequency.push(frame.bin_frequency[bin]);
                thinned.bin_region.push(frame.bin_region[bin]);
                let phasors = &frame.bin_phasors[bin * self.channels..][..self.channels];
                thinned.bin_phasors.extend(phasors);
            }
            thinned.layer_ends.push(thinned.bin_region.len() as u32);
        }
        thinned.copy_voices_from(frame);
        thinned
    }

    fn measure(&mut self, frame: &Frame) {
        self.region_powers.clear();
        self.region_powers.resize(frame.region_count, 0.0);
        let rows = frame.region_rotor.chunks(frame.region_count);
        for (voice, rotors) in frame.voices.iter().zip(rows) {
            let gain: f32 = voice.channel_gains.iter().map(|gain| gain * gain).sum();
            for (power, rotor) in self.region_powers.iter_mut().zip(rotors) {
                *power += gain * rotor.norm_sqr();
            }
        }
        let phasors = frame.bin_phasors.chunks(self.channels);
        let bins = phasors.zip(&frame.bin_region);
        self.bin_powers.clear();
        self.bin_powers.extend(bins.map(|(phasors, &region)| {
            self.region_powers[region as usize]
                * phasors.iter().map(Complex32::norm_sqr).sum::<f32>()
        }));
    }
}

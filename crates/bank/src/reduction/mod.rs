//! Makes a large swarm cheaper, before any engine sees it.
//!
//! Only the first `WHOLE_COPIES` of a voice play the whole frame. The others play its peaks, most of
//! them as one sinusoid each. Whatever is no peak is noise, or lies among louder partials, and sounds
//! the same from fewer and louder copies.

mod peaks;
mod rows;
mod sinusoids;

pub(crate) use peaks::MOST_PEAKS;
pub(crate) use rows::RowLayout;

use crate::resident::resident_room;
use crate::{Frame, FrameLayout, NO_PAST, Peaks, PhaseLink};
use peaks::PeakPicker;
use rustfft::num_complex::Complex32;
use sinebank_kernel::Field;
use sinusoids::SinusoidFit;

/// Of each voice. That is one for each bus.
pub const WHOLE_COPIES: usize = 32;

/// Only making one allocates.
pub struct Reducer {
    picker: PeakPicker,
    fit: SinusoidFit,
    rows: RowLayout,
    /// For each region, the gain of its bins in the copies that play the whole frame.
    whole_gains: Vec<f32>,
    channels: usize,
    layers: usize,
}

impl Reducer {
    pub fn new(layout: &FrameLayout) -> Self {
        Self {
            picker: PeakPicker::new(layout),
            fit: SinusoidFit::new(layout),
            rows: RowLayout::new(layout.max_copies),
            whole_gains: resident_room(layout.max_regions),
            channels: layout.channels,
            layers: layout.window_compensation.len(),
        }
    }

    /// Every frame of a stream must pass through, in order.
    pub fn apply(&mut self, frame: &mut Frame) {
        let (expansion, whole_regions) = (&frame.expansion, frame.region_count);
        // Such a kernel may give any one copy a part of its own.
        let tells_copies_apart =
            (expansion.kernels.iter().flatten()).any(|it| it.reads(Field::Copy));
        let is_large = expansion.uniforms.copies as usize > WHOLE_COPIES;
        if is_large && !tells_copies_apart {
            self.picker.pick(frame);
            self.fit.measure(frame, &self.picker);
            self.append_bins(frame);
            self.append_regions(frame);
        } else {
            self.picker.reset();
        }
        self.rows.lay_out(&mut frame.expansion, whole_regions);
    }

    /// Gives the peaks their bins, and turns the whole frame up by what they leave out.
    fn append_bins(&mut self, frame: &mut Frame) {
        let (channels, picker) = (self.channels, &self.picker);
        let (whole_bins, first_peak) = (frame.bin_region.len(), frame.region_count as u32);
        let bins = self.fit.bins.iter();
        let mut kept = bins
            .filter(|it| !self.fit.is_sinusoid[it.place as usize])
            .peekable();
        for layer in 0..self.layers {
            while let Some(kept) = kept.next_if(|it| it.layer as usize == layer) {
                let (bin, gain) = (kept.bin as usize, picker.peaks[kept.place as usize].gain());
                frame.bin_frequency.push(frame.bin_frequency[bin]);
                frame.bin_region.push(first_peak + kept.place);
                for phasor in bin * channels..(bin + 1) * channels {
                    frame.bin_phasors.push(frame.bin_phasors[phasor] * gain);
                }
            }
            if layer + 1 == self.layers {
                let peaks = picker.peaks.iter().enumerate();
                for (place, peak) in peaks.filter(|&(place, _)| self.fit.is_sinusoid[place]) {
                    (frame.bin_frequency).push(frame.expansion.region_frequency[peak.region]);
                    frame.bin_region.push(first_peak + place as u32);
                    (frame.bin_phasors).extend(self.fit.phasors(place).map(|it| it * peak.gain()));
                }
            }
            frame.layer_ends.push(frame.bin_region.len() as u32);
        }

        let others = frame.expansion.uniforms.copies as f32 / WHOLE_COPIES as f32 - 1.0;
        let make_up = |peak_gain: f32| (1.0 + others * (1.0 - peak_gain * peak_gain)).sqrt();
        self.whole_gains.clear();
        self.whole_gains.resize(frame.region_count, make_up(0.0));
        for peak in &picker.peaks {
            self.whole_gains[peak.region] = make_up(peak.gain());
        }
        let bins = frame.bin_phasors.chunks_exact_mut(channels);
        for (phasors, &region) in bins.zip(&frame.bin_region[..whole_bins]) {
            let gain = self.whole_gains[region as usize];
            phasors.iter_mut().for_each(|phasor| *phasor *= gain);
        }
    }

    fn append_regions(&self, frame: &mut Frame) {
        let (peaks, regions) = (&self.picker.peaks, frame.region_count);
        let sources = peaks.iter().map(|peak| peak.region);
        let expansion = &mut frame.expansion;
        widen_rows::<f32>(&mut frame.region_shift, regions, sources.clone());
        widen_rows::<Complex32>(&mut frame.region_rotor, regions, sources.clone());
        widen_rows(&mut expansion.region_frequency, regions, sources.clone());
        widen_rows(&mut expansion.region_level, regions, sources.clone());
        widen_rows(&mut expansion.region_age_seconds, regions, sources);
        for (own, peak) in (0..).zip(peaks) {
            let link = expansion.region_links[peak.region];
            let root = self.picker.places[link.root as usize];
            expansion.region_links.push(PhaseLink {
                past: peak.past,
                root: if root == NO_PAST { own } else { root },
                ..link
            });
        }
        frame.region_count += peaks.len();
        let copies = expansion.copies.iter();
        expansion.peaks = Peaks {
            layers: self.layers,
            regions: peaks.len(),
            copies: copies
                .filter(|it| it.index as usize >= WHOLE_COPIES)
                .count(),
        };
    }
}

/// Repeats some of each row's values at its end.
fn widen_rows<T: Copy + Default>(
    values: &mut Vec<T>,
    width: usize,
    sources: impl ExactSizeIterator<Item = usize> + Clone,
) {
    let (rows, wider) = (values.len() / width, width + sources.len());
    values.resize(rows * wider, T::default());
    for row in (0..rows).rev() {
        values.copy_within(row * width..(row + 1) * width, row * wider);
        let (own, added) = values[row * wider..].split_at_mut(width);
        (added.iter_mut().zip(sources.clone())).for_each(|(value, source)| *value = own[source]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CopyPass, CpuEngine, Load, error_db};

    const COPIES: usize = 3 * WHOLE_COPIES;

    /// A new sound, with one voice.
    fn frame(load: Load) -> Frame {
        let mut frame = load.copied_frame(1, COPIES);
        frame.expansion.region_age_seconds.fill(0.0);
        frame
    }

    #[test]
    fn low_sinusoids_are_played_by_every_copy_as_they_were() {
        let load = Load {
            bins: 200,
            ..Load::studio(512, 1)
        };
        let layout = load.swarm_layout(COPIES);
        let [whole, reduced] = [false, true].map(|is_reduced| {
            let mut frame = frame(load);
            let frequencies = &mut frame.expansion.region_frequency;
            frequencies.iter_mut().for_each(|it| *it *= 0.1);
            for (frequency, &region) in frame.bin_frequency.iter_mut().zip(&frame.bin_region) {
                *frequency = frequencies[region as usize];
            }
            frame.layer_ends = vec![0, 0, load.bins as u32];
            match is_reduced {
                true => Reducer::new(&layout).apply(&mut frame),
                false => RowLayout::new(COPIES).lay_out(&mut frame.expansion, frame.region_count),
            }
            assert_eq!(frame.check(&layout), Ok(()));
            let mut samples = vec![0.0; layout.max_samples()];
            let mut phases = vec![0; frame.expansion.phase_count()];
            let pass = CopyPass::whole(&[], &mut phases);
            CpuEngine::new(&layout).render_copies(&frame, pass, &mut samples, &mut || false);
            (samples, frame.oscillator_count())
        });
        assert_eq!([whole.1, reduced.1], [200 * 96, 200 * 32 + 40 * 64]);
        assert!(error_db(&reduced.0, &whole.0) < -90.0);
    }

    #[test]
    fn a_sounding_partial_fades_between_some_copies_and_all_at_one_power() {
        const REGION: usize = 400;
        let load = Load::studio(4096, 1);
        let mut reducer = Reducer::new(&load.swarm_layout(COPIES));
        // At the centre of the left channel: of the region itself, and of its peak.
        let powers = |frame: &Frame| {
            let frequencies = &frame.expansion.region_frequency;
            let mut sums = [Complex32::ZERO; 2];
            for (&region, phasors) in frame.bin_region.iter().zip(frame.bin_phasors.chunks(2)) {
                if frequencies[region as usize] == frequencies[REGION] {
                    sums[usize::from(region as usize != REGION)] += phasors[0];
                }
            }
            sums.map(|sum| sum.norm_sqr())
        };
        let share_of_later_copies = |hop: usize| {
            let mut frame = load.copied_frame(1, COPIES);
            let expansion = &mut frame.expansion;
            (expansion.region_links.iter_mut().zip(0..)).for_each(|(link, own)| link.past = own);
            expansion.region_level[REGION] = if (2..20).contains(&hop) { 1.0 } else { 0.0 };
            let before = powers(&frame)[0];
            reducer.apply(&mut frame);
            let [whole, peak] = powers(&frame).map(|power| power / before);
            assert!((whole + 2.0 * peak - 3.0).abs() < 1e-4, "{hop}");
            peak
        };
        let shares = Vec::from_iter((0..32).map(share_of_later_copies));
        assert!(
            shares[1] == 0.0 && shares[19] > 0.999 && shares[31] == 0.0,
            "{shares:?}"
        );
        assert!(
            shares.windows(2).all(|it| (it[1] - it[0]).abs() < 0.2),
            "{shares:?}"
        );
    }

    #[test]
    fn peaks_never_outgrow_the_layout() {
        let load = Load::studio(4096, 2);
        for spare in [0, 1, 10, 100] {
            let layout = FrameLayout {
                max_bins: load.bins + spare,
                ..load.swarm_layout(COPIES)
            };
            let mut frame = frame(load);
            Reducer::new(&layout).apply(&mut frame);
            assert_eq!(frame.check(&layout), Ok(()));
            assert_eq!(frame.expansion.peaks.regions > 0, spare > 0);
        }
    }
}

//! Synthetic frames, for testing a device before it is used and for timing the engines.

use super::{
    Bus, BusRoute, CopyUniforms, ENVELOPE_POINTS, Frame, FrameLayout, FrameVoice, MAX_BUSES,
    NyquistFade, PhaseLink, Reducer, VoiceCopy,
};
use crate::reduction::RowLayout;
use rustfft::num_complex::Complex32;
use std::f32::consts::{PI, TAU};

const REGION_WIDTH_BINS: usize = 5;

/// The size of a synthetic frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Load {
    pub channels: usize,
    pub span_samples: usize,
    pub layers: usize,
    pub bins: usize,
    pub voices: usize,
}

impl Load {
    /// About what Studio makes of stereo music at 48 kHz.
    pub fn studio(window: usize, voices: usize) -> Self {
        Self {
            channels: 2,
            span_samples: 512,
            layers: 3,
            bins: window * 5 / 8,
            voices,
        }
    }

    pub fn layout(self) -> FrameLayout {
        // Each layer's window is half as long as the one before, and the last has none.
        let compensation = |layer: usize| {
            let spans = match self.layers - layer {
                1 => f32::INFINITY,
                later => (later as f32).exp2(),
            };
            let angle = |sample| PI * (sample as f32 / self.span_samples as f32 - 0.5) / spans;
            (0..self.span_samples)
                .map(|sample| angle(sample).cos().powi(-2))
                .collect()
        };
        FrameLayout {
            channels: self.channels,
            span_samples: self.span_samples,
            window_compensation: (0..self.layers).map(compensation).collect(),
            max_bins: self.bins,
            max_regions: self.bins.div_ceil(REGION_WIDTH_BINS),
            max_voices: self.voices,
            max_copies: 0,
        }
    }

    /// The layout of `swarm_frame`, with room for peaks.
    pub fn swarm_layout(self, copies: usize) -> FrameLayout {
        FrameLayout {
            max_copies: copies,
            ..Self {
                bins: 2 * self.bins,
                ..self
            }
            .layout()
        }
    }

    /// `frame`, with this many copies in all, on as many buses as they can have. If it `continues`,
    /// it follows on from another such frame.
    pub fn swarm_frame(self, seed: u64, copies: usize, continues: bool) -> Frame {
        let mut frame = self.copied_frame(seed, copies);
        let mut rows = RowLayout::new(copies);
        for _ in 0..=u32::from(continues) {
            rows.lay_out(&mut frame.expansion, frame.region_count);
        }
        frame
    }

    /// A `swarm_frame` as a `Reducer` leaves it, which follows on from itself. It has a tone in every
    /// twelfth of an octave where there is room for one, and so more peaks than most music.
    pub fn reduced_swarm_frame(self, seed: u64, copies: usize) -> Frame {
        let mut reducer = Reducer::new(&self.swarm_layout(copies));
        let reduce = |_| {
            let mut frame = self.copied_frame(seed, copies);
            self.add_tones(&mut frame);
            reducer.apply(&mut frame);
            frame
        };
        let [_, second] = [0, 1].map(reduce);
        second
    }

    fn add_tones(self, frame: &mut Frame) {
        let semitone = |region: usize| (12.0 * (region as f32 + 1.0).log2()) as u32;
        let expansion = &mut frame.expansion;
        expansion.region_age_seconds.fill(0.0);
        for region in (0..frame.region_count).filter(|&it| semitone(it) != semitone(it + 1)) {
            expansion.region_level[region] = 0.1;
            let bins = frame.bin_frequency[region * REGION_WIDTH_BINS..].iter_mut();
            (bins.take(REGION_WIDTH_BINS)).for_each(|it| *it = expansion.region_frequency[region]);
        }
    }

    /// Its copies have no rows yet.
    pub(crate) fn copied_frame(self, seed: u64, copies: usize) -> Frame {
        let (mut frame, mut random) = (self.frame(seed), fastrand::Rng::with_seed(!seed));
        let (regions, expansion) = (frame.region_count as u32, &mut frame.expansion);
        expansion.uniforms = CopyUniforms {
            copies: copies.div_ceil(self.voices) as u32,
            sample_rate_hz: 48_000.0,
            sample_seconds: 1.0 / 48_000.0,
            ..CopyUniforms::default()
        };
        let grid = (ENVELOPE_POINTS - 1) as f32 * 2f32.sqrt();
        let buses = copies.min(MAX_BUSES);
        let dealt = |bus: usize| (bus as u32..copies as u32).step_by(buses);
        let numbers = (0..).zip((0..buses).flat_map(dealt));
        (expansion.copies).extend(numbers.map(|(place, copy)| VoiceCopy {
            voice: copy % self.voices as u32,
            slot: copy % self.voices as u32,
            index: copy / self.voices as u32,
            kernel: 0,
            past: place,
            start_phase: random.u32(..),
            relax_phase: (copy as i32 % 2) << 20,
            ratio_less_one: -0.05 * random.f32(),
            gain: (self.voices as f32 / copies as f32).sqrt(),
            pan: 2.0 * random.f32() - 1.0,
            envelope_from: grid,
            envelope_to: grid * (0.95 + 0.1 * random.f32()),
        }));
        let start = |bus: usize| copies / buses * bus + bus.min(copies % buses);
        expansion.buses.extend((0..buses).map(|bus| Bus {
            copies: start(bus)..start(bus + 1),
            nyquist_fade: NyquistFade::CLOSED,
            route: BusRoute::default(),
        }));
        (expansion.envelope).extend((0..ENVELOPE_POINTS).map(|point| (point as f32 / 9.0).sin()));
        for region in 0..regions {
            (expansion.region_frequency).push(0.5 * (region as f32 + 0.5) / regions as f32);
            expansion.region_level.push(0.01 * random.f32());
            expansion.region_age_seconds.push(random.f32());
            expansion.region_links.push(PhaseLink {
                past: region + random.u32(..2),
                lead_samples: self.span_samples as f32 / 4.0,
                root: region.saturating_sub(random.u32(..2)),
                meet_samples: 100.0 * random.f32(),
            });
        }
        frame
    }

    /// Noise, with the layers side by side and the voices spread over the octave below, so that
    /// almost no oscillator is silent.
    pub fn frame(self, seed: u64) -> Frame {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut phasor =
            |level: f32| Complex32::from_polar(level * (0.5 + random.f32()), TAU * random.f32());
        let layout = self.layout();
        let mut frame = Frame::new(&layout);
        let frequency = |bin: usize| 0.5 * (bin as f32 + 0.37) / self.bins as f32;
        let level = 0.2 / ((self.bins * self.voices) as f32).sqrt();
        frame.layer_ends = (1..=self.layers)
            .map(|layer| (self.bins * layer / self.layers) as u32)
            .collect();
        for bin in 0..self.bins {
            frame.bin_frequency.push(frequency(bin));
            frame.bin_region.push((bin / REGION_WIDTH_BINS) as u32);
            (frame.bin_phasors).extend((0..self.channels).map(|_| phasor(level)));
        }
        frame.region_count = layout.max_regions;
        for voice in 0..self.voices {
            let place = (voice as f32 + 0.3) / self.voices as f32;
            frame.voices.push(FrameVoice {
                channel_gains: [1.0 - 0.5 * place, 0.5 + 0.5 * place],
                nyquist_fade: NyquistFade::OPEN,
            });
            for region in 0..frame.region_count {
                let peak = frequency(region * REGION_WIDTH_BINS + REGION_WIDTH_BINS / 2);
                frame.region_shift.push(((-place).exp2() - 1.0) * peak);
                frame.region_rotor.push(phasor(1.0));
            }
        }
        frame
    }
}

/// The power of the difference over that of `reference`, in dB. NaN and a difference in length
/// count as infinitely wrong.
pub fn error_db<T: Copy + Into<f64>>(samples: &[f32], reference: &[T]) -> f64 {
    let (mut error, mut power) = (0.0, f64::MIN_POSITIVE);
    for (&sample, &reference) in samples.iter().zip(reference) {
        error += (f64::from(sample) - reference.into()).powi(2);
        power += reference.into().powi(2);
    }
    if error.is_nan() || samples.len() != reference.len() {
        return f64::INFINITY;
    }
    10.0 * (error / power).log10()
}

#[cfg(test)]
mod tests {
    use super::error_db;

    #[test]
    fn no_wrong_answer_has_a_small_error() {
        let reference = [1.0f32, -1.0];
        assert!((error_db(&[1.1, -0.9], &reference) + 20.0).abs() < 1e-3);
        assert_eq!(error_db(&[0.0, 0.0], &reference), 0.0);
        assert_eq!(error_db(&[1.0, f32::NAN], &reference), f64::INFINITY);
        assert_eq!(error_db(&[], &reference), f64::INFINITY);
    }
}

//! A frame's partials, sorted into columns of equal musical width.

use rustfft::num_complex::Complex32;
use sinebank_bank::{CopyExpander, Frame, FrameLayout};

const LOWEST_HZ: f32 = 20.0;
const COLUMNS_PER_OCTAVE: f32 = 48.0;
/// Ten octaves, both ends included.
pub const PICTURE_COLUMNS: usize = 481;
/// The envelope has a value at every so many columns.
pub const ENVELOPE_STEP: usize = 4;
pub const VOICE_SLOTS: usize = 16;
/// −120 dBFS, far below the bottom of the picture.
const FAINTEST_POWER: f32 = 1e-12;
/// This bounds what a picture of a swarm costs the audio thread.
const MOST_COPIES_DRAWN: usize = 16;

pub fn column_hz(column: f32) -> f32 {
    LOWEST_HZ * (column / COLUMNS_PER_OCTAVE).exp2()
}

pub fn hz_column(hz: f32) -> f32 {
    (hz / LOWEST_HZ).log2() * COLUMNS_PER_OCTAVE
}

/// For each column, the squared amplitude of its strongest partial, or of all its copies.
#[derive(Clone)]
pub struct Picture {
    pub input: [f32; PICTURE_COLUMNS],
    pub voices: [[f32; PICTURE_COLUMNS]; VOICE_SLOTS],
    /// The columns of the other voices are stale.
    pub is_sounding: [bool; VOICE_SLOTS],
    pub envelope: [f32; PICTURE_COLUMNS.div_ceil(ENVELOPE_STEP)],
}

impl Default for Picture {
    fn default() -> Self {
        Self {
            input: [0.0; _],
            voices: [[0.0; _]; _],
            is_sounding: [false; _],
            envelope: [0.0; _],
        }
    }
}

#[derive(Clone, Copy, Default)]
struct PartialSum {
    /// Summed over its bins, for the first two channels.
    phasors: [Complex32; 2],
    weight: f32,
    weighted_frequency: f32,
}

struct AudiblePartial {
    region: usize,
    /// Cycles per sample.
    frequency: f32,
    /// In the first two channels.
    powers: [f32; 2],
}

impl AudiblePartial {
    /// Its frequency and power in a voice, after a further shift and each channel's gain of power.
    fn played(
        &self,
        frame: &Frame,
        voice: usize,
        shift: f32,
        gains: [f32; 2],
    ) -> Option<(f32, f32)> {
        let place = voice * frame.region_count + self.region;
        let frequency = self.frequency + frame.region_shift.get(place)? + shift;
        let fade = frame.voices.get(voice)?.nyquist_fade;
        let power = (self.powers[0] * gains[0]).max(self.powers[1] * gains[1])
            * frame.region_rotor.get(place)?.norm_sqr()
            * fade.gain(frequency).powi(2);
        Some((frequency, power))
    }
}

/// Scratch space for gathering a frame's bins into partials.
pub(super) struct PartialPlotter {
    regions: Vec<PartialSum>,
    pub expander: CopyExpander,
    first_copy: u32,
    channels: usize,
    sample_rate_hz: f32,
}

impl PartialPlotter {
    pub fn new(layout: &FrameLayout, sample_rate_hz: u32) -> Self {
        Self {
            regions: Vec::with_capacity(layout.max_regions),
            expander: CopyExpander::new(layout),
            first_copy: 0,
            channels: layout.channels,
            sample_rate_hz: sample_rate_hz as f32,
        }
    }

    pub fn is_mono(&self) -> bool {
        self.channels == 1
    }

    pub fn draw(
        &mut self,
        frame: &Frame,
        voice_slots: &[usize],
        envelope: impl Fn(f32) -> f32,
        picture: &mut Picture,
    ) {
        self.gather(frame);
        let slots = || voice_slots.iter().map(|slot| slot % VOICE_SLOTS);
        picture.input.fill(0.0);
        picture.is_sounding.fill(false);
        for slot in slots().take(frame.voices.len()) {
            picture.is_sounding[slot] = true;
            picture.voices[slot].fill(0.0);
        }
        for it in audible(&self.regions) {
            let partial = (it.frequency, it.powers[0].max(it.powers[1]));
            plot(self.sample_rate_hz, &mut picture.input, partial, f32::max);
        }
        match frame.expansion.is_active() {
            true => self.draw_copies(frame, picture),
            false => self.draw_voices(frame, slots(), picture),
        }
        for (index, power) in picture.envelope.iter_mut().enumerate() {
            let frequency = column_hz((index * ENVELOPE_STEP) as f32) / self.sample_rate_hz;
            let is_known = frequency < 0.5 && !self.regions.is_empty();
            *power = if is_known {
                envelope(frequency).powi(2)
            } else {
                0.0
            };
        }
    }

    fn gather(&mut self, frame: &Frame) {
        self.regions.clear();
        let count = frame.region_count.min(self.regions.capacity());
        self.regions.resize(count, PartialSum::default());
        let bins = frame.bin_region.iter().zip(&frame.bin_frequency);
        for ((&region, frequency), phasors) in bins.zip(frame.bin_phasors.chunks(self.channels)) {
            let Some(region) = self.regions.get_mut(region as usize) else {
                continue;
            };
            for (sum, phasor) in region.phasors.iter_mut().zip(phasors) {
                *sum += phasor;
                region.weight += phasor.norm_sqr();
                region.weighted_frequency += phasor.norm_sqr() * frequency;
            }
        }
    }

    fn draw_voices(
        &self,
        frame: &Frame,
        slots: impl Iterator<Item = usize>,
        picture: &mut Picture,
    ) {
        for ((index, voice), slot) in frame.voices.iter().enumerate().zip(slots) {
            let gains = voice.channel_gains.map(|gain| gain * gain);
            let columns = &mut picture.voices[slot];
            let played =
                audible(&self.regions).filter_map(|it| it.played(frame, index, 0.0, gains));
            played.for_each(|partial| plot(self.sample_rate_hz, columns, partial, f32::max));
        }
    }

    /// Draws every so many copies, each with the power of those left out, and others next time.
    fn draw_copies(&mut self, frame: &Frame, picture: &mut Picture) {
        let copies_per_voice = frame.expansion.uniforms.copies.max(1);
        // Odd, since kernels often treat copies in twos or fours.
        let stride = (frame.expansion.copies.len().div_ceil(MOST_COPIES_DRAWN) as u32 | 1)
            .min(copies_per_voice);
        self.first_copy = (self.first_copy + 1) % stride;
        let copies = frame.expansion.copies.iter();
        for copy in copies.filter(|copy| copy.index % stride == self.first_copy) {
            let (shifts, gains) = self.expander.shape(frame, copy);
            let columns = &mut picture.voices[copy.slot as usize % VOICE_SLOTS];
            for partial in audible(&self.regions) {
                if let (Some(&shift), Some(gain)) =
                    (shifts.get(partial.region), gains.get(partial.region))
                    && let gain = stride as f32 * (copy.gain * gain).powi(2)
                    && let Some(played) =
                        partial.played(frame, copy.voice as usize, shift, [gain; 2])
                {
                    plot(self.sample_rate_hz, columns, played, |a, b| a + b);
                }
            }
        }
    }
}

fn audible(regions: &[PartialSum]) -> impl Iterator<Item = AudiblePartial> {
    regions.iter().enumerate().filter_map(|(region, sum)| {
        let powers = sum.phasors.map(|phasor| phasor.norm_sqr());
        (powers[0].max(powers[1]) >= FAINTEST_POWER).then(|| AudiblePartial {
            region,
            frequency: sum.weighted_frequency / sum.weight,
            powers,
        })
    })
}

fn plot(
    sample_rate_hz: f32,
    columns: &mut [f32],
    (frequency, power): (f32, f32),
    combine: impl Fn(f32, f32) -> f32,
) {
    let hz = frequency.abs() * sample_rate_hz;
    if hz >= LOWEST_HZ
        && power >= FAINTEST_POWER
        && let Some(column) = columns.get_mut((hz_column(hz) + 0.5) as usize)
    {
        *column = combine(*column, power);
    }
}

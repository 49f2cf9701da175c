//! Signals after the scoreboard's, whose ideal transposition is known: ratio 1 is the input, and
//! any other is what a perfect shifter would make of it.

use super::{RATE, scaled, sum};
use crate::measure::ratio;
use fastrand::Rng;
use realfft::num_complex::Complex64;
use std::f64::consts::TAU;

const SECONDS: f64 = 1.5;
const TOP_HZ: f64 = 9_000.0;
pub const HIT_SECONDS: [f64; 4] = [0.2137, 0.5291, 0.8055, 1.1342];

#[derive(Clone, Copy)]
pub struct Source {
    pub seed: u64,
    pub ratio: f64,
    pub rate: u32,
}

impl Source {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            ratio: 1.0,
            rate: RATE,
        }
    }

    /// As it should sound after a shift.
    pub fn shifted(self, semitones: f32) -> Self {
        let ratio = ratio(semitones);
        Self { ratio, ..self }
    }

    pub fn tone(self) -> Vec<f32> {
        self.held_note(110.0, 440.0)
    }

    pub fn bass(self) -> Vec<f32> {
        self.held_note(41.0, 62.0)
    }

    /// Without partials within 20 Hz of another, whose beating has no one right answer.
    pub fn chord(self) -> Vec<f32> {
        let mut rng = Rng::with_seed(self.seed);
        let root = between(&mut rng, 82.0, 165.0);
        let mut taken: Vec<f64> = Vec::new();
        let mut is_free = |hz: f64| {
            let is_free = taken.iter().all(|other| (hz - other).abs() > 20.0);
            taken.extend(is_free.then_some(hz));
            is_free
        };
        sum([0.0, 7.0, 15.0, 22.0].map(|step: f64| {
            self.note(
                &mut rng,
                |_| root * (step / 12.0).exp2(),
                fade,
                &mut is_free,
            )
        }))
    }

    pub fn vibrato(self) -> Vec<f32> {
        let mut rng = Rng::with_seed(self.seed);
        let (centre, glide) = (
            between(&mut rng, 150.0, 330.0),
            between(&mut rng, -2.0, 2.0),
        );
        let pitch =
            |time: f64| centre * ((0.6 * (TAU * 5.8 * time).sin() + glide * time) / 12.0).exp2();
        self.note(&mut rng, pitch, fade, &mut |_| true)
    }

    pub fn plucks(self) -> Vec<f32> {
        let mut rng = Rng::with_seed(self.seed);
        sum([0.16, 0.42, 0.67, 0.93, 1.17].map(|start| {
            let hz = between(&mut rng, 160.0, 660.0);
            let strike = |time: f64| {
                ((time - start) / 0.001).clamp(0.0, 1.0) * ((start - time) / 0.07).exp()
            };
            self.note(
                &mut rng,
                |_| hz,
                |time| strike(time) * fade(time),
                &mut |_| true,
            )
        }))
    }

    pub fn drums(self) -> Vec<f32> {
        let mut rng = Rng::with_seed(self.seed);
        let mut samples = vec![0.0; self.times().count()];
        for start in HIT_SECONDS {
            let decay_seconds = between(&mut rng, 0.003, 0.02);
            for _ in 0..60 {
                let hz = between(&mut rng, 150f64.ln(), TOP_HZ.ln()).exp();
                let decay = -(hz / 500.0).powf(0.4) / decay_seconds;
                let step =
                    (Complex64::new(decay, TAU * self.ratio * hz) / f64::from(self.rate)).exp();
                let mut mode = Complex64::from(0.015);
                for sample in &mut samples[(start * f64::from(self.rate)) as usize..]
                    [..self.rate as usize / 5]
                {
                    *sample += mode.im as f32;
                    mode *= step;
                }
            }
        }
        samples
    }

    pub fn mix(self) -> Vec<f32> {
        sum([scaled(&self.chord(), 0.5), self.drums()])
    }

    /// A centred voice, plucks to one side, and a tone in opposite polarity.
    pub fn stereo(self) -> [Vec<f32>; 2] {
        let other = |step| Self {
            seed: self.seed + step,
            ..self
        };
        let (voice, plucks, tone) = (self.vibrato(), other(1).plucks(), other(2).tone());
        [[0.9, 0.4], [0.2, -0.4]].map(|[near, polarity]| {
            sum([
                scaled(&voice, 0.6),
                scaled(&plucks, near),
                scaled(&tone, polarity),
            ])
        })
    }

    /// A sung "ah", whose resonances lie at `formant_ratio` times their usual place at any pitch.
    pub fn vowel(self, hz: f64, formant_ratio: f64) -> Vec<f32> {
        let mut turns = 0.0;
        let samples = self.times().map(|time| {
            let pitch = self.ratio * hz * (0.02 * (TAU * 5.5 * time).sin()).exp2();
            turns += pitch / f64::from(self.rate);
            let harmonics = (1..=(5000.0 / (self.ratio * hz)) as u32)
                .map(f64::from)
                .map(|harmonic| {
                    let hz = harmonic * pitch / formant_ratio;
                    let resonance = |centre: f64| {
                        Complex64::new(
                            1.0 - (hz / centre).powi(2),
                            hz * (90.0 + centre / 20.0) / centre.powi(2),
                        )
                    };
                    let inverse: Complex64 = [730.0, 1090.0, 2440.0, 3400.0]
                        .map(resonance)
                        .iter()
                        .product();
                    (Complex64::cis(TAU * harmonic * turns)
                        / (inverse * Complex64::new(1.0, hz / 300.0)))
                    .re
                });
            (0.02 * fade(time) * harmonics.sum::<f64>()) as f32
        });
        samples.collect()
    }

    /// From 200 Hz to 9 kHz.
    pub fn noise(self) -> Vec<f32> {
        let mut rng = Rng::with_seed(self.seed);
        let fft = realfft::RealFftPlanner::<f64>::new().plan_fft_inverse(self.times().count());
        let (mut bins, mut wave) = (fft.make_input_vec(), fft.make_output_vec());
        for bin in &mut bins[(200.0 * SECONDS) as usize..(TOP_HZ * SECONDS) as usize] {
            *bin = Complex64::from_polar(5e-4, TAU * rng.f64());
        }
        fft.process(&mut bins, &mut wave).unwrap();
        wave.iter()
            .zip(self.times())
            .map(|(sample, time)| (sample * fade(time)) as f32)
            .collect()
    }

    fn held_note(self, low_hz: f64, high_hz: f64) -> Vec<f32> {
        let mut rng = Rng::with_seed(self.seed);
        let hz = between(&mut rng, low_hz, high_hz);
        self.note(&mut rng, |_| hz, fade, &mut |_| true)
    }

    fn note(
        self,
        rng: &mut Rng,
        pitch_hz: impl Fn(f64) -> f64,
        level: impl Fn(f64) -> f64,
        keep: &mut impl FnMut(f64) -> bool,
    ) -> Vec<f32> {
        let highest = self.times().step_by(100).map(&pitch_hz).fold(0.0, f64::max);
        let harmonics: Vec<Complex64> = (1..=((TOP_HZ / highest) as u32).min(40))
            .map(f64::from)
            .map(|harmonic| {
                let amplitude = if keep(harmonic * highest) {
                    0.08 / harmonic
                } else {
                    0.0
                };
                Complex64::from_polar(amplitude, TAU * rng.f64())
            })
            .collect();
        let mut turns = 0.0;
        let samples = self.times().map(|time| {
            turns += self.ratio * pitch_hz(time) / f64::from(self.rate);
            let fundamental = Complex64::cis(TAU * turns);
            let wave = harmonics
                .iter()
                .rev()
                .fold(Complex64::ZERO, |sum, harmonic| {
                    (sum + harmonic) * fundamental
                });
            (level(time) * wave.im) as f32
        });
        samples.collect()
    }

    fn times(self) -> impl Iterator<Item = f64> {
        let rate = f64::from(self.rate);
        (0..(SECONDS * rate) as u32).map(move |sample| f64::from(sample) / rate)
    }
}

fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

fn fade(time: f64) -> f64 {
    (time.min(SECONDS - time) / 0.05).clamp(0.0, 1.0)
}

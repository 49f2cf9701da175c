//! Runs whole signals through a shifter, with its latency removed.

use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::{DeviceChoice, Shifter, StreamFormat};

pub const RATE: u32 = 48_000;
pub const STUDIO: &str = "studio";
pub const LIVE: &str = "live";
pub const CLASSIC: &str = "classic";

#[derive(Clone, Copy)]
pub struct Setup {
    pub rate: u32,
    controls: Controls,
}

impl Setup {
    pub fn new(mode: &str) -> Self {
        let setup = Self {
            rate: RATE,
            controls: Controls::default(),
        };
        setup.with(Control::MODE, Control::MODE.spec().parse(mode).unwrap())
    }

    pub fn with(mut self, control: Control, value: f32) -> Self {
        self.controls.set(control, value);
        self
    }

    pub fn pitch(self, semitones: f32) -> Self {
        self.with(Control::PITCH, semitones)
    }

    pub fn at_rate(self, rate: u32) -> Self {
        Self { rate, ..self }
    }

    pub fn shifter(self, channels: usize) -> Shifter {
        Shifter::new(
            StreamFormat::new(self.rate, channels, 512),
            &self.controls,
            DeviceChoice::Cpu,
        )
        .unwrap()
    }

    pub fn mono(self, input: &[f32]) -> Vec<f32> {
        let [output] = self.run([input], |_, _| {});
        output
    }

    pub fn stereo(self, input: [&[f32]; 2]) -> [Vec<f32>; 2] {
        self.run(input, |_, _| {})
    }

    /// `curve` gives the control's value at a time in seconds.
    pub fn automated(
        self,
        input: &[f32],
        control: Control,
        curve: impl Fn(f64) -> f64,
    ) -> Vec<f32> {
        let [output] = self.run([input], |controls, time| {
            controls.set(control, curve(time) as f32)
        });
        output
    }

    fn run<const N: usize>(
        mut self,
        input: [&[f32]; N],
        automate: impl Fn(&mut Controls, f64),
    ) -> [Vec<f32>; N] {
        const BLOCK: usize = 32;
        let mut shifter = self.shifter(N);
        let latency = shifter.latency_samples();
        let length = input[0].len();
        let mut channels = input.map(|samples| [samples, &vec![0.0; latency + BLOCK]].concat());
        for start in (0..length + latency).step_by(BLOCK) {
            automate(&mut self.controls, start as f64 / f64::from(self.rate));
            shifter.set_controls(&self.controls);
            shifter.process(
                &mut channels
                    .each_mut()
                    .map(|samples| &mut samples[start..start + BLOCK]),
            );
        }
        channels.map(|samples| samples[latency..][..length].to_vec())
    }
}

pub fn ratio(semitones: f32) -> f64 {
    (f64::from(semitones) / 12.0).exp2()
}

//! Signals and analysed frames for this crate's unit tests.

use crate::analysis::{Analyser, AnalysisFrame, HarmonicGrouping, Material, Need, Needs};
use crate::plan::{Mode, Plan};
use std::f64::consts::TAU;

pub const RATE_HZ: f32 = 48_000.0;

pub fn plan(mode: Mode) -> Plan {
    Plan::new(mode, 4096, RATE_HZ as u32)
}

/// The sum of partials given as hertz and amplitude.
pub fn sines(partials: &[(f32, f32)], seconds: f32) -> Vec<f32> {
    let sample = |n: usize| {
        let angle = |hz: f32| TAU * f64::from(hz) * n as f64 / f64::from(RATE_HZ);
        let values = partials
            .iter()
            .map(|&(hz, amplitude)| amplitude * angle(hz).sin() as f32);
        values.sum()
    };
    (0..(seconds * RATE_HZ) as usize).map(sample).collect()
}

/// Ten harmonics that fall by 6 dB an octave, for `sines`.
pub fn note(hz: f32, amplitude: f32) -> Vec<(f32, f32)> {
    Vec::from_iter((1..=10).map(|number| (number as f32 * hz, amplitude / number as f32)))
}

/// Frames one hop apart, the first centred on sample 0.
pub fn analyse(mode: Mode, samples: &[f32]) -> Vec<AnalysisFrame> {
    let plan = plan(mode);
    let mut analyser = Analyser::new(&plan, 1);
    let needs = Needs {
        fundamental: Need::ToPlay,
        grouping: HarmonicGrouping::IfConfirmed(Material::Any),
        ..Needs::default()
    };
    let (ahead, rest) = samples.split_at(plan.look_ahead_samples - plan.hop_samples);
    analyser.push(0, ahead);
    let frame = |hop: &[f32]| {
        analyser.push(0, hop);
        let mut frame = AnalysisFrame::new(&plan, 1, plan.max_bins());
        analyser.analyse(needs, &mut frame);
        frame.debug_check();
        frame
    };
    rest.chunks_exact(plan.hop_samples).map(frame).collect()
}

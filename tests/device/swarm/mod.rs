//! Delays, drift, the swarm and users' kernels, through the whole shifter.

mod delays;
mod engines;
mod kills;
mod peaks;
mod pool;
mod sound;
mod voice;

use sinebank_engine::DeviceChoice;
use sinebank_engine::kernels::KernelChoice;
use sinebank_test_support::rig::{Cues, Setup};
use sinebank_test_support::signals::{Audio, RATE_HZ};

/// The rig's.
const BLOCK_SAMPLES: usize = 512;

/// A kernel that changes nothing, but reads `copy`.
pub const EVERY_COPY_WHOLE: &str = "p->gain = p->copy >= 0.0f;";

fn seconds_at(block: usize) -> f64 {
    (block * BLOCK_SAMPLES) as f64 / RATE_HZ
}

/// From the body of its function.
pub fn kernel(body: &str) -> Option<KernelChoice> {
    let source = format!("void test(Partial *p) {{ {body} }}");
    Some(KernelChoice::from_source(&source, "test").unwrap())
}

/// On the CPU, like the next two.
pub fn play(settings: &str, input: &[Vec<f32>]) -> Audio {
    play_cues(settings, input, &[])
}

fn play_cues(settings: &str, input: &[Vec<f32>], cues: &Cues) -> Audio {
    (Setup::new(settings).channels(input.len()).rig()).play_channels(input, cues)
}

fn play_kernel(settings: &str, body: &str, input: &[Vec<f32>]) -> Audio {
    let setup = Setup::new(settings).channels(input.len());
    (setup.rig_on(DeviceChoice::Cpu, kernel(body))).play_channels(input, &[])
}

//! How a swarm's cost grows with its copies, on each engine.

use super::peak::share_of_peak;
use serde::Serialize;
use sinebank_bank::{CopyPass, CpuEngine, DeviceEngine, Frame, Load, MAX_COPIES, Wait};
use sinebank_engine::{DeviceError, DeviceInfo, median_us};
use sinebank_opencl::open_engine;
use std::time::{Duration, Instant};

const COPIES: [usize; 6] = [2, 8, 32, 128, 512, MAX_COPIES];
/// As many as `render` gives a device at once.
const BATCH_FRAMES: usize = 8;
/// An engine that takes this long for a frame is not timed with more copies, nor in batches.
const TOO_SLOW_US: f64 = 20_000.0;

/// One stereo hop of Studio with one voice, back to back.
#[derive(Default, Serialize)]
pub struct SwarmRow {
    pub copies: usize,
    pub oscillators: usize,
    pub cpu_us: Option<f64>,
    /// Expanding, rendering and summing one frame.
    pub kernel_us: Option<f64>,
    pub round_trip_us: Option<f64>,
    /// For each frame of a batch.
    pub batched_kernel_us: Option<f64>,
    /// From `kernel_us` and from `batched_kernel_us`.
    pub share_of_peak: Option<f64>,
    pub batched_share_of_peak: Option<f64>,
}

pub fn rows(device: Option<&DeviceInfo>, budget: Duration) -> Result<Vec<SwarmRow>, DeviceError> {
    let load = Load::studio(4096, 1);
    let layout = load.swarm_layout(MAX_COPIES);
    let mut cpu = CpuEngine::new(&layout);
    let mut engine = (device.map(|device| open_engine(device, &layout, || true))).transpose()?;
    let mut rows: Vec<SwarmRow> = Vec::new();
    for copies in COPIES {
        let frame = load.reduced_swarm_frame(1, copies);
        let mut row = SwarmRow {
            copies,
            oscillators: frame.oscillator_count(),
            ..SwarmRow::default()
        };
        let keeps_up = |time: fn(&SwarmRow) -> Option<f64>| {
            (rows.last()).is_none_or(|last| time(last).is_some_and(|us| us < TOO_SLOW_US))
        };
        if keeps_up(|row| row.cpu_us) {
            row.cpu_us = Some(time_cpu(&mut cpu, &frame, layout.max_samples(), budget)?);
        }
        if let Some(engine) = engine.as_mut().filter(|_| keeps_up(|row| row.kernel_us)) {
            time_device(engine, &frame, budget, &mut row)?;
        }
        let share = |us: Option<f64>| {
            let rate = (row.oscillators * load.span_samples) as f64 / us? / 1e3;
            share_of_peak(device?, load.channels, rate)
        };
        (row.share_of_peak, row.batched_share_of_peak) =
            (share(row.kernel_us), share(row.batched_kernel_us));
        rows.push(row);
    }
    Ok(rows)
}

fn time_cpu(
    cpu: &mut CpuEngine,
    frame: &Frame,
    length: usize,
    budget: Duration,
) -> Result<f64, DeviceError> {
    let mut samples = vec![0.0; length];
    let [mut past, mut next] = [(); 2].map(|()| vec![0; frame.expansion.phase_count()]);
    median_us(budget, Duration::ZERO, || {
        std::mem::swap(&mut past, &mut next);
        let pass = CopyPass::whole(&past, &mut next);
        let start = Instant::now();
        cpu.render_copies(frame, pass, &mut samples, &mut || false);
        Ok(start.elapsed())
    })
}

fn time_device(
    engine: &mut DeviceEngine,
    frame: &Frame,
    budget: Duration,
    row: &mut SwarmRow,
) -> Result<(), DeviceError> {
    let mut launch = |frames: usize| engine.render(&vec![frame; frames], Wait::Blocking, |_| ());
    let kernel_us = median_us(budget, Duration::ZERO, || Ok(launch(1)?.device))?;
    row.kernel_us = Some(kernel_us);
    row.round_trip_us = Some(median_us(budget, Duration::ZERO, || {
        Ok(launch(1)?.round_trip)
    })?);
    if kernel_us * (BATCH_FRAMES as f64) < TOO_SLOW_US {
        let batch_us = median_us(budget, Duration::ZERO, || Ok(launch(BATCH_FRAMES)?.device))?;
        row.batched_kernel_us = Some(batch_us / BATCH_FRAMES as f64);
    }
    Ok(())
}

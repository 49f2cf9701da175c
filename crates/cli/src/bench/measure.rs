//! The measurements. Times are medians, in µs.

use super::peak::share_of_peak;
use super::swarm::{self, SwarmRow};
use indicatif::{ProgressBar, ProgressFinish};
use serde::Serialize;
use sinebank_bank::{InstructionSet, Load, Wait};
use sinebank_engine::controls::Controls;
use sinebank_engine::{
    AUTO_GPU_FROM_OSCILLATORS, BENCH_HOP, DeviceChoice, DeviceError, DeviceInfo, DeviceLink, Links,
    Pacing, Shifter, SpeedRow, StreamFormat, median_us, race, time_cpu,
};
use sinebank_opencl::{PlainMethod, open_engine};
use std::time::{Duration, Instant};

const HOP_SAMPLES: usize = 256;
const OSCILLATORS: [usize; 3] = [1024, 2048, 16_384];
const WINDOWS: [usize; 3] = [1024, 4096, 16_384];
const VOICES: [usize; 5] = [1, 2, 4, 8, 16];
const MOST_BATCHED_FRAMES: usize = 1024;
/// A batch stops growing once its kernels take this long.
const LONGEST_BATCH: Duration = Duration::from_millis(25);

#[derive(Serialize)]
pub struct BenchReport {
    pub cpu: &'static str,
    pub device: Option<DeviceInfo>,
    pub start_up: StartUp,
    pub hop: Vec<Hop>,
    pub batched: Vec<Batched>,
    pub growth: Vec<Growth>,
    pub swarm: Vec<SwarmRow>,
    /// The lightest load from which the device took less of the processor's time in every row.
    pub device_wins_from_oscillators: Option<usize>,
    pub auto_gpu_from_oscillators: usize,
}

/// From asking for a stereo shifter, in ms.
#[derive(Serialize)]
pub struct StartUp {
    pub ready_to_play_ms: f64,
    pub device_ready_ms: Option<f64>,
}

/// One mono hop, from upload to download.
#[derive(Default, Serialize)]
pub struct Hop {
    pub oscillators: usize,
    pub paced: bool,
    pub cpu_us: f64,
    pub plain_us: Option<f64>,
    pub tiled_us: Option<f64>,
    /// The part of `tiled_us` that the kernels take.
    pub kernel_us: Option<f64>,
    pub plain_over_tiled: Option<f64>,
}

/// Rates are in G oscillator-samples a second, with an oscillator's channels counted as one.
#[derive(Serialize)]
pub struct Batched {
    pub channels: usize,
    pub oscillators: usize,
    pub frames: usize,
    pub kernel_rate: f64,
    pub round_trip_rate: f64,
    /// Of the card's multiply-adds, the share that goes into the recurrence and the sums.
    pub share_of_peak: Option<f64>,
}

#[derive(Serialize)]
pub struct Growth {
    pub window: usize,
    #[serde(flatten)]
    pub row: SpeedRow,
}

pub fn all(device: Option<&DeviceInfo>, budget: Duration) -> anyhow::Result<BenchReport> {
    let start_up = start_up(device)?;
    let steps = 2 * OSCILLATORS.len() + WINDOWS.len() * VOICES.len();
    let progress = ProgressBar::new(steps as u64).with_finish(ProgressFinish::AndClear);
    let (mut hops, mut batches, mut growth) = (Vec::new(), Vec::new(), Vec::new());
    for paced in [false, true] {
        for oscillators in OSCILLATORS {
            hops.push(hop(device, oscillators, paced, budget)?);
            progress.inc(1);
        }
    }
    if let Some(device) = device {
        batches.extend([batched(device, 1, budget)?, batched(device, 2, budget)?]);
    }
    for window in WINDOWS {
        for voices in VOICES {
            let row = race(device, Load::studio(window, voices), budget, || true)?;
            growth.push(Growth { window, row });
            progress.inc(1);
        }
    }
    let rows = || growth.iter().map(|growth| &growth.row);
    let losses = rows().filter(|row| row.device_host_us.is_none_or(|us| us >= row.cpu_us));
    let heaviest_loss = losses.map(|row| row.oscillators).max();
    let wins = (rows().map(|row| row.oscillators)).filter(|&load| Some(load) > heaviest_loss);
    Ok(BenchReport {
        cpu: InstructionSet::best().name(),
        device: device.cloned(),
        start_up,
        hop: hops,
        batched: batches,
        device_wins_from_oscillators: wins.min(),
        auto_gpu_from_oscillators: AUTO_GPU_FROM_OSCILLATORS,
        growth,
        swarm: swarm::rows(device, budget)?,
    })
}

fn start_up(device: Option<&DeviceInfo>) -> anyhow::Result<StartUp> {
    let choice = device.map_or(DeviceChoice::Cpu, |device| {
        DeviceChoice::Index(device.index)
    });
    let links = Links {
        device: DeviceLink::new(choice),
        ..Links::default()
    };
    let (format, start) = (StreamFormat::new(48_000, 2, 512), Instant::now());
    let elapsed_ms = || start.elapsed().as_secs_f64() * 1e3;
    let _shifter = Shifter::linked(format, &Controls::default(), Pacing::RealTime, &links)?;
    let ready_to_play_ms = elapsed_ms();
    links.device.wait_until_ready()?;
    Ok(StartUp {
        ready_to_play_ms,
        device_ready_ms: device.map(|_| elapsed_ms()),
    })
}

/// A frame sounds for two hops, so the banks render twice the samples that the plain method does.
fn one_layer(channels: usize, bins: usize, voices: usize) -> Load {
    Load {
        channels,
        span_samples: 2 * HOP_SAMPLES,
        layers: 1,
        bins,
        voices,
    }
}

fn hop(
    device: Option<&DeviceInfo>,
    oscillators: usize,
    paced: bool,
    budget: Duration,
) -> Result<Hop, DeviceError> {
    let load = one_layer(1, oscillators, 1);
    let pace = if paced { BENCH_HOP } else { Duration::ZERO };
    let mut hop = Hop {
        oscillators,
        paced,
        cpu_us: time_cpu(load, budget, pace),
        ..Hop::default()
    };
    let Some(device) = device else {
        return Ok(hop);
    };
    let (mut engine, frame) = (open_engine(device, &load.layout(), || true)?, load.frame(1));
    // Both methods wait in the driver here, and only the tiled one's time has the way to the helper.
    let mut launch = || engine.render(&[&frame], Wait::Blocking, |_| ());
    let tiled_us = median_us(budget, pace, || Ok(launch()?.round_trip))?;
    hop.kernel_us = Some(median_us(budget / 4, pace, || Ok(launch()?.device))?);

    let mut plain = PlainMethod::new(device, HOP_SAMPLES)?;
    let oscillators: Vec<[f32; 3]> = (frame.bin_phasors.iter().zip(&frame.bin_frequency))
        .map(|(phasor, &frequency)| [phasor.re.abs(), phasor.im.abs(), frequency])
        .collect();
    let plain_us = median_us(budget, pace, || Ok(plain.render_hop(&oscillators)?.1))?;
    (hop.plain_us, hop.tiled_us) = (Some(plain_us), Some(tiled_us));
    hop.plain_over_tiled = Some(plain_us / tiled_us);
    Ok(hop)
}

fn batched(device: &DeviceInfo, channels: usize, budget: Duration) -> Result<Batched, DeviceError> {
    let load = one_layer(channels, 2048, 8);
    let mut engine = open_engine(device, &load.layout(), || true)?;
    let distinct: Vec<_> = (0..8).map(|seed| load.frame(seed)).collect();
    let mut launch = |frames: usize| {
        let frames: Vec<_> = distinct.iter().cycle().take(frames).collect();
        engine.render(&frames, Wait::Blocking, |_| ())
    };
    let mut frames = 1;
    while frames < MOST_BATCHED_FRAMES && launch(frames)?.device < LONGEST_BATCH {
        frames *= 2;
    }
    let oscillators = load.bins * load.voices;
    let rate = |us: f64| (frames * oscillators * load.span_samples) as f64 / us / 1e3;
    let kernel_us = median_us(budget, Duration::ZERO, || Ok(launch(frames)?.device))?;
    let kernel_rate = rate(kernel_us);
    let round_trip = median_us(budget, Duration::ZERO, || Ok(launch(frames)?.round_trip))?;
    Ok(Batched {
        channels,
        oscillators,
        frames,
        kernel_rate,
        round_trip_rate: rate(round_trip),
        share_of_peak: share_of_peak(device, channels, kernel_rate),
    })
}

//! What a run showed.

use crate::playback::{Measurements, Playback};
use serde::Serialize;
use serde_json::Value;
use sinebank_test_support::host::status_log::{self, frames};
use std::fmt;

/// Stands for no difference at all, since JSON has no infinity.
const FLOOR_DB: f64 = -300.0;

#[derive(Serialize)]
pub struct PlaybackReport {
    renderer: String,
    latency_samples: usize,
    /// Of the worst instance.
    pub error_db: f64,
    worst_sample_error_dbfs: f64,
    device_frames: u64,
    cpu_frames: u64,
    pool_frames: u64,
    late_frames: u64,
    pub shed_frames: u64,
    device_percent: f64,
    /// Recent means for a frame, as the status log saw them about once a second.
    kernel_us: f64,
    round_trip_us: f64,
    block_us: f64,
    audio_thread_us: Times,
    audio_thread_cpu_us: Times,
    /// The longest that one thread took for a burst, as a share of the time that it lasts.
    worst_burst_share: f64,
    /// On the worst thread.
    late_bursts: usize,
    /// The mean of those that the status log saw, about once a second.
    oscillators: f64,
    baseline_cpu_us: Option<Times>,
}

/// For one instance and one block.
#[derive(Serialize)]
struct Times {
    mean: f64,
    median: f32,
    p99_9: f32,
    worst: f32,
}

impl Times {
    fn new<'a>(times_us: impl Iterator<Item = &'a f32>) -> Self {
        let mut times_us: Vec<f32> = times_us.copied().collect();
        times_us.sort_by(f32::total_cmp);
        let at = |share: f64| times_us[((times_us.len() - 1) as f64 * share).round() as usize];
        let total: f64 = times_us.iter().copied().map(f64::from).sum();
        Self {
            mean: total / times_us.len() as f64,
            median: at(0.5),
            p99_9: at(0.999),
            worst: at(1.0),
        }
    }
}

impl PlaybackReport {
    pub fn new(
        playback: &Playback,
        measured: Vec<Measurements>,
        baseline: Option<Measurements>,
        statuses: &[Value],
    ) -> Self {
        let decibels = |power: f64| {
            if power == 0.0 {
                FLOOR_DB
            } else {
                10.0 * power.log10()
            }
        };
        let error =
            |one: &Measurements| one.error_energy / one.expected_energy.max(f64::MIN_POSITIVE);
        let worst_error = measured
            .iter()
            .map(|one| one.worst_error)
            .max_by(f32::total_cmp)
            .unwrap_or(0.0);
        let block_us = playback.block_duration().as_secs_f64() * 1e6;
        let mut lines = status_log::lines();
        lines.retain(|line| line["instance"] == statuses[0]["instance"]);
        let mean = |field: &str| {
            let values = lines.iter().filter_map(|line| line[field].as_f64());
            let values = Vec::from_iter(values.filter(|&value| value > 0.0));
            values.iter().fold(0.0, |sum, value| sum + value) / values.len().max(1) as f64
        };
        let (device_frames, cpu_frames) = (frames(statuses, "device"), frames(statuses, "cpu"));
        Self {
            renderer: statuses[0]["renderer"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            latency_samples: playback.latency_samples,
            // `total_cmp` ranks NaN highest, so that it is not lost.
            error_db: decibels(
                measured
                    .iter()
                    .map(|one| error(one).abs())
                    .max_by(f64::total_cmp)
                    .unwrap_or(0.0),
            ),
            worst_sample_error_dbfs: decibels(f64::from(worst_error).powi(2)),
            device_frames,
            cpu_frames,
            pool_frames: frames(statuses, "pool"),
            late_frames: frames(statuses, "late"),
            shed_frames: frames(statuses, "shed"),
            late_bursts: measured
                .iter()
                .map(|one| one.late_bursts)
                .fold(0, usize::max),
            device_percent: 100.0 * device_frames as f64
                / (device_frames + cpu_frames).max(1) as f64,
            block_us,
            worst_burst_share: (measured.iter().map(|one| one.worst_burst_share))
                .fold(0.0, f64::max),
            oscillators: mean("oscillators"),
            kernel_us: mean("device_us"),
            round_trip_us: mean("round_trip_us"),
            baseline_cpu_us: baseline.map(|baseline| Times::new(baseline.block_cpu_us.iter())),
            audio_thread_us: Times::new(measured.iter().flat_map(|one| &one.block_us)),
            audio_thread_cpu_us: Times::new(measured.iter().flat_map(|one| &one.block_cpu_us)),
        }
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            mean,
            median,
            p99_9,
            worst,
        } = self;
        write!(
            f,
            "mean {mean:.1}, median {median:.1}, 99.9th percentile {p99_9:.1}, worst {worst:.1} µs"
        )
    }
}

impl fmt::Display for PlaybackReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "renderer        {}", self.renderer)?;
        writeln!(f, "latency         {} samples", self.latency_samples)?;
        writeln!(
            f,
            "against cpu     {:.1} dB; worst sample {:.1} dBFS",
            self.error_db, self.worst_sample_error_dbfs
        )?;
        writeln!(
            f,
            "frames          {:.2} % on the device: {} there, {} on the CPU; of those {} in the pool, {} late, {} shed",
            self.device_percent,
            self.device_frames,
            self.cpu_frames,
            self.pool_frames,
            self.late_frames,
            self.shed_frames
        )?;
        writeln!(f, "oscillators     {:.0} in a frame", self.oscillators)?;
        writeln!(
            f,
            "on the device   {:.0} µs in the kernels, {:.0} µs there and back",
            self.kernel_us, self.round_trip_us
        )?;
        writeln!(f, "a block lasts   {:.1} µs", self.block_us)?;
        writeln!(f, "time per block  {}", self.audio_thread_us)?;
        writeln!(
            f,
            "worst burst     {:.1} % of its time; {} were late",
            100.0 * self.worst_burst_share,
            self.late_bursts
        )?;
        writeln!(f, "CPU per block   {}", self.audio_thread_cpu_us)?;
        if let Some(baseline) = &self.baseline_cpu_us {
            let ratio = self.audio_thread_cpu_us.mean / baseline.mean;
            writeln!(
                f,
                "baseline's      {baseline}; the ratio of means is {ratio:.2}"
            )?;
        }
        Ok(())
    }
}

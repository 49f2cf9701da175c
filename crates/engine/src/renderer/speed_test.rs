//! Times a device and the CPU, paced as in playback, for the editor and the bench.

use super::choice::DeviceChoice;
use serde::Serialize;
use sinebank_bank::{CpuEngine, Load, Wait};
use sinebank_opencl::{
    DeviceError, DeviceInfo, HelperLease, ProcessTime, device_list_if_ready, open_engine,
    spawn_ordinary,
};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// 256 samples at 48 kHz.
pub const BENCH_HOP: Duration = Duration::from_nanos(5_333_333);
/// For buffers to grow and caches to fill.
const WARM_UP_RUNS: usize = 2;
const FEWEST_RUNS: usize = 3;
const RACE_TIME: Duration = Duration::from_millis(150);
const LIST_POLL: Duration = Duration::from_millis(5);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpeedRow {
    pub voices: usize,
    pub oscillators: usize,
    /// For one hop of stereo Studio.
    pub cpu_us: f64,
    /// Upload to download.
    pub device_us: Option<f64>,
    /// The mean processor time that this process and the helper spend on a hop that the device renders.
    pub device_host_us: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SpeedReport {
    pub device: Option<String>,
    /// How long a hop lasts, which is the deadline for rendering it.
    pub hop_us: f64,
    pub rows: Vec<SpeedRow>,
    /// The result, in a sentence.
    pub verdict: String,
}

/// The median of the times that `run` reports, in µs, with runs at least `pace` apart.
pub fn median_us(
    budget: Duration,
    pace: Duration,
    mut run: impl FnMut() -> Result<Duration, DeviceError>,
) -> Result<f64, DeviceError> {
    (0..WARM_UP_RUNS).try_for_each(|_| run().map(drop))?;
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < FEWEST_RUNS || start.elapsed() < budget {
        let due = pace * (times.len() as u32 + 1);
        std::thread::sleep(due.saturating_sub(start.elapsed()));
        times.push(run()?);
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1e6)
}

/// The CPU engine's median time for a frame, in µs.
pub fn time_cpu(load: Load, budget: Duration, pace: Duration) -> f64 {
    let (mut engine, frame) = (CpuEngine::new(&load.layout()), load.frame(1));
    let mut samples = vec![0.0; load.channels * load.span_samples];
    let median = median_us(budget, pace, || {
        let start = Instant::now();
        engine.render(&frame, &mut samples);
        Ok(start.elapsed())
    });
    median.unwrap_or(f64::NAN)
}

/// Times one load on both engines, for about `budget` each.
pub fn race(
    device: Option<&DeviceInfo>,
    load: Load,
    budget: Duration,
    is_wanted: impl Fn() -> bool + Send + 'static,
) -> Result<SpeedRow, DeviceError> {
    let mut row = SpeedRow {
        voices: load.voices,
        oscillators: load.bins * load.voices,
        cpu_us: time_cpu(load, budget, BENCH_HOP),
        device_us: None,
        device_host_us: None,
    };
    if let Some(device) = device {
        let mut engine = open_engine(device, &load.layout(), is_wanted)?;
        let frame = load.frame(1);
        let mut host_times = Vec::new();
        row.device_us = Some(median_us(budget, BENCH_HOP, || {
            let spent = ProcessTime::now();
            let times = engine.render(&[&frame], Wait::Sleeping, |_| ())?;
            host_times.push(spent.elapsed() + times.driver_cpu);
            Ok(times.round_trip)
        })?);
        row.device_host_us = mean_us(&host_times[WARM_UP_RUNS..]);
    }
    Ok(row)
}

/// Where a clock ticks more slowly than the runs, most of them read 0, and so would their median.
/// `None` if it never ticked.
fn mean_us(times: &[Duration]) -> Option<f64> {
    let total: Duration = times.iter().sum();
    (!total.is_zero()).then(|| total.as_secs_f64() * 1e6 / times.len() as f64)
}

/// Runs in the background for a second or two. Dropping it stops it, and waits for that.
pub struct SpeedTest {
    /// The test goes on while this is held.
    wanted: Option<Arc<()>>,
    thread: Option<JoinHandle<Option<SpeedReport>>>,
}

impl SpeedTest {
    /// For `cpu`, it races the GPU that `auto` would take.
    pub fn start(choice: DeviceChoice) -> std::io::Result<Self> {
        let wanted = Arc::new(());
        let watched = Arc::downgrade(&wanted);
        let test = move || speed_test(&choice, move || watched.strong_count() > 0);
        Ok(Self {
            thread: Some(spawn_ordinary("sinebank-speed", test)?),
            wanted: Some(wanted),
        })
    }

    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the end.
    pub fn report(mut self) -> Option<SpeedReport> {
        self.thread.take()?.join().ok()?
    }
}

impl Drop for SpeedTest {
    fn drop(&mut self) {
        self.wanted = None;
        drop(self.thread.take().map(JoinHandle::join));
    }
}

fn speed_test(
    choice: &DeviceChoice,
    is_wanted: impl Fn() -> bool + Clone + Send + 'static,
) -> Option<SpeedReport> {
    let _helper = HelperLease::new();
    let list = loop {
        match device_list_if_ready() {
            Some(list) => break list,
            None if is_wanted() => std::thread::sleep(LIST_POLL),
            None => return None,
        }
    };
    let choice = match choice {
        DeviceChoice::Cpu => &DeviceChoice::Auto,
        other => other,
    };
    let race_all = |device| -> Result<Vec<SpeedRow>, DeviceError> {
        let race = |voices| {
            race(
                device,
                Load::studio(4096, voices),
                RACE_TIME,
                is_wanted.clone(),
            )
        };
        let voices = [1, 4, 8, 16].into_iter().take_while(|_| is_wanted());
        voices.map(race).collect()
    };
    let raced = DeviceError::catch_panic(|| {
        let device = choice.find(&list)?;
        Ok((&device.name, race_all(Some(device))?))
    });
    let (device, verdict, rows) = match raced {
        Ok((name, rows)) => (Some(name.clone()), verdict(name, &rows), rows),
        Err(error) => {
            let verdict = format!("Only the CPU was timed, because {error}.");
            (None, verdict, race_all(None).unwrap_or_default())
        }
    };
    Some(SpeedReport {
        device,
        hop_us: BENCH_HOP.as_secs_f64() * 1e6,
        rows,
        verdict,
    })
}

fn verdict(name: &str, rows: &[SpeedRow]) -> String {
    let wins = |row: &&SpeedRow| row.device_us.is_some_and(|us| us < row.cpu_us);
    match rows.iter().rev().take_while(wins).last() {
        Some(SpeedRow { voices: 1, .. }) => format!("{name} is faster than the CPU throughout."),
        Some(row) => format!("{name} is faster than the CPU from {} voices.", row.voices),
        None => format!("The CPU is faster than {name} here."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coarse_clock_gives_the_time_for_a_run_or_none_but_never_zero() {
        let clock_us = |runs: u64| runs * 1000 / 15_625 * 15_625;
        let time = |run| Duration::from_micros(clock_us(run + 1) - clock_us(run));
        let times = Vec::from_iter((0..125).map(time));
        assert_eq!(mean_us(&times), Some(1000.0));
        assert_eq!(mean_us(&times[..10]), None);
    }
}

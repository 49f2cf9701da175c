//! The audio threads: play on the clock, time each call, and compare each sample.

use cpu_time::ThreadTime;
use sinebank_test_support::host::{Player, Plugin, Setup};
use std::time::{Duration, Instant};

/// A vector for each channel.
pub type Audio = Vec<Vec<f32>>;

pub struct Playback<'a> {
    pub input: &'a Audio,
    /// In samples.
    pub length: usize,
    /// The output on `cpu`, or its beginning, without its latency.
    pub expected: &'a Audio,
    pub latency_samples: usize,
    pub setup: Setup,
    pub burst: usize,
}

/// Of one instance.
#[derive(Default)]
pub struct Measurements {
    pub block_us: Vec<f32>,
    /// Leaves out the time for which the system ran something else.
    pub block_cpu_us: Vec<f32>,
    pub error_energy: f64,
    pub expected_energy: f64,
    pub worst_error: f32,
    /// The longest that a burst took all the instances on its thread, as a share of how long it lasts.
    pub worst_burst_share: f64,
    /// Bursts that took its thread longer than they last.
    pub late_bursts: usize,
}

/// As a host's audio thread does, where the system allows it. The pool's threads would outrank it.
#[allow(unsafe_code)]
fn take_audio_priority() {
    #[cfg(target_os = "linux")]
    // SAFETY: these set this thread's own scheduling, through a valid pointer.
    unsafe {
        libc::setpriority(libc::PRIO_PROCESS, 0, -20);
        libc::sched_setscheduler(
            0,
            libc::SCHED_FIFO,
            &libc::sched_param { sched_priority: 70 },
        );
    }
}

fn fill_looped(block: &mut Audio, input: &Audio, start: usize) {
    for (block, input) in block.iter_mut().zip(input) {
        for (offset, sample) in block.iter_mut().enumerate() {
            *sample = input[(start + offset) % input.len()];
        }
    }
}

/// As fast as it goes, with the latency removed.
pub fn render(plugin: &mut Plugin, input: &Audio, length: usize, setup: Setup) -> Audio {
    let latency = plugin.latency_samples();
    let mut looped = vec![vec![0.0; length + latency]; input.len()];
    fill_looped(&mut looped, input, 0);
    let mut output = plugin.play_in_blocks(&looped, &[], || setup.max_block_samples);
    output
        .iter_mut()
        .for_each(|channel| drop(channel.drain(..latency)));
    output
}

impl Playback<'_> {
    pub fn block_duration(&self) -> Duration {
        Duration::from_secs_f64(self.setup.max_block_samples as f64 / self.setup.sample_rate_hz)
    }

    /// What each plugin measured, and then the baseline.
    pub fn run(
        &self,
        plugins: &mut [Plugin],
        thread_each: bool,
        mut baseline: Option<&mut Plugin>,
    ) -> (Vec<Measurements>, Option<Measurements>) {
        let mut players: Vec<_> = plugins.iter_mut().map(Plugin::lend_player).collect();
        let mut baseline_player = baseline.as_mut().map(|plugin| plugin.lend_player());
        let per_thread = if thread_each { 1 } else { players.len() };
        let mut measurements: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = (players.chunks_mut(per_thread))
                .chain(baseline_player.as_mut_slice().chunks_mut(1))
                .map(|players| scope.spawn(|| self.play(players)))
                .collect();
            threads
                .into_iter()
                .flat_map(|thread| thread.join().unwrap())
                .collect()
        });
        let baseline_measured = measurements.split_off(plugins.len()).pop();
        let players = players.into_iter().chain(baseline_player);
        for (plugin, player) in plugins.iter_mut().chain(baseline).zip(players) {
            plugin.return_player(player);
        }
        (measurements, baseline_measured)
    }

    fn play(&self, players: &mut [Player]) -> Vec<Measurements> {
        take_audio_priority();
        let block_samples = self.setup.max_block_samples;
        let blocks = (self.length + self.latency_samples).div_ceil(block_samples);
        let empty = |_| Measurements {
            block_us: Vec::with_capacity(blocks),
            block_cpu_us: Vec::with_capacity(blocks),
            ..Measurements::default()
        };
        let mut all: Vec<_> = (0..players.len()).map(empty).collect();
        let mut block = vec![vec![0.0; block_samples]; self.input.len()];
        let period = self.block_duration() * self.burst as u32;
        let (mut due, mut began) = (Instant::now(), Instant::now());
        for index in 0..blocks {
            if index % self.burst == 0 {
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                // A sound card has two buffers: after a longer stall it skips, and does not rush.
                began = Instant::now();
                due = (due + period).max(began);
            }
            fill_looped(&mut block, self.input, index * block_samples);
            for (player, measured) in players.iter_mut().zip(&mut all) {
                let (cpu, wall) = (ThreadTime::now(), Instant::now());
                player.process(block.iter().map(Vec::as_slice));
                measured.block_us.push(wall.elapsed().as_secs_f32() * 1e6);
                measured
                    .block_cpu_us
                    .push(cpu.elapsed().as_secs_f32() * 1e6);
                self.compare(player, index * block_samples, measured);
            }
            if (index + 1) % self.burst == 0 {
                let share = began.elapsed().div_duration_f64(period);
                for measured in &mut all {
                    measured.worst_burst_share = measured.worst_burst_share.max(share);
                    measured.late_bursts += usize::from(share > 1.0);
                }
            }
        }
        all
    }

    fn compare(&self, player: &Player, start: usize, measured: &mut Measurements) {
        let early = self.latency_samples.saturating_sub(start);
        for (output, expected) in player.output().zip(self.expected) {
            let expected = expected
                .iter()
                .skip(start.saturating_sub(self.latency_samples));
            for (actual, expected) in output.iter().skip(early).zip(expected) {
                measured.error_energy += f64::from(actual - expected).powi(2);
                measured.expected_energy += f64::from(*expected).powi(2);
                // `total_cmp` ranks NaN highest, where `max` would drop it.
                let error = (actual - expected).abs();
                measured.worst_error =
                    std::cmp::max_by(measured.worst_error, error, f32::total_cmp);
            }
        }
    }
}

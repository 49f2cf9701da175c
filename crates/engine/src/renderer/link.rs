//! The choice of device and its status, for every thread but the audio thread.

use super::choice::DeviceChoice;
use super::exchange::Exchange;
use super::pool::{Pool, PoolClient};
use super::status::{DeviceState, DeviceStatus};
use super::timing::{Pacing, RenderTiming};
use super::worker::Worker;
use parking_lot::Mutex;
use sinebank_bank::InstructionSet;
use sinebank_opencl::{
    DeviceError, HelperLease, device_list_if_ready, refresh_device_list, spawn_ordinary,
};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{JoinHandle, Thread};

/// The worker that the audio thread offers its frames to, and the thread to wake.
pub(super) type WorkerWaker = Option<(Arc<Worker>, Thread)>;

/// The choice of device and its status, shared by the threads of one instance. It outlives
/// each `Renderer`, and can serve several at once.
#[derive(Clone)]
pub struct DeviceLink(Arc<Mutex<LinkState>>);

struct LinkState {
    choice: DeviceChoice,
    /// The newest comes last.
    attached: Vec<Attached>,
    /// The last renderer's final status.
    last_status: DeviceStatus,
    /// So that a restart of the plugin does not start the driver again.
    _helper: HelperLease,
    pool: Arc<Pool>,
    /// Without a limit, all there are.
    most_cores: Option<usize>,
}

struct Attached {
    exchange: Arc<Exchange>,
    timing: RenderTiming,
    /// What the renderer was made with.
    allowance: Option<usize>,
    waker: triple_buffer::Input<WorkerWaker>,
    worker: Option<Arc<Worker>>,
    /// The current worker's thread comes last, after those of earlier choices that still run.
    threads: Vec<JoinHandle<()>>,
}

/// Starts with the user's default device.
impl Default for DeviceLink {
    fn default() -> Self {
        Self::new(DeviceChoice::user_default())
    }
}

impl DeviceLink {
    pub fn new(choice: DeviceChoice) -> Self {
        Self(Arc::new(Mutex::new(LinkState {
            choice,
            attached: Vec::new(),
            last_status: DeviceStatus::default(),
            _helper: HelperLease::new(),
            pool: Pool::shared(),
            most_cores: None,
        })))
    }

    /// How many cores a large swarm may keep busy, in the renderers that are made from now on.
    pub fn limit_cores(&self, cores: usize) {
        self.0.lock().most_cores = Some(cores);
    }

    pub fn choice(&self) -> DeviceChoice {
        self.0.lock().choice.clone()
    }

    /// Moves to another device without a break. Choosing a faulty one again retries it at once.
    pub fn choose(&self, choice: DeviceChoice) {
        let mut state = self.0.lock();
        let is_fault = state.status().state.is_fault();
        if state.choice == choice && !is_fault {
            return;
        }
        if is_fault {
            refresh_device_list();
        }
        for attached in &mut state.attached {
            attached.follow(&choice);
        }
        state.choice = choice;
    }

    /// The choice as it is saved: an index turns into its device's name, once that is known.
    pub fn saved_choice(&self) -> String {
        let state = self.0.lock();
        match (&state.choice, state.status().device) {
            (DeviceChoice::Index(_), Some(name)) => name,
            (choice, _) => choice.to_string(),
        }
    }

    pub fn status(&self) -> DeviceStatus {
        self.0.lock().status()
    }

    /// All that a bug report needs.
    pub fn diagnostics(&self) -> String {
        use std::env::consts::{ARCH, OS};
        let report = serde_json::json!({
            "sinebank": env!("CARGO_PKG_VERSION"),
            "system": format!("{OS} {ARCH}"),
            "status": self.status(),
            "opencl": device_list_if_ready().as_deref(),
        });
        format!("{report:#}")
    }

    /// Waits until a device that was asked for has started, or says why it cannot.
    pub fn wait_until_ready(&self) -> Result<(), DeviceError> {
        let worker = |attached: &Attached| attached.worker.clone();
        let workers = Vec::from_iter(self.0.lock().attached.iter().filter_map(worker));
        (workers.iter())
            .filter(|worker| worker.choice != DeviceChoice::Auto)
            .try_for_each(|worker| worker.wait_until_started())
    }

    /// Of one renderer alone.
    pub(super) fn status_of(&self, exchange: &Arc<Exchange>) -> DeviceStatus {
        let state = self.0.lock();
        let own = state.attached.iter().find(|own| own.serves(exchange));
        own.map_or_else(|| state.status(), |own| own.status(&state.choice))
    }

    pub(super) fn attach(
        &self,
        exchange: &Arc<Exchange>,
        timing: RenderTiming,
        allowance: Option<usize>,
    ) -> triple_buffer::Output<WorkerWaker> {
        let (waker, output) = triple_buffer::triple_buffer(&None);
        let mut attached = Attached {
            exchange: exchange.clone(),
            timing,
            allowance,
            waker,
            worker: None,
            threads: Vec::new(),
        };
        let mut state = self.0.lock();
        attached.follow(&state.choice);
        state.attached.push(attached);
        output
    }

    pub(super) fn attach_to_pool(
        &self,
        exchange: &Arc<Exchange>,
        pacing: Pacing,
    ) -> Option<PoolClient> {
        let state = self.0.lock();
        let (pool, most_cores) = (state.pool.clone(), state.most_cores);
        drop(state);
        pool.attach(exchange, pacing, most_cores)
    }

    pub(super) fn detach(&self, exchange: &Arc<Exchange>) {
        let mut state = self.0.lock();
        let status = state.status();
        let own = (state.attached.extract_if(.., |own| own.serves(exchange))).next();
        let Some(mut attached) = own else {
            return;
        };
        state.last_status = status;
        drop(state);
        attached.stop_worker();
        // No worker is ever inside a driver, so each ends within a poll.
        for thread in attached.threads {
            drop(thread.join());
        }
    }
}

impl LinkState {
    /// The newest renderer's, or that of one with a fault, and the counts of all.
    fn status(&self) -> DeviceStatus {
        let statuses = self.attached.iter().map(|own| own.status(&self.choice));
        let merged = statuses.reduce(|older, newer| {
            let is_worse = older.state.is_fault() && !newer.state.is_fault();
            DeviceStatus {
                frames: older.frames + newer.frames,
                oscillators: older.oscillators + newer.oscillators,
                shedding: older.shedding || newer.shedding,
                needs_gpu: older.needs_gpu || newer.needs_gpu,
                latency_samples: newer.latency_samples,
                ..if is_worse { older } else { newer }
            }
        });
        merged.unwrap_or_else(|| {
            let last = Some(self.last_status.clone())
                .filter(|last| last.choice == self.choice.to_string());
            DeviceStatus {
                state: DeviceState::Idle,
                reason: "Nothing is playing.".into(),
                ..last.unwrap_or_else(|| status_on_cpu(&self.choice))
            }
        })
    }
}

fn status_on_cpu(choice: &DeviceChoice) -> DeviceStatus {
    DeviceStatus {
        choice: choice.to_string(),
        state: DeviceState::Cpu,
        renderer: format!("CPU ({})", InstructionSet::best().name()),
        ..DeviceStatus::default()
    }
}

impl Attached {
    fn serves(&self, exchange: &Arc<Exchange>) -> bool {
        Arc::ptr_eq(&self.exchange, exchange)
    }

    fn status(&self, choice: &DeviceChoice) -> DeviceStatus {
        let (timing, counters) = (self.timing, &self.exchange.counters);
        let mut status = DeviceStatus {
            frames: counters.counts(),
            shedding: counters.shedding.load(Relaxed),
            oscillators: counters.oscillators.load(Relaxed),
            sample_rate_hz: timing.sample_rate_hz,
            latency_samples: timing.base_latency_samples
                + self.allowance.unwrap_or(0) * timing.hop_samples,
            ..status_on_cpu(choice)
        };
        let auto = *choice == DeviceChoice::Auto;
        if let Some(worker) = &self.worker {
            let (report, heavy) = (worker.report().clone(), self.exchange.heavy.load(Relaxed));
            let is_paused = counters.is_device_paused.load(Relaxed);
            report.describe(&mut status, auto, heavy, is_paused, timing.pacing);
        } else {
            status.reason = match (timing.allowance_frames(choice), choice) {
                (_, DeviceChoice::Cpu) => "The CPU was chosen.",
                (None, _) => "Without a large swarm, auto means the CPU, which adds no latency.",
                _ => "The CPU renders until the host restarts Sinebank with the device's latency.",
            }
            .into();
        }
        status.needs_gpu = timing.pacing == Pacing::RealTime
            && status.state != DeviceState::Device
            && counters.is_swarm_too_heavy.load(Relaxed);
        if let threads @ 2.. = counters.pool_threads.load(Relaxed) {
            status.reason += &format!(" The swarm is shared among {threads} cores.");
        }
        if status.shedding {
            status.reason +=
                " The CPU cannot keep up, so copies and then the quietest partials are left out.";
            if *choice == DeviceChoice::Cpu && !timing.auto_means_cpu {
                status.reason += " With auto, its other cores or a GPU can help.";
            }
        } else if status.needs_gpu {
            status.reason += " This swarm needs a GPU to play whole and in time.";
        }
        status
    }

    fn stop_worker(&mut self) {
        if let Some(worker) = self.worker.take() {
            worker.stop();
            self.threads
                .iter()
                .for_each(|thread| thread.thread().unpark());
        }
    }

    /// Each choice has a thread of its own, so that choosing never waits.
    fn follow(&mut self, choice: &DeviceChoice) {
        self.stop_worker();
        for thread in self.threads.extract_if(.., |thread| thread.is_finished()) {
            drop(thread.join());
        }
        self.exchange.counters.clear();
        let outdated = self.timing.allowance_frames(choice) != self.allowance;
        self.exchange.outdated.store(outdated, Relaxed);
        let mut waker = None;
        if !outdated && self.allowance.is_some() && *choice != DeviceChoice::Cpu {
            let worker = self.worker.insert(Worker::new(choice.clone()));
            let (own, exchange, pacing) =
                (worker.clone(), self.exchange.clone(), self.timing.pacing);
            match spawn_ordinary("sinebank-device", move || own.run(&exchange, pacing)) {
                Ok(thread) => {
                    waker = Some((worker.clone(), thread.thread().clone()));
                    self.threads.push(thread);
                }
                Err(error) => {
                    let error = DeviceError::Internal(error.to_string());
                    worker.update(|report| report.fail(error, choice, false));
                }
            }
        }
        self.waker.write(waker);
    }
}

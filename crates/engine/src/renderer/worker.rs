//! The GPU thread: finds and starts one choice of device, serves frames, and retries after faults.

use super::choice::DeviceChoice;
use super::exchange::Exchange;
use super::report::WorkerReport;
use super::serving::{FrameServer, Gathered};
use super::status::DeviceState;
use super::timing::Pacing;
use parking_lot::{Condvar, Mutex, MutexGuard};
use sinebank_bank::{DeviceError, LAUNCH_TIMEOUT, Wait};
use sinebank_opencl::{
    DeviceInfo, DeviceKind, DeviceList, RaisedPriority, device_list_if_ready, open_engine,
    refresh_device_list,
};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

/// Longer than a build and a first launch together.
const START_TIMEOUT: Duration = Duration::from_secs(180);
const FIRST_RETRY: Duration = Duration::from_millis(250);
/// Looking for a missing device starts a process, so it is done less often.
const FIRST_SEARCH: Duration = Duration::from_secs(2);
const MOST_DOUBLINGS: u32 = 8;
/// After this long without a fault, the back-off starts again from the beginning.
const BACKOFF_RESETS_AFTER: Duration = Duration::from_secs(30);
/// Nothing wakes a worker when a pause is over, so it looks this often.
const LONGEST_PARK: Duration = Duration::from_millis(250);
const SHORT_POLL: Duration = Duration::from_millis(2);

/// What a worker shares with the audio thread, which touches only the atomics, and with the link.
pub struct Worker {
    pub choice: DeviceChoice,
    /// Whether frames should be offered.
    pub serving: AtomicBool,
    stopped: AtomicBool,
    report: Mutex<WorkerReport>,
    /// Notified whenever the report changes.
    changed: Condvar,
}

impl Worker {
    pub fn new(choice: DeviceChoice) -> Arc<Self> {
        let mut report = WorkerReport::default();
        report.start();
        Arc::new(Self {
            choice,
            serving: AtomicBool::new(false),
            stopped: AtomicBool::new(false),
            report: Mutex::new(report),
            changed: Condvar::new(),
        })
    }

    /// Never held across a wait for the device.
    pub fn report(&self) -> MutexGuard<'_, WorkerReport> {
        self.report.lock()
    }

    pub fn update(&self, change: impl FnOnce(&mut WorkerReport)) {
        let mut report = self.report();
        change(&mut report);
        let serving = report.state == DeviceState::Device && self.is_wanted();
        self.serving.store(serving, Release);
        self.changed.notify_all();
    }

    pub fn stop(&self) {
        self.stopped.store(true, Release);
        self.update(|_| ());
    }

    pub fn is_wanted(&self) -> bool {
        !self.stopped.load(Acquire)
    }

    /// Not for an audio thread. With `auto`, call it only once there is demand for the device.
    pub fn wait_until_started(&self) -> Result<(), DeviceError> {
        let mut report = self.report();
        let is_starting = |report: &mut WorkerReport| {
            matches!(report.state, DeviceState::Starting | DeviceState::Standby) && self.is_wanted()
        };
        if (self
            .changed
            .wait_while_for(&mut report, is_starting, START_TIMEOUT))
        .timed_out()
        {
            report.fail(DeviceError::Stalled, &self.choice, false);
        }
        report.error.clone().map_or(Ok(()), Err)
    }

    /// Offline only: waits until `done`. False if the device fails or hangs instead.
    pub fn wait_while_serving(&self, done: &mut dyn FnMut() -> bool) -> bool {
        let (start, mut report) = (Instant::now(), self.report());
        while !done() {
            if !self.serving.load(Acquire) {
                return false;
            }
            if start.elapsed() > LAUNCH_TIMEOUT {
                drop(report);
                self.update(|report| report.fail(DeviceError::Stalled, &self.choice, true));
                return false;
            }
            self.changed.wait_for(&mut report, LONGEST_PARK);
        }
        true
    }

    /// Sleeps until `done`. False if the worker was stopped first.
    fn park_until(&self, poll: Duration, mut done: impl FnMut() -> bool) -> bool {
        while self.is_wanted() && !done() {
            std::thread::park_timeout(poll);
        }
        self.is_wanted()
    }

    pub fn run(self: &Arc<Self>, exchange: &Exchange, pacing: Pacing) {
        let (mut faults, mut unbuildable) = (0, Vec::new());
        loop {
            let start = Instant::now();
            let outcome = DeviceError::catch_panic(|| {
                self.find_and_serve(exchange, pacing, &mut unbuildable)
            });
            let Some(error) = outcome.err().filter(|_| self.is_wanted()) else {
                return;
            };
            if start.elapsed() > BACKOFF_RESETS_AFTER {
                faults = 0;
            }
            self.update(|report| report.fail(error, &self.choice, true));
            let (missing, retries) = {
                let report = self.report();
                (report.device.is_none(), report.retries)
            };
            let first = if missing { FIRST_SEARCH } else { FIRST_RETRY };
            let pause = first * (1 << faults.min(MOST_DOUBLINGS));
            let failed = Instant::now();
            if !retries || !self.park_until(LONGEST_PARK, || failed.elapsed() >= pause) {
                return;
            }
            faults += 1;
            if missing {
                refresh_device_list();
            }
        }
    }

    /// `unbuildable` names the devices that have failed to build.
    fn find_and_serve(
        self: &Arc<Self>,
        exchange: &Exchange,
        pacing: Pacing,
        unbuildable: &mut Vec<String>,
    ) -> Result<(), DeviceError> {
        // `auto` starts no device until there is work for it.
        let is_needed = || self.choice != DeviceChoice::Auto || exchange.likely.load(Relaxed);
        if pacing == Pacing::Offline && !is_needed() {
            self.update(WorkerReport::stand_by);
            if !self.park_until(LONGEST_PARK, is_needed) {
                return Ok(());
            }
        }
        let Some(device) = self.find(unbuildable)? else {
            return Ok(());
        };
        if !is_needed() {
            self.update(WorkerReport::stand_by);
        }
        if !self.park_until(LONGEST_PARK, is_needed) {
            return Ok(());
        }
        self.update(WorkerReport::start);
        let worker = self.clone();
        let engine = open_engine(&device, &exchange.layout, move || worker.is_wanted());
        if let Err(DeviceError::Build { .. }) = engine {
            unbuildable.push(device.name.clone());
        }
        // A software device may do its work on the helper's thread, which must not starve others.
        let is_urgent = pacing == Pacing::RealTime && device.kind != DeviceKind::Cpu;
        let _priority = is_urgent.then(RaisedPriority::for_this_thread);
        let wait = if is_urgent {
            Wait::Urgent
        } else {
            Wait::Sleeping
        };
        self.serve(&mut FrameServer::new(engine?, exchange), pacing, wait)
    }

    fn find(&self, unbuildable: &mut Vec<String>) -> Result<Option<DeviceInfo>, DeviceError> {
        let mut list = None;
        self.park_until(SHORT_POLL, || {
            list = device_list_if_ready();
            list.is_some()
        });
        let found = list.map(|list| self.pick(&list, unbuildable));
        let name = (found.clone().and_then(Result::ok)).map(|device| device.name);
        self.update(|report| report.device = name);
        found.transpose()
    }

    /// `auto` and `opencl` move on from a device that cannot build, and after the last begin again.
    fn pick(
        &self,
        list: &DeviceList,
        unbuildable: &mut Vec<String>,
    ) -> Result<DeviceInfo, DeviceError> {
        let mut others = list.clone();
        (others.devices).retain(|device| !unbuildable.contains(&device.name));
        match (&self.choice, self.choice.find(&others)) {
            (DeviceChoice::Auto | DeviceChoice::OpenCl, Ok(next)) => Ok(next.clone()),
            _ => {
                unbuildable.clear();
                self.choice.find(list).cloned()
            }
        }
    }

    fn serve(
        &self,
        server: &mut FrameServer,
        pacing: Pacing,
        wait: Wait,
    ) -> Result<(), DeviceError> {
        while self.is_wanted() && !server.prepare_kernel()? {
            std::thread::park_timeout(SHORT_POLL);
        }
        self.update(WorkerReport::serve);
        while self.is_wanted() {
            let is_built = server.prepare_kernel()?;
            let gathered = server.gather();
            if gathered == Gathered::Blocked {
                // Offline, the audio thread may be asleep.
                self.update(|_| ());
            }
            if gathered != Gathered::Work {
                std::thread::park_timeout(if is_built { LONGEST_PARK } else { SHORT_POLL });
                continue;
            }
            self.report().launched = Some(Instant::now());
            let (times, frames) = server.launch(wait, &|| self.is_wanted())?;
            self.update(|report| report.record_launch(times, frames, pacing));
        }
        Ok(())
    }
}

//! A worker's state and timings, and the status text made from them.

use super::choice::DeviceChoice;
use super::status::{DeviceState, DeviceStatus};
use super::timing::Pacing;
use sinebank_bank::{DeviceError, LaunchTimes};
use std::time::{Duration, Instant};

/// In playback, a launch that is out for this long counts as a stall.
const STALLED_AFTER: Duration = Duration::from_secs(1);
/// In playback, one that took this long is reported as a pause.
const PAUSED_AFTER: Duration = Duration::from_millis(100);
/// The weight of one launch in the mean times.
const SMOOTHING: f32 = 0.05;

#[derive(Clone, Default)]
pub struct WorkerReport {
    pub state: DeviceState,
    pub device: Option<String>,
    /// Why the device is not rendering now.
    pub error: Option<DeviceError>,
    /// When the launch that is under way began.
    pub launched: Option<Instant>,
    pub retries: bool,
    last_fault: Option<String>,
    build_log: String,
    device_us: Option<f32>,
    round_trip_us: Option<f32>,
}

impl WorkerReport {
    pub fn stand_by(&mut self) {
        (self.state, self.error) = (DeviceState::Standby, None);
    }

    /// A retry goes on showing its fault until it has worked.
    pub fn start(&mut self) {
        if self.error.is_none() {
            self.state = DeviceState::Starting;
        }
    }

    pub fn serve(&mut self) {
        (self.state, self.error) = (DeviceState::Device, None);
    }

    pub fn record_launch(&mut self, times: LaunchTimes, frames: usize, pacing: Pacing) {
        self.serve();
        let taken = self.launched.take().map(|start| start.elapsed());
        if frames == 0 {
            return;
        }
        if let Some(taken) =
            taken.filter(|&taken| pacing == Pacing::RealTime && taken > PAUSED_AFTER)
        {
            self.last_fault = Some(format!("the device paused for {} ms", taken.as_millis()));
        }
        let means = [&mut self.device_us, &mut self.round_trip_us];
        for (mean, time) in means.into_iter().zip([times.device, times.round_trip]) {
            let us = time.as_secs_f32() * 1e6 / frames as f32;
            *mean = Some(mean.map_or(us, |mean| mean + SMOOTHING * (us - mean)));
        }
    }

    pub fn fail(&mut self, error: DeviceError, choice: &DeviceChoice, retries: bool) {
        use DeviceError::{NoDriver, NoGpu, NoLibrary, TooOld};
        self.state = match (&error, &self.device) {
            (NoLibrary | NoDriver | NoGpu | TooOld(_), None) if *choice == DeviceChoice::Auto => {
                DeviceState::Cpu
            }
            (DeviceError::Stalled, _) => DeviceState::Stalled,
            (DeviceError::Crashed | DeviceError::NoHelper(_) | TooOld(_), _) | (_, Some(_)) => {
                DeviceState::Failed
            }
            (_, None) => DeviceState::Missing,
        };
        if self.state.is_fault() {
            self.last_fault = Some(error.to_string());
        }
        if let DeviceError::Build { log, .. } = &error {
            self.build_log.clone_from(log);
        }
        // Where `auto` has nothing to use, it has nothing to wait for either.
        let retries = retries && self.state.is_fault() && !matches!(error, TooOld(_));
        (self.error, self.retries, self.launched) = (Some(error), retries, None);
    }

    /// Fills in the worker's side of a status that has its counts and names the CPU.
    pub fn describe(
        mut self,
        status: &mut DeviceStatus,
        auto: bool,
        heavy: bool,
        is_paused: bool,
        pacing: Pacing,
    ) {
        let is_overdue = self
            .launched
            .is_some_and(|start| start.elapsed() > STALLED_AFTER);
        if pacing == Pacing::RealTime && is_overdue {
            self.fail(DeviceError::Stalled, &DeviceChoice::OpenCl, true);
        }
        if auto && !heavy && self.state == DeviceState::Device {
            self.stand_by();
        }
        let name = self.device.as_deref().unwrap_or("a GPU");
        status.reason = match (self.state, &self.error) {
            (DeviceState::Cpu, Some(error)) => format!("The CPU renders, because {error}."),
            (_, Some(error)) => {
                format!("The CPU has taken over, because {error}. The sound is the same.")
            }
            (DeviceState::Standby, _) => {
                format!(
                    "This load is lighter on the CPU. With more copies or voices, {name} takes over."
                )
            }
            (DeviceState::Device, _) if is_paused => {
                format!("{name} does not keep up, so the CPU renders for now.")
            }
            (DeviceState::Device, _) if auto => format!("This load is lighter on {name}."),
            (DeviceState::Device, _) => format!("{name} was chosen, so it renders at any load."),
            _ => "The device is starting. The CPU renders until it is ready.".into(),
        };
        if self.error.is_some() && self.retries {
            status.reason += " Sinebank will try again.";
        }
        if self.state == DeviceState::Device {
            if !is_paused {
                status.renderer = name.to_owned();
            }
            if status.frames.late > 0 {
                let late = status.frames.late;
                status.reason +=
                    &format!(" Blocks that it returned late, and the CPU filled in: {late}.");
            }
        }
        status.state = self.state;
        status.device = self.device;
        status.last_fault = self.last_fault;
        status.build_log = self.build_log;
        (status.device_us, status.round_trip_us) = (self.device_us, self.round_trip_us);
    }
}

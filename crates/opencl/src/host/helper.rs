//! The helper's process, which all of a host's instances share.

use super::location::helper_command;
use crate::ipc::{BUILD_ID, Child, Endpoint, PeerEnd, SERVE_ARGUMENT, read_message};
use parking_lot::Mutex;
use sinebank_bank::DeviceError;
use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A process that is stuck in the system's part of a driver may not die even when it is killed.
const DYING_TIMEOUT: Duration = Duration::from_secs(1);
const DYING_POLL: Duration = Duration::from_millis(1);
const LONGEST_GREETING_BYTES: usize = 64;

/// With whether it should give way to a new one, once no stream is using it.
static SHARED: Mutex<Option<(Arc<Helper>, bool)>> = Mutex::new(None);

/// Dropping it ends the process.
pub struct Helper(Mutex<Process>);

struct Process {
    program: PathBuf,
    child: Child,
    endpoint: Endpoint,
    /// Why it was ended.
    cause: Option<DeviceError>,
}

impl Helper {
    /// Starts one if none is running.
    pub fn shared() -> Result<Arc<Self>, DeviceError> {
        let mut shared = SHARED.lock();
        let _ended = shared.take_if(|(helper, is_stale)| {
            helper.has_ended() || (*is_stale && Arc::strong_count(helper) == 1)
        });
        let helper = match &*shared {
            Some((helper, _)) => Ok(helper.clone()),
            None => Self::start().map(|new| shared.insert((Arc::new(new), false)).0.clone()),
        };
        // Ending the old one takes time, so the lock goes first.
        drop(shared);
        helper
    }

    pub fn take_shared() -> Option<Arc<Self>> {
        Some(SHARED.lock().take()?.0)
    }

    /// Some faults spoil a driver until its process ends, and only a new process sees a new driver.
    pub fn renew_when_idle() {
        if let Some((_, is_stale)) = &mut *SHARED.lock() {
            *is_stale = true;
        }
    }

    fn start() -> Result<Self, DeviceError> {
        let (program, script) = helper_command();
        let started = Endpoint::spawn(&program, script, [SERVE_ARGUMENT, BUILD_ID]);
        let (child, endpoint) = started.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => no_helper(&program, "it is not installed beside Sinebank"),
            _ => no_helper(&program, error),
        })?;
        Ok(Self(Mutex::new(Process {
            program,
            child,
            endpoint,
            cause: None,
        })))
    }

    pub fn connect(&self) -> io::Result<(Endpoint, PeerEnd)> {
        self.0.lock().endpoint.connect()
    }

    pub fn has_ended(&self) -> bool {
        let mut process = self.0.lock();
        process.cause.is_some() || !process.is_running()
    }

    /// Kills it, and returns the cause that was given first. Without one, it died by itself.
    pub fn end(&self, cause: Option<DeviceError>) -> DeviceError {
        let mut process = self.0.lock();
        process.kill();
        let cause = (process.cause.clone().or(cause)).unwrap_or_else(|| process.cause_of_death());
        process.cause.insert(cause).clone()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let (process, start) = (self.0.get_mut(), Instant::now());
        process.kill();
        while process.is_running() && start.elapsed() < DYING_TIMEOUT {
            std::thread::sleep(DYING_POLL);
        }
    }
}

impl Process {
    /// An error means that the host has reaped the child for us.
    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    fn kill(&mut self) {
        // Once it has been reaped, its number may be another process's.
        if self.is_running() {
            drop(self.child.kill());
        }
    }

    /// A helper names its build before it loads any driver.
    fn cause_of_death(&mut self) -> DeviceError {
        let mut greeting = [0; LONGEST_GREETING_BYTES];
        if matches!(self.endpoint.is_readable(Duration::ZERO), Ok(true)) {
            drop(self.endpoint.read(&mut greeting));
        }
        match read_message::<String>(&mut &greeting[..]) {
            Ok(build) if build == BUILD_ID => DeviceError::Crashed,
            Ok(build) => no_helper(
                &self.program,
                format!("it is of version {build}, not {BUILD_ID}; install Sinebank again"),
            ),
            Err(_) => no_helper(&self.program, "it ended at once"),
        }
    }
}

fn no_helper(program: &Path, why: impl Display) -> DeviceError {
    DeviceError::NoHelper(format!("{}: {why}", program.display()))
}

//! The status as lines of JSON, in the file that `SINEBANK_LOG` names.

use super::status::DeviceStatus;
use crossbeam_channel::{RecvTimeoutError, Sender, bounded};
use serde::Serialize;
use sinebank_opencl::spawn_ordinary;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(40);
const COUNTS_EVERY: Duration = Duration::from_secs(1);

#[derive(Serialize)]
struct LogLine<'a> {
    instance: u64,
    last: bool,
    #[serde(flatten)]
    status: &'a DeviceStatus,
}

pub struct StatusLog {
    last: Sender<DeviceStatus>,
    thread: JoinHandle<()>,
}

impl StatusLog {
    pub fn start(read_status: impl Fn() -> DeviceStatus + Send + 'static) -> Option<Self> {
        static INSTANCES: AtomicU64 = AtomicU64::new(0);
        let path = std::env::var_os("SINEBANK_LOG").filter(|path| !path.is_empty())?;
        let mut file = (File::options().create(true).append(true).open(&path))
            .inspect_err(|error| {
                let message = format!("sinebank: cannot write {}: {error}\n", path.display());
                drop(std::io::stderr().write_all(message.as_bytes()));
            })
            .ok()?;
        let instance = INSTANCES.fetch_add(1, Relaxed);
        let mut write = move |status: &DeviceStatus, last| {
            if let Ok(line) = serde_json::to_string(&LogLine {
                instance,
                last,
                status,
            }) {
                // In one piece, since other instances append too. A full disk stops no music.
                drop(file.write_all((line + "\n").as_bytes()));
            }
        };
        let (last, ending) = bounded(1);
        let follow = move || {
            let (mut shown, mut shown_at) = (DeviceStatus::default(), Instant::now());
            loop {
                let status = read_status();
                let is_urgent = urgent_part(&status) != urgent_part(&shown);
                if is_urgent || (status != shown && shown_at.elapsed() >= COUNTS_EVERY) {
                    write(&status, false);
                    (shown, shown_at) = (status, Instant::now());
                }
                match ending.recv_timeout(LOOK_EVERY) {
                    Ok(status) => return write(&status, true),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        };
        let thread = spawn_ordinary("sinebank-log", follow).ok()?;
        Some(Self { last, thread })
    }

    pub fn finish(self, status: DeviceStatus) {
        drop(self.last.send(status));
        drop(self.thread.join());
    }
}

/// The part of a status whose change is logged at once.
fn urgent_part(status: &DeviceStatus) -> impl PartialEq + '_ {
    let flags = [status.shedding, status.needs_gpu];
    (status.state, &status.choice, &status.last_fault, flags)
}

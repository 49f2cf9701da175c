//! A thread that looks at something again and again.

use crossbeam_channel::{RecvTimeoutError, Sender, bounded};
use std::io;
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Dropping it ends the thread, which must not outlive the plugin's code.
pub(crate) struct Poller(Option<(Sender<()>, JoinHandle<()>)>);

impl Poller {
    /// `poll` returns how long to wait for its next call.
    pub fn start(
        name: &str,
        mut poll: impl FnMut() -> Duration + Send + 'static,
    ) -> io::Result<Self> {
        let (keep_going, stopped) = bounded(0);
        let run = move || while stopped.recv_timeout(poll()) == Err(RecvTimeoutError::Timeout) {};
        let thread = thread::Builder::new().name(name.to_owned());
        Ok(Self(Some((keep_going, thread.spawn(run)?))))
    }
}

impl Drop for Poller {
    fn drop(&mut self) {
        if let Some((keep_going, thread)) = self.0.take() {
            drop(keep_going);
            _ = thread.join();
        }
    }
}

//! Makes closing the editor wait for its thread.
//!
//! On X11 the framework gives each window a thread, and returns to the host while that thread is
//! still taking down OpenGL. A host that then destroys the parent window, unloads the plugin or
//! quits would crash. The host's callbacks show when it has ended: one half is dropped on the
//! window's thread as it ends, and the other on the host's thread after the window.

use nice_plug::editor::dpi::Size;
use nice_plug::editor::{HostCallbacks, HostMainThreadCaller, HostMethods};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// A graphics driver that hangs must not hang the host.
const TIMEOUT: Duration = Duration::from_secs(10);

pub fn awaited_on_close(host: HostMethods) -> HostMethods {
    if !cfg!(target_os = "linux") {
        return host;
    }
    let (sender, receiver) = channel();
    HostMethods {
        callbacks: Box::new(HostSide(host.callbacks, receiver)),
        main_thread_caller: Box::new(WindowSide(host.main_thread_caller, sender)),
    }
}

/// A folder that exists for as long as the calling thread does.
fn thread_folder() -> Option<PathBuf> {
    Path::new("/proc/thread-self").canonicalize().ok()
}

struct WindowSide(Box<dyn HostMainThreadCaller>, Sender<Option<PathBuf>>);

impl HostMainThreadCaller for WindowSide {
    fn call_main_thread(&mut self) {
        self.0.call_main_thread();
    }
}

impl Drop for WindowSide {
    fn drop(&mut self) {
        _ = self.1.send(thread_folder());
    }
}

struct HostSide(Box<dyn HostCallbacks>, Receiver<Option<PathBuf>>);

impl HostCallbacks for HostSide {
    fn request_resize(&mut self, size: Size, scale: f64) -> Result<(), Box<dyn Error>> {
        self.0.request_resize(size, scale)
    }

    fn destroyed(&mut self) {
        self.0.destroyed();
    }
}

impl Drop for HostSide {
    fn drop(&mut self) {
        let began = Instant::now();
        let window_thread = self.1.recv_timeout(TIMEOUT).ok().flatten();
        // If no window was made, both halves were dropped on this thread.
        if let Some(folder) =
            window_thread.filter(|folder| Some(folder) != thread_folder().as_ref())
        {
            while folder.exists() && began.elapsed() < TIMEOUT {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }
}

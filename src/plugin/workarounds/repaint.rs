//! Asks for a frame, but never before the first one.
//!
//! On X11, baseview 0.4.2 misses the answer to a request that is made before the window is mapped,
//! and then never draws. The framework's `RepaintNotifier` makes one at its first poll, which a slow
//! host or window manager does not beat. So that is all but never polled, and this does its work.

use nice_plug_egui::Frame;
use nice_plug_egui::baseview::WindowWaker;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// On other systems it is also what brings the first frame.
pub const NOTIFIER_POLL_INTERVAL: Duration = match cfg!(target_os = "linux") {
    true => Duration::from_secs(24 * 60 * 60),
    false => DELAY,
};
/// Requests within this time share a frame.
const DELAY: Duration = Duration::from_millis(33);

#[derive(Clone, Default)]
pub struct Repaint(Arc<OnceLock<WindowWaker>>);

impl Repaint {
    /// Call in every frame.
    pub fn allow(&self, frame: &Frame) {
        self.0.get_or_init(|| frame.baseview_window().waker());
    }

    /// From any thread but the audio thread.
    pub fn request(&self) {
        if let Some(waker) = self.0.get() {
            waker.request_redraw_after(DELAY);
        }
    }
}

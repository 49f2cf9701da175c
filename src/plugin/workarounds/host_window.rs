//! Keeps the editor inside the host's window.
//!
//! baseview 0.4.2 resizes the editor first, and then asks the host for its main thread to tell it.
//! Qtractor 0.9.31 never answers, so its window would keep the old size and hide a part of the
//! editor. If the host's window does not follow, the window manager is asked to resize it, as if
//! the user had. If that fails too, the editor shrinks to fit.

use super::x11::X11Window;
use std::time::{Duration, Instant};
use x11rb::protocol::xproto::{AtomEnum, ConfigureWindowAux, ConnectionExt, Window};

/// Both count from the last change of the host's size.
const ASK_AFTER: Duration = Duration::from_millis(150);
const GIVE_UP_AFTER: Duration = Duration::from_secs(2);

/// The wait for the host's window to take the editor's new size.
pub struct PendingResize {
    host_size: [u16; 2],
    since: Instant,
}

impl PendingResize {
    pub fn new() -> Self {
        Self {
            host_size: [0; 2],
            since: Instant::now(),
        }
    }

    /// `None` while the wait goes on, and then the pixels that the editor can have.
    pub fn granted_size(&mut self, editor: &X11Window) -> Option<[u16; 2]> {
        let size_of = |window| {
            let geometry = editor.connection.get_geometry(window).ok()?.reply().ok()?;
            Some([geometry.width, geometry.height])
        };
        let host = editor.tree()?.parent;
        let (size, host_size) = (size_of(editor.id)?, size_of(host)?);
        if std::mem::replace(&mut self.host_size, host_size) != host_size {
            self.since = Instant::now();
        }
        if size == host_size || self.since.elapsed() > GIVE_UP_AFTER {
            return Some([0, 1].map(|axis| size[axis].min(host_size[axis])));
        }
        if self.since.elapsed() > ASK_AFTER {
            resize_top_level(editor, host, size);
        }
        None
    }
}

/// Does nothing to a part of a larger window, which only the host can lay out.
pub fn resize_top_level(editor: &X11Window, host: Window, [width, height]: [u16; 2]) -> Option<()> {
    let (connection, mark) = (&editor.connection, editor.atom("WM_STATE")?);
    let state = connection.get_property(false, host, mark, AtomEnum::ANY, 0, 0);
    if state.ok()?.reply().ok()?.type_ == x11rb::NONE {
        return None;
    }
    let size = ConfigureWindowAux::new().width(u32::from(width));
    let request = connection.configure_window(host, &size.height(u32::from(height)));
    request.ok()?.check().ok()
}

//! The editor's X11 window, for the workarounds that talk to the server. baseview 0.4.2 keeps its
//! own connection out of reach.

use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use x11rb::protocol::xproto::{Atom, ConnectionExt, QueryTreeReply, Window};
use x11rb::rust_connection::RustConnection;

pub struct X11Window {
    pub connection: RustConnection,
    pub id: Window,
}

impl X11Window {
    /// `None` on Windows and macOS.
    pub fn of(window: &impl HasWindowHandle) -> Option<Self> {
        let RawWindowHandle::Xlib(handle) = window.window_handle().ok()?.as_raw() else {
            return None;
        };
        Some(Self {
            connection: RustConnection::connect(None).ok()?.0,
            id: handle.window as Window,
        })
    }

    /// Its parent and its root.
    pub fn tree(&self) -> Option<QueryTreeReply> {
        self.connection.query_tree(self.id).ok()?.reply().ok()
    }

    pub fn atom(&self, name: &str) -> Option<Atom> {
        let request = self.connection.intern_atom(false, name.as_bytes());
        Some(request.ok()?.reply().ok()?.atom)
    }
}

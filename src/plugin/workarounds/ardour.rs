//! Lets the editor be resized in Ardour 7.3 on Linux, which embeds it in a GTK socket.
//!
//! The socket intercepts the window's own changes of size, so the framework never tells the host of
//! them. And Ardour takes the size that it reads just after opening for the window's minimum.

use super::x11::X11Window;
use std::time::Duration;
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt};

/// Ardour is told the minimum as the size, and may apply it this long after the first frame.
pub const OPENING_TIME: Duration = Duration::from_millis(1500);

/// Mixbus is built from Ardour. The framework does not pass on the host's name.
pub fn is_host() -> bool {
    let program = std::env::current_exe().unwrap_or_default();
    let name = program.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    cfg!(target_os = "linux") && (name.starts_with("ardour") || name.starts_with("mixbus"))
}

/// A parent cannot intercept the requests of a window with `override_redirect`.
pub fn allow_resizing(window: &X11Window) -> Option<()> {
    let attributes = ChangeWindowAttributesAux::new().override_redirect(1);
    let request = (window.connection).change_window_attributes(window.id, &attributes);
    request.ok()?.check().ok()
}

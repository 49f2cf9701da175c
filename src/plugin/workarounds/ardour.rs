//! Lets the editor be resized in Ardour on Linux, which embeds it in a GTK socket.
//!
//! The socket intercepts the window's own changes of size, so the framework never tells the host of
//! them. And Ardour 7 takes the size that it reads just after opening for the window's minimum.

use raw_window_handle::HasWindowHandle;

/// Mixbus is built from Ardour. The framework does not pass on the host's name.
pub fn is_host() -> bool {
    let program = std::env::current_exe().unwrap_or_default();
    let name = program
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    cfg!(target_os = "linux")
        && ["ardour", "mixbus"]
            .iter()
            .any(|host| name.starts_with(host))
}

/// A parent cannot intercept the requests of a window with `override_redirect`.
#[cfg(target_os = "linux")]
pub fn allow_resizing(window: &impl HasWindowHandle) -> Option<()> {
    use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt};

    let raw_window_handle::RawWindowHandle::Xlib(handle) = window.window_handle().ok()?.as_raw()
    else {
        return None;
    };
    let (connection, _) = x11rb::connect(None).ok()?;
    let attributes = ChangeWindowAttributesAux::new().override_redirect(1);
    let request = connection.change_window_attributes(handle.window as u32, &attributes);
    request.ok()?.check().ok()
}

#[cfg(not(target_os = "linux"))]
pub fn allow_resizing(_: &impl HasWindowHandle) -> Option<()> {
    None
}

//! Lets the editor be resized in Ardour 7.3 on Linux, which embeds it in a GTK socket.
//!
//! The socket intercepts the window's own changes of size, so the framework never tells the host of
//! them. And Ardour takes the size that it reads just after opening for the window's minimum.
//! The first time, it also gives the editor's height to the whole window, with its own toolbar.

use super::host_window::resize_top_level;
use super::x11::X11Window;
use std::time::{Duration, Instant};
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt, MapState};

/// From when the window is seen. On a busy machine one frame can take longer, so both must pass.
const OPENING_TIME: Duration = Duration::from_millis(1500);
const OPENING_FRAMES: u32 = 20;

/// The time in which Ardour may still apply a size that is not the user's.
#[derive(Default)]
pub struct Opening {
    seen_since: Option<Instant>,
    frames: u32,
}

impl Opening {
    pub fn is_under_way(&self) -> bool {
        let is_early = self.seen_since.is_none_or(|it| it.elapsed() < OPENING_TIME);
        is_early || self.frames < OPENING_FRAMES
    }

    /// Call in each frame while it is under way, with the pixels that the editor should have.
    ///
    /// A request through the framework is lost if it crosses one of Ardour's. So the window manager
    /// is asked to resize Ardour's window, as if the user had.
    pub fn hold_size(&mut self, window: &X11Window, [width, height]: [u16; 2]) -> Option<()> {
        let connection = &window.connection;
        let socket = window.tree()?.parent;
        let attributes = connection
            .get_window_attributes(socket)
            .ok()?
            .reply()
            .ok()?;
        (attributes.map_state == MapState::VIEWABLE).then_some(())?;
        self.seen_since.get_or_insert_with(Instant::now);
        self.frames += 1;
        let place = connection.get_geometry(socket).ok()?.reply().ok()?;
        if place.height < height {
            let top_level = connection.query_tree(socket).ok()?.reply().ok()?.parent;
            let size = [width, height.saturating_add_signed(place.y)];
            resize_top_level(window, top_level, size)?;
        }
        Some(())
    }

    /// Whether a new size, this many pixels lower than the one asked for, is to be undone. The loss
    /// of just the toolbar's height is, however late it comes.
    pub fn undoes(&mut self, window: &X11Window, lost_pixels: f64) -> bool {
        let toolbar_pixels = || {
            let socket = window.connection.get_geometry(window.tree()?.parent);
            Some(f64::from(socket.ok()?.reply().ok()?.y))
        };
        if !self.is_under_way() && toolbar_pixels() == Some(lost_pixels.round()) {
            *self = Self::default();
        }
        self.is_under_way()
    }
}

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

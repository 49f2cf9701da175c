//! AT-SPI, through the helper.
//!
//! The helper ends at once if no reader is running. It is started when the window opens and each
//! time that it gains the focus, so nothing has to stay and watch for a reader.

use super::Requests;
use crate::plugin::workarounds::x11::X11Window;
use egui::accesskit::{ActionHandler, ActivationHandler, Rect, TreeUpdate};
use raw_window_handle::HasWindowHandle;
use sinebank_atspi::{Connection, Report};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use x11rb::protocol::xproto::ConnectionExt;

pub struct Adapter {
    window: X11Window,
    requests: Requests,
    helper: Option<Connection>,
    has_helper_ended: Arc<AtomicBool>,
    had_focus: bool,
}

impl Adapter {
    pub(super) fn new(window: &impl HasWindowHandle, requests: Requests) -> Option<Self> {
        let mut adapter = Self {
            window: X11Window::of(window)?,
            requests,
            helper: None,
            has_helper_ended: Arc::default(),
            had_focus: false,
        };
        adapter.start_helper();
        Some(adapter)
    }

    fn start_helper(&mut self) {
        let (mut requests, has_ended) = (self.requests.clone(), self.has_helper_ended.clone());
        let helper = Connection::start(move |report| match report {
            Report::Activated => _ = requests.request_initial_tree(),
            Report::Action(request) => requests.do_action(request),
            Report::Ended => has_ended.store(true, Relaxed),
        });
        self.helper = helper.ok();
    }

    pub fn update(&mut self, tree: Option<TreeUpdate>, has_focus: bool) {
        if self.has_helper_ended.swap(false, Relaxed) {
            self.helper = None;
            self.requests.is_tree_wanted.store(false, Relaxed);
        }
        let had_focus = std::mem::replace(&mut self.had_focus, has_focus);
        match (&mut self.helper, tree) {
            (None, _) if has_focus && !had_focus => self.start_helper(),
            (Some(helper), Some(tree)) => {
                helper.update(tree, has_focus, bounds(&self.window).unwrap_or_default());
            }
            _ => {}
        }
    }
}

fn bounds(window: &X11Window) -> Option<Rect> {
    let size = window
        .connection
        .get_geometry(window.id)
        .ok()?
        .reply()
        .ok()?;
    let corner = (window.connection).translate_coordinates(window.id, size.root, 0, 0);
    let corner = corner.ok()?.reply().ok()?;
    let [x, y] = [corner.dst_x, corner.dst_y].map(f64::from);
    let [width, height] = [size.width, size.height].map(f64::from);
    Some(Rect::new(x, y, x + width, y + height))
}

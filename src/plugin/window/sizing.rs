//! Keeps the window's size and zoom and the saved ones in step, whichever of them changes.

use crate::editor::EditorState;
use crate::plugin::workarounds::{ardour, host_window::PendingResize, x11::X11Window};
use atomic_float::AtomicF64;
use egui::{Context, Vec2, ViewportCommand};
use nice_plug_egui::Frame;
use nice_plug_egui::baseview::WindowSize;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub struct Sizing {
    /// The display's pixels to a point.
    scale: Arc<AtomicF64>,
    /// The one that egui is using.
    zoom: f32,
    /// The saved size when it last agreed with the window; `None` while it does not.
    size: Option<[f32; 2]>,
    /// In Ardour, until a new size is taken for the user's and saved.
    opening: Option<ardour::Opening>,
    x11: Option<Arc<X11Window>>,
    pending: Option<PendingResize>,
}

impl Sizing {
    pub fn new(scale: Arc<AtomicF64>) -> Self {
        Self {
            scale,
            zoom: 1.0,
            size: None,
            opening: None,
            x11: None,
            pending: None,
        }
    }

    pub fn open(&mut self, frame: &Frame, x11: Option<Arc<X11Window>>) {
        self.scale
            .store(frame.baseview_window().scale_factor(), Relaxed);
        if ardour::is_host() && x11.as_deref().and_then(ardour::allow_resizing).is_some() {
            self.opening = Some(ardour::Opening::default());
        }
        self.x11 = x11;
    }

    /// Call in every frame.
    pub fn follow(&mut self, context: &Context, state: &mut EditorState) {
        self.await_host(context, state);
        // A new zoom takes effect in the next frame, in which the framework would scale the window
        // by it. The saved size has been scaled already.
        context.set_zoom_factor(state.fitted_zoom());
        let has_zoomed = std::mem::replace(&mut self.zoom, context.zoom_factor()) != self.zoom;
        let size = state.window_size();
        if let (Some(opening), Some(window)) = (&mut self.opening, &self.x11)
            && opening.is_under_way()
        {
            let scale = self.scale.load(Relaxed);
            opening.hold_size(
                window,
                size.map(|points| (f64::from(points) * scale) as u16),
            );
            context.request_repaint_after_secs(1.0 / 30.0);
        }
        let agreed = self.size.replace(size);
        if agreed != Some(size) || has_zoomed {
            context.send_viewport_cmd(ViewportCommand::InnerSize(Vec2::from(size) / self.zoom));
        }
        if agreed.is_some_and(|agreed| agreed != size) {
            self.pending.get_or_insert_with(PendingResize::new);
        }
    }

    fn await_host(&mut self, context: &Context, state: &mut EditorState) {
        let (Some(pending), Some(window)) = (&mut self.pending, &self.x11) else {
            return;
        };
        context.request_repaint_after_secs(1.0 / 30.0);
        if let Some(pixels) = pending.granted_size(window) {
            self.pending = None;
            // A newer size may be waiting to be asked for.
            if self.size == Some(state.window_size()) {
                let scale = self.scale.load(Relaxed);
                state.size = pixels.map(|pixels| (f64::from(pixels) / scale) as f32);
            }
        }
    }

    pub fn resized(&mut self, size: WindowSize, state: &mut EditorState) {
        let scale = size.scale_factor / f64::from(self.zoom);
        self.scale.store(scale, Relaxed);
        let lost_pixels =
            f64::from(state.window_size()[1]) * scale - f64::from(size.physical.height);
        if let (Some(opening), Some(window)) = (&mut self.opening, &self.x11)
            && opening.undoes(window, lost_pixels)
        {
            self.size = None;
        } else if let Some(agreed) = &mut self.size {
            self.opening = None;
            let pixels = [size.physical.width, size.physical.height];
            state.size = pixels.map(|pixels| (f64::from(pixels) / scale) as f32);
            *agreed = state.window_size();
        }
    }
}

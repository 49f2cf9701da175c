//! Keeps the window's size and zoom and the saved ones in step, whichever of them changes.

use crate::editor::EditorState;
use crate::plugin::workarounds::ardour;
use atomic_float::AtomicF64;
use egui::{Context, Vec2, ViewportCommand};
use nice_plug_egui::Frame;
use nice_plug_egui::baseview::WindowSize;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Ardour has been told a wrong size, and may apply it this long after the first frame.
const ARDOUR_OPENING: Duration = Duration::from_millis(1500);

pub struct Sizing {
    /// The display's pixels to a point.
    scale: Arc<AtomicF64>,
    /// The one that egui is using.
    zoom: f32,
    /// The saved size when it last agreed with the window; `None` while it does not.
    size: Option<[f32; 2]>,
    /// Until then, a new size from the host is undone, not saved.
    insists_until: Instant,
}

impl Sizing {
    pub fn new(scale: Arc<AtomicF64>) -> Self {
        Self {
            scale,
            zoom: 1.0,
            size: None,
            insists_until: Instant::now(),
        }
    }

    pub fn open(&mut self, frame: &Frame) {
        self.scale
            .store(frame.baseview_window().scale_factor(), Relaxed);
        if ardour::is_host() && ardour::allow_resizing(frame.baseview_window()).is_some() {
            self.insists_until = Instant::now() + ARDOUR_OPENING;
        }
    }

    /// Call in every frame.
    pub fn follow(&mut self, context: &Context, state: &EditorState) {
        // A new zoom takes effect in the next frame, in which the framework would scale the window
        // by it. The saved size has been scaled already.
        context.set_zoom_factor(state.fitted_zoom());
        let has_zoomed = std::mem::replace(&mut self.zoom, context.zoom_factor()) != self.zoom;
        let size = state.window_size();
        if self.size.replace(size) != Some(size) || has_zoomed {
            context.send_viewport_cmd(ViewportCommand::InnerSize(Vec2::from(size) / self.zoom));
        }
    }

    pub fn resized(&mut self, size: WindowSize, state: &mut EditorState) {
        let scale = size.scale_factor / f64::from(self.zoom);
        self.scale.store(scale, Relaxed);
        if Instant::now() < self.insists_until {
            self.size = None;
        } else if let Some(agreed) = &mut self.size {
            let pixels = [size.physical.width, size.physical.height];
            state.size = pixels.map(|pixels| (f64::from(pixels) / scale) as f32);
            *agreed = state.window_size();
        }
    }
}

//! The editor's window in the host.
//!
//! The framework's own editor keeps its app for the plugin's whole life, is never told that the
//! window has closed, and knows nothing of saved state. So each window gets a new one, which
//! starts at the saved size and is dropped with the window.

mod app;
mod key_capture;
mod screen_reader;
mod sizing;

use super::app::Overlay;
use super::instance_state::InstanceState;
use super::workarounds::ardour;
use super::workarounds::closing::{Handle, WindowThread, spawn_closable};
use super::workarounds::repaint::NOTIFIER_POLL_INTERVAL;
use crate::editor::{LARGEST_SIZE, SMALLEST_WINDOW};
use app::App;
use atomic_float::AtomicF64;
use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::{LogicalSize, NativeSize};
use nice_plug::editor::{HostMethods, SpawnedEditor};
use nice_plug::prelude::*;
use nice_plug_egui::{EguiEditorState, EguiNiceSettings, RepaintNotifier, create_egui_editor};
use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct Window {
    shared: Arc<InstanceState>,
    /// Pixels to a point, as the last window found it.
    scale: Arc<AtomicF64>,
    /// Whether the next size that the host asks for is the one that Ardour keeps as the minimum.
    is_minimum_wanted: AtomicBool,
    /// Set by the standalone app, and called for each window.
    pub overlay: Option<fn() -> Overlay>,
}

/// Called once for each instance, also during a scan.
pub(super) fn create(shared: Arc<InstanceState>) -> Option<Window> {
    Some(Window {
        shared,
        scale: Arc::new(1.0.into()),
        is_minimum_wanted: false.into(),
        overlay: None,
    })
}

impl Editor for Window {
    type Handle = Handle;

    fn spawn(
        &self,
        parent: Option<ParentWindowHandle>,
        wait_for_parent: bool,
        fallback_scale: Option<f64>,
        context: GuiContext,
        host: Option<HostMethods>,
    ) -> Result<SpawnedEditor<Self::Handle>, Box<dyn Error>> {
        let settings = EguiNiceSettings::new()
            .with_tile("Sinebank")
            .with_resize_hint(self.resize_hint())
            .with_repaint_poll_interval(NOTIFIER_POLL_INTERVAL);
        // It opens at the size that the host was told. If the scale turns out to be another, the
        // app resizes it, which tells the host.
        let state = EguiEditorState::from_size(self.size(), 1.0);
        let (shared, thread) = (self.shared.clone(), Arc::<WindowThread>::default());
        let mut app = App::new(shared, context.clone(), self.scale.clone(), thread.clone());
        app.overlay = self.overlay.map(|make| make());
        self.is_minimum_wanted.store(ardour::is_host(), Relaxed);
        let editor = create_egui_editor(state, RepaintNotifier::new(), settings, app)
            .ok_or("no editor was made")?;
        spawn_closable(thread, host, |host| {
            editor.spawn(parent, wait_for_parent, fallback_scale, context, host)
        })
    }

    fn size(&self) -> NativeSize<u32> {
        let size = LogicalSize::<f32>::from(match self.is_minimum_wanted.swap(false, Relaxed) {
            true => SMALLEST_WINDOW,
            false => self.shared.editor_state().lock().window_size(),
        });
        NativeSize::from_size(size.into(), self.scale.load(Relaxed))
    }

    fn resize_hint(&self) -> ResizeHint {
        ResizeHint::resizable()
            .with_min_max_logical_size(Some(SMALLEST_WINDOW.into()), Some(LARGEST_SIZE.into()))
    }

    /// Lets the app's window follow the display's scale on Windows.
    #[allow(unsafe_code)]
    unsafe fn assume_standalone_in_process(&self) {
        // SAFETY: the caller has promised what this needs.
        unsafe { nice_plug_egui::baseview::assume_standalone_in_process() }
    }
}

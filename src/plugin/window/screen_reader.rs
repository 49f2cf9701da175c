//! Passes egui's accessibility tree to the system's screen reader, and its requests back.
//!
//! egui builds no tree until a reader has asked for one. Each system has an `Adapter` with `new`
//! and `update`, which is used and dropped on the window's thread.

#[cfg_attr(target_os = "linux", path = "screen_reader/linux.rs")]
#[cfg_attr(target_os = "macos", path = "screen_reader/macos.rs")]
#[cfg_attr(target_os = "windows", path = "screen_reader/windows.rs")]
mod system;

use crate::plugin::containment::contained;
use crate::plugin::workarounds::repaint::Repaint;
use egui::accesskit::{Action, ActionHandler, ActionRequest, ActivationHandler, TreeUpdate};
use egui::{Context, Event, FullOutput, RawInput, ViewportCommand};
use parking_lot::Mutex;
use raw_window_handle::HasWindowHandle;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use system::Adapter;

/// Serves one window until it is dropped.
pub struct ScreenReader {
    _adapter: Arc<Mutex<Adapter>>,
}

impl ScreenReader {
    /// Call before the window is shown.
    pub fn attach(
        context: &Context,
        window: &impl HasWindowHandle,
        repaint: Repaint,
    ) -> Option<Self> {
        let requests = Requests {
            is_tree_wanted: Arc::default(),
            actions: Arc::default(),
            repaint,
        };
        let adapter = contained(|| Adapter::new(window, requests.clone()))??;
        let adapter = Arc::new(Mutex::new(adapter));
        context.add_plugin(Hooks {
            adapter: Arc::downgrade(&adapter),
            requests,
            has_focus: false,
        });
        Some(Self { _adapter: adapter })
    }
}

/// What a reader has asked for, on any thread, until the next frame.
#[derive(Clone)]
struct Requests {
    is_tree_wanted: Arc<AtomicBool>,
    actions: Arc<Mutex<Vec<ActionRequest>>>,
    repaint: Repaint,
}

impl ActivationHandler for Requests {
    fn request_initial_tree(&mut self) -> Option<TreeUpdate> {
        self.is_tree_wanted.store(true, Relaxed);
        self.repaint.request();
        None
    }
}

impl ActionHandler for Requests {
    fn do_action(&mut self, request: ActionRequest) {
        self.actions.lock().push(request);
        self.repaint.request();
    }
}

struct Hooks {
    /// Weak, since egui's context may outlive the window, on any thread.
    adapter: Weak<Mutex<Adapter>>,
    requests: Requests,
    has_focus: bool,
}

impl egui::Plugin for Hooks {
    fn debug_name(&self) -> &'static str {
        "screen reader"
    }

    fn input_hook(&mut self, context: &Context, input: &mut RawInput) {
        match self.requests.is_tree_wanted.load(Relaxed) {
            true => context.enable_accesskit(),
            false => context.disable_accesskit(),
        }
        for event in &input.events {
            if let Event::WindowFocused(has_focus) = *event {
                self.has_focus = has_focus;
            }
        }
        let actions = std::mem::take(&mut *self.requests.actions.lock());
        (input.events).extend(actions.into_iter().map(Event::AccessKitActionRequest));
    }

    fn on_end_pass(&mut self, ui: &mut egui::Ui) {
        let asks_for_focus = |event: &Event| matches!(event, Event::AccessKitActionRequest(it) if it.action == Action::Focus);
        // Otherwise only a click gives an embedded window the keyboard.
        if !self.has_focus && ui.input(|input| input.events.iter().any(asks_for_focus)) {
            ui.send_viewport_cmd(ViewportCommand::Focus);
        }
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        let Some(adapter) = self.adapter.upgrade() else {
            return;
        };
        let mut tree = output.platform_output.accesskit_update.take();
        let root = egui::accesskit_root_id().accesskit_id();
        let mut nodes = tree.iter_mut().flat_map(|tree| &mut tree.nodes);
        if let Some((_, window)) = nodes.find(|(id, _)| *id == root) {
            window.set_label("Sinebank");
        }
        if contained(|| adapter.lock().update(tree, self.has_focus)).is_none() {
            self.adapter = Weak::new();
        }
    }
}

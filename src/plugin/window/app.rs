//! Joins one open window to the editor, and the editor to the host's parameters.

use super::key_capture::key_capture;
use super::screen_reader::ScreenReader;
use super::sizing::Sizing;
use crate::editor::{Editor, Host, install_theme};
use crate::plugin::app::Overlay;
use crate::plugin::containment::contained;
use crate::plugin::instance_state::InstanceState;
use crate::plugin::workarounds::{closing::WindowThread, mark_dirty, x11::X11Window, x11_keys};
use atomic_float::AtomicF64;
use egui::{Context, Ui};
use nice_plug::context::gui::GuiContext;
use nice_plug_egui::baseview::{HandlerError, WindowSize};
use nice_plug_egui::{Frame, NiceEguiApp};
use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::kernels::KernelLibrary;
use sinebank_engine::presets::PresetLibrary;
use std::sync::Arc;

struct PluginHost {
    shared: Arc<InstanceState>,
    context: GuiContext,
}

impl Host for PluginHost {
    fn controls(&self) -> Controls {
        self.shared.controls()
    }

    fn modulated_value(&self, control: Control) -> f32 {
        self.shared.modulated_value(control)
    }

    fn begin_gesture(&self, control: Control) {
        self.shared.parameters[control].begin_gesture(&self.context.param_setter());
    }

    fn set(&self, control: Control, value: f32) {
        self.shared
            .set(&self.context.param_setter(), control, value);
    }

    fn end_gesture(&self, control: Control) {
        // The framework panics if the host has dropped the plugin before its window.
        contained(|| self.shared.parameters[control].end_gesture(&self.context.param_setter()));
        if !control.spec().automatable {
            self.state_changed();
        }
    }

    fn state_changed(&self) {
        let setter = self.context.param_setter();
        contained(|| {
            let control = mark_dirty::control_to_touch(setter.raw_context.plugin_api());
            let parameter = &self.shared.parameters[control];
            parameter.begin_gesture(&setter);
            self.set(control, self.controls().get(control));
            parameter.end_gesture(&setter);
        });
    }

    fn solo(&self, voice: Option<usize>) {
        self.shared.parameters.solo(voice);
    }

    fn lacks_midi_output(&self) -> bool {
        self.shared.lacks_midi_output
    }

    fn fault(&self) -> Option<String> {
        self.shared.health.fault()
    }
}

pub struct App {
    shared: Arc<InstanceState>,
    /// `None` after a panic.
    editor: Option<Editor>,
    is_typing: bool,
    shortcuts: &'static [egui::Key],
    x11: Option<Arc<X11Window>>,
    thread: Arc<WindowThread>,
    sizing: Sizing,
    screen_reader: Option<ScreenReader>,
    pub overlay: Option<Overlay>,
}

impl App {
    pub fn new(
        shared: Arc<InstanceState>,
        context: GuiContext,
        scale: Arc<AtomicF64>,
        thread: Arc<WindowThread>,
    ) -> Self {
        let host = Box::new(PluginHost {
            shared: shared.clone(),
            context,
        });
        let state = shared.editor_state().clone();
        let (presets, kernels) = (PresetLibrary::user(), KernelLibrary::user());
        Self {
            editor: Some(Editor::new(host, shared.links(), state, presets, kernels)),
            shared,
            is_typing: false,
            shortcuts: &[],
            x11: None,
            thread,
            sizing: Sizing::new(scale),
            screen_reader: None,
            overlay: None,
        }
    }
}

impl NiceEguiApp for App {
    fn build(
        &mut self,
        context: Context,
        _: GuiContext,
        frame: &mut Frame,
    ) -> Result<(), HandlerError> {
        install_theme(&context);
        self.x11 = X11Window::of(frame.baseview_window()).map(Arc::new);
        if let Some(window) = &self.x11 {
            self.thread.register(window.clone());
        }
        self.sizing.open(frame, self.x11.clone());
        self.screen_reader = ScreenReader::attach(
            &context,
            frame.baseview_window(),
            self.thread.repaint.clone(),
        );
        Ok(())
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut Frame) {
        self.thread.repaint.allow(frame);
        self.sizing
            .follow(ui, &mut self.shared.editor_state().lock());
        // First, so that it is also first in the order of the Tab key.
        if let Some(overlay) = &mut self.overlay {
            overlay(ui);
        } else if let Some(window) = self.x11.as_ref().filter(|_| !self.is_typing) {
            x11_keys::pass_on_unused(ui, window, self.shortcuts);
        }
        match &mut self.editor {
            Some(editor) => {
                if contained(|| editor.show(ui)).is_none() {
                    self.editor = None;
                    ui.request_repaint();
                }
            }
            None => {
                let notice = "The editor met an internal fault. The sound is not affected. Close this window and open it again.";
                ui.centered_and_justified(|ui| ui.label(notice));
            }
        }
        self.is_typing = ui.text_edit_focused();
        self.shortcuts = self.editor.as_ref().map_or(&[], Editor::shortcuts);
        frame.set_key_capture(key_capture(self.is_typing, self.shortcuts));
    }

    fn resized(&mut self, size: WindowSize) {
        self.sizing
            .resized(size, &mut self.shared.editor_state().lock());
    }
}

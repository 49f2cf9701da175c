//! Leaves the host its keys, the space bar above all, except while text is being typed.

use egui::Context;
use nice_plug_egui::{Frame, KeyCapture};

/// What the editor uses when one of its controls has the focus, by their names on the web.
const EDITOR_KEYS: [&str; 13] = [
    "ArrowUp",
    "ArrowDown",
    "ArrowLeft",
    "ArrowRight",
    "PageUp",
    "PageDown",
    "Home",
    "End",
    "Tab",
    "Enter",
    "Escape",
    "Delete",
    "Backspace",
];

#[derive(Default)]
pub struct Keys {
    is_typing: bool,
    #[cfg(target_os = "linux")]
    relay: crate::plugin::workarounds::x11_keys::Relay,
}

impl Keys {
    /// Says which keys to keep until the next frame. On Windows and macOS the rest go to the host.
    pub fn claim(&mut self, context: &Context, frame: &mut Frame) {
        self.is_typing = context.text_edit_focused();
        frame.set_key_capture(match self.is_typing {
            true => KeyCapture::CaptureAll,
            false => {
                KeyCapture::CaptureKeys(EDITOR_KEYS.iter().flat_map(|name| name.parse()).collect())
            }
        });
    }

    /// On X11 the window takes the keyboard at the first click, and the framework then swallows
    /// every key, claimed or not.
    pub fn pass_on_unused(&mut self, context: &Context, frame: &Frame) {
        #[cfg(target_os = "linux")]
        if !self.is_typing {
            let has_focus = context.egui_wants_keyboard_input();
            context.input(|input| {
                self.relay
                    .pass_on(&input.events, has_focus, frame.baseview_window())
            });
        }
        #[cfg(not(target_os = "linux"))]
        let _ = (context, frame);
    }
}

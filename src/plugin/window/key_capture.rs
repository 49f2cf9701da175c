//! Leaves the host its keys, the space bar above all, except while text is being typed.

use egui::Key;
use nice_plug_egui::KeyCapture;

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

/// Says which keys to keep until the next frame. On Windows and macOS the rest go to the host.
pub fn key_capture(is_typing: bool, shortcuts: &[Key]) -> KeyCapture {
    match is_typing {
        true => KeyCapture::CaptureAll,
        false => {
            let letters = shortcuts
                .iter()
                .flat_map(|key| [key.name().to_lowercase(), key.name().into()]);
            let names = EDITOR_KEYS.map(String::from).into_iter().chain(letters);
            KeyCapture::CaptureKeys(names.flat_map(|name| name.parse()).collect())
        }
    }
}

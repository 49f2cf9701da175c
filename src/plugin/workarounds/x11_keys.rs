//! Sends keys that the editor has no use for to the host's window.

use egui::{Event, Key, Modifiers};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use std::error::Error;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ConnectionExt, EventMask, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, KeyButMask, KeyPressEvent, Keysym,
};
use x11rb::rust_connection::RustConnection;

#[derive(Default)]
pub struct Relay {
    /// Made at the first key, since the framework's own is out of reach.
    connection: Option<RustConnection>,
}

impl Relay {
    pub fn pass_on(&mut self, events: &[Event], has_focus: bool, window: &impl HasWindowHandle) {
        for event in events {
            if let Event::Key {
                key,
                pressed,
                modifiers,
                ..
            } = *event
                && let Some(keysym) = unused_keysym(key, has_focus)
                && self.send(window, keysym, pressed, modifiers).is_err()
            {
                self.connection = None;
            }
        }
    }

    fn send(
        &mut self,
        window: &impl HasWindowHandle,
        keysym: Keysym,
        is_pressed: bool,
        modifiers: Modifiers,
    ) -> Result<(), Box<dyn Error>> {
        let Ok(RawWindowHandle::Xlib(handle)) =
            window.window_handle().map(|handle| handle.as_raw())
        else {
            return Ok(());
        };
        let connection = match &mut self.connection {
            Some(connection) => connection,
            none => none.insert(RustConnection::connect(None)?.0),
        };
        let (first, last) = (
            connection.setup().min_keycode,
            connection.setup().max_keycode,
        );
        let map = connection
            .get_keyboard_mapping(first, last - first + 1)?
            .reply()?;
        let Some(place) = map.keysyms.iter().position(|&other| other == keysym) else {
            return Ok(());
        };
        let tree = connection.query_tree(handle.window as u32)?.reply()?;
        let held = [
            (modifiers.shift, KeyButMask::SHIFT),
            (modifiers.ctrl, KeyButMask::CONTROL),
            (modifiers.alt, KeyButMask::MOD1),
        ];
        let (response_type, mask) = match is_pressed {
            true => (KEY_PRESS_EVENT, EventMask::KEY_PRESS),
            false => (KEY_RELEASE_EVENT, EventMask::KEY_RELEASE),
        };
        let event = KeyPressEvent {
            response_type,
            detail: first + (place / usize::from(map.keysyms_per_keycode)) as u8,
            root: tree.root,
            event: tree.parent,
            state: held
                .into_iter()
                .filter(|held| held.0)
                .fold(KeyButMask::default(), |all, held| all | held.1),
            same_screen: true,
            ..KeyPressEvent::default()
        };
        // It climbs from the parent to the first window that listens for keys.
        Ok(connection
            .send_event(true, tree.parent, mask, event)?
            .check()?)
    }
}

/// Keys that move and set are the editor's while one of its controls has the focus.
fn unused_keysym(key: Key, has_focus: bool) -> Option<Keysym> {
    Some(match (key, key.name().as_bytes()) {
        (Key::Space, _) => b' '.into(),
        // The keysyms of letters and digits are their codes in ASCII.
        (_, [character]) => character.to_ascii_lowercase().into(),
        _ if has_focus => return None,
        (Key::Enter, _) => 0xff0d,
        (Key::Home, _) => 0xff50,
        (Key::ArrowLeft, _) => 0xff51,
        (Key::ArrowUp, _) => 0xff52,
        (Key::ArrowRight, _) => 0xff53,
        (Key::ArrowDown, _) => 0xff54,
        (Key::End, _) => 0xff57,
        _ => return None,
    })
}

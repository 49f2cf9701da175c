//! Sends keys that the editor has no use for to the host's window.
//!
//! On X11, egui-baseview 0.9.0 takes the keyboard at the first click, and then swallows every key.

use super::x11::X11Window;
use egui::{Context, Event, Key, Modifiers};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ConnectionExt, EventMask, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, KeyButMask, KeyPressEvent, Keysym,
};

/// `kept` are the letters whose shortcuts are the editor's at present.
pub fn pass_on_unused(context: &Context, window: &X11Window, kept: &[Key]) {
    let has_focus = context.egui_wants_keyboard_input();
    for event in context.input(|input| input.events.clone()) {
        if let Event::Key {
            key,
            pressed,
            modifiers,
            ..
        } = event
            && !(modifiers.command && kept.contains(&key))
            && let Some(keysym) = unused_keysym(key, has_focus)
        {
            send(window, keysym, pressed, modifiers);
        }
    }
}

fn send(window: &X11Window, keysym: Keysym, is_pressed: bool, modifiers: Modifiers) -> Option<()> {
    let (connection, tree) = (&window.connection, window.tree()?);
    let setup = connection.setup();
    let (first, last) = (setup.min_keycode, setup.max_keycode);
    let map = connection.get_keyboard_mapping(first, last - first + 1);
    let map = map.ok()?.reply().ok()?;
    let place = map.keysyms.iter().position(|&other| other == keysym)?;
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
    let request = connection.send_event(true, tree.parent, mask, event);
    request.ok()?.check().ok()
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

//! UI Automation. The adapter follows the focus by itself.

use super::Requests;
use accesskit_windows::{HWND, SubclassingAdapter};
use egui::accesskit::TreeUpdate;
use fragile::Fragile;
use raw_window_handle::{HasWindowHandle, RawWindowHandle};

pub struct Adapter(Fragile<SubclassingAdapter>);

impl Adapter {
    pub(super) fn new(window: &impl HasWindowHandle, requests: Requests) -> Option<Self> {
        let RawWindowHandle::Win32(handle) = window.window_handle().ok()?.as_raw() else {
            return None;
        };
        let window = HWND(handle.hwnd.get() as *mut _);
        let adapter = SubclassingAdapter::new(window, requests.clone(), requests);
        Some(Self(Fragile::new(adapter)))
    }

    pub fn update(&mut self, tree: Option<TreeUpdate>, _has_focus: bool) {
        if let Some(events) = tree.and_then(|tree| self.0.get_mut().update_if_active(|| tree)) {
            events.raise();
        }
    }
}

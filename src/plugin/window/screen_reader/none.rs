//! A build without the `atspi` feature has no adapter.

use super::Requests;
use egui::accesskit::TreeUpdate;
use raw_window_handle::HasWindowHandle;

pub struct Adapter;

impl Adapter {
    pub(super) fn new(_: &impl HasWindowHandle, _: Requests) -> Option<Self> {
        None
    }

    pub fn update(&mut self, _: Option<TreeUpdate>, _: bool) {}
}

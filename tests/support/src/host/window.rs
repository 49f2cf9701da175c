//! The editor, embedded in an X11 window.

use super::Plugin;
use clack_extensions::gui::{GuiApiType, GuiConfiguration, GuiSize, PluginGui, Window};

impl Plugin {
    /// `parent` must stay open until `close_editor`.
    pub fn open_editor(&mut self, parent: u32) -> GuiSize {
        let gui: PluginGui = self.extension();
        let handle = self.handle();
        let configuration = GuiConfiguration {
            api_type: GuiApiType::X11,
            is_floating: false,
        };
        gui.create(&handle, configuration).unwrap();
        // SAFETY: an X11 window is only a number, and the server checks it.
        unsafe { gui.set_parent(&handle, Window::from_x11_handle(parent as _)) }.unwrap();
        gui.show(&handle).unwrap();
        gui.get_size(&handle).unwrap()
    }

    pub fn close_editor(&mut self) {
        self.extension::<PluginGui>().destroy(&self.handle());
    }
}

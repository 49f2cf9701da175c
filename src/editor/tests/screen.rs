//! A private X server with a host's window on it, and a real mouse and keyboard.

use sinebank_test_support::desktop::{BUS_VARIABLE, Running, bus_address};
use sinebank_test_support::own_process::{own_case, run_case};
use std::process::{Command, Stdio};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::*;
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

/// The plugin finds its display in the environment, so the calling test is run again in a process
/// of its own, and there this calls `test`. The plugin must log no complaint.
pub fn on_private_screen(test: impl FnOnce(&Screen)) {
    if own_case().is_some() {
        test(&Screen::new());
        // The plugin's log is written by a thread of its own.
        return std::thread::sleep(std::time::Duration::from_millis(100));
    }
    let mut server = Command::new("Xvfb");
    server.args([
        "-displayfd",
        "1",
        "-screen",
        "0",
        "2300x1400x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]);
    let mut server = Running::start(server.stdout(Stdio::piped()));
    let mut printed = server.lines();
    let number = printed.next().expect("Xvfb did not start").unwrap();
    let runtime = tempfile::tempdir().unwrap();
    let bus = bus_address(runtime.path());
    let presets = tempfile::tempdir().unwrap();
    let log = tempfile::NamedTempFile::new().unwrap();
    let display = format!(":{number}");
    let environment = [
        ("DISPLAY", display.as_ref()),
        (BUS_VARIABLE, bus.as_ref()),
        ("SINEBANK_PRESETS", presets.path().as_os_str()),
        ("NICE_LOG", log.path().as_os_str()),
    ];
    run_case(0, &environment);
    let log = std::fs::read_to_string(log).unwrap();
    assert!(!log.contains("WARN") && !log.contains("ERROR"), "{log}");
}

pub struct Screen {
    connection: RustConnection,
    /// The host's window, which covers the screen and listens for keys.
    pub parent: Window,
}

impl Screen {
    fn new() -> Self {
        let (connection, screen) = RustConnection::connect(None).unwrap();
        let screen = connection.setup().roots[screen].clone();
        let parent = connection.generate_id().unwrap();
        let (width, height) = (screen.width_in_pixels, screen.height_in_pixels);
        let settings = CreateWindowAux::new().event_mask(EventMask::KEY_PRESS);
        connection
            .create_window(
                0,
                parent,
                screen.root,
                0,
                0,
                width,
                height,
                0,
                WindowClass::INPUT_OUTPUT,
                0,
                &settings,
            )
            .unwrap();
        connection.map_window(parent).unwrap().check().unwrap();
        Self { connection, parent }
    }

    pub fn xdotool(&self, commands: &str) {
        let status = Command::new("xdotool")
            .args(commands.split_whitespace())
            .status();
        assert!(
            status
                .expect("xdotool is needed: see `cargo xtask test`")
                .success()
        );
    }

    pub fn editor_size(&self) -> [u16; 2] {
        let tree = self.connection.query_tree(self.parent).unwrap();
        self.size_of(tree.reply().unwrap().children[0])
    }

    pub fn size_of(&self, window: Window) -> [u16; 2] {
        let geometry = self.connection.get_geometry(window).unwrap();
        let geometry = geometry.reply().unwrap();
        [geometry.width, geometry.height]
    }

    /// Row by row, as blue, green, red and a spare byte.
    pub fn pixels(&self, [x, y]: [i16; 2], [width, height]: [u16; 2]) -> Vec<u8> {
        let format = ImageFormat::Z_PIXMAP;
        let image = (self.connection).get_image(format, self.parent, x, y, width, height, !0);
        image.unwrap().reply().unwrap().data
    }

    /// How many pixels of an area have about the colour of voice 1.
    pub fn accent_pixels(&self, corner: [i16; 2], size: [u16; 2]) -> usize {
        let is_accent = |pixel: &&[u8]| pixel[1] > 140 && pixel[2] < 110 && pixel[0] > 120;
        self.pixels(corner, size)
            .chunks(4)
            .filter(is_accent)
            .count()
    }

    pub fn resize_host(&self, [width, height]: [u32; 2]) {
        let size = ConfigureWindowAux::new().width(width).height(height);
        let request = self.connection.configure_window(self.parent, &size);
        request.unwrap().check().unwrap();
    }

    /// Marks the host's window as a window manager marks a top-level one.
    pub fn manage_host(&self) {
        let request = self.connection.intern_atom(false, b"WM_STATE");
        let mark = request.unwrap().reply().unwrap().atom;
        let request = (self.connection).change_property32(
            PropMode::REPLACE,
            self.parent,
            mark,
            mark,
            &[1, 0],
        );
        request.unwrap().check().unwrap();
    }

    /// The presses that have reached the host since the last call, as `ctrl+z` or `space`.
    pub fn take_host_keys(&self) -> Vec<String> {
        let events = std::iter::from_fn(|| self.connection.poll_for_event().unwrap());
        let name = |event| {
            let Event::KeyPress(press) = event else {
                return None;
            };
            let keysym = self
                .connection
                .get_keyboard_mapping(press.detail, 1)
                .unwrap()
                .reply()
                .unwrap()
                .keysyms[0];
            let modifier = if press.state.contains(KeyButMask::CONTROL) {
                "ctrl+"
            } else {
                ""
            };
            Some(format!("{modifier}{}", char::from_u32(keysym)?).replace(' ', "space"))
        };
        events.filter_map(name).collect()
    }
}

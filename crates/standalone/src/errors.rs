//! The wrapper only logs what goes wrong. This keeps the last error, for the window to show.

use parking_lot::Mutex;
use std::io::{self, Write};
use tracing::Level;

/// Expected, since the app has set a handler of its own.
const HARMLESS: &str = "Error setting close signal callback";

static LAST: Mutex<Option<String>> = Mutex::new(None);

pub fn last() -> Option<String> {
    LAST.lock().clone()
}

/// Lesser messages are dropped: they advise flags that the app does not have.
pub fn listen() -> bool {
    let errors = tracing_subscriber::fmt().with_max_level(Level::ERROR);
    let bare = errors.without_time().with_level(false).with_target(false);
    tracing::subscriber::set_global_default(bare.with_writer(|| Keeper).finish()).is_ok()
}

struct Keeper;

impl Write for Keeper {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line);
        if !text.contains(HARMLESS) {
            _ = io::stderr().write_all(line);
            *LAST.lock() = Some(text.trim().to_owned());
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

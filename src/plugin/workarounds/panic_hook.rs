//! nice-plug 0.4.2 installs a panic hook that resolves a backtrace, which would hold up the host's
//! audio thread for a long time.

use std::sync::Once;

/// Puts back the standard panic message. The host's own hook is not affected.
pub fn report_panics_briefly() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(std::panic::take_hook()));
}

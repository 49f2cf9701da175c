//! Keeps a panic from reaching the host, which it would abort.

use parking_lot::Mutex;
use sinebank_engine::SetupError;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// `None` if `work` panicked. The caller must then stop trusting whatever `work` was changing.
pub fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// After this many recoveries an instance stays muted, so that it cannot restart for ever.
const MAX_RECOVERIES: u32 = 3;

/// Whether an instance's processor could be made, whether it has panicked, and how often.
#[derive(Default)]
pub(super) struct Health {
    failed: AtomicBool,
    panics: AtomicU32,
    /// Why the last activation has no processor. The audio thread does not read it.
    pub refusal: Mutex<Option<SetupError>>,
}

impl Health {
    /// For the status line.
    pub fn fault(&self) -> Option<String> {
        if let Some(error) = &*self.refusal.lock() {
            return Some(format!("Only the dry sound passes: {error}"));
        }
        let text = "An internal fault has stopped the shifted sound: switch the plugin off and on";
        self.has_failed().then(|| text.to_owned())
    }

    /// Whether a fault in our code has muted this instance, until it is restarted.
    pub fn has_failed(&self) -> bool {
        self.failed.load(Relaxed)
    }

    pub fn may_recover(&self) -> bool {
        self.has_failed() && self.panics.load(Relaxed) <= MAX_RECOVERIES
    }

    pub fn fail(&self) {
        self.panics.fetch_add(1, Relaxed);
        self.failed.store(true, Relaxed);
    }

    pub fn recover(&self) {
        self.failed.store(false, Relaxed);
    }
}

/// `SINEBANK_PANIC_ON_KEY=60` makes that note panic, in builds for tests only.
#[cfg(any(test, feature = "test-panic"))]
pub(super) fn panic_key() -> Option<u8> {
    std::env::var("SINEBANK_PANIC_ON_KEY").ok()?.parse().ok()
}

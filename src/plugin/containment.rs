//! Keeps a panic from reaching the host, which it would abort.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// `None` if `work` panicked. The caller must then stop trusting whatever `work` was changing.
pub fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

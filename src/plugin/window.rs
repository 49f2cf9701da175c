//! The editor's window in the host.

use super::shared::Shared;
use std::sync::Arc;

pub type Window = ();

/// Called once for each instance, also during a scan.
pub(super) fn create(shared: Arc<Shared>) -> Option<Window> {
    let _ = (shared.editor_state(), shared.links());
    None
}

//! How long the shared helper lives.

use super::helper::Helper;
use super::listing::{cancel_listing, device_list_if_ready};
use super::location::{use_own_program, use_script};
use crate::list::DeviceList;
use crate::scheduling::note_ordinary_scheduling;
use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

const LIST_POLL: Duration = Duration::from_millis(2);

static LEASES: Mutex<usize> = Mutex::new(0);

/// Keeps the helper running between streams. It starts none. With the last lease and the last
/// stream the helper ends, so that a plugin can be unloaded and leave nothing.
pub struct HelperLease(());

impl HelperLease {
    #[expect(clippy::new_without_default, reason = "it is no plain value")]
    pub fn new() -> Self {
        note_ordinary_scheduling();
        *LEASES.lock() += 1;
        Self(())
    }
}

impl Drop for HelperLease {
    fn drop(&mut self) {
        let mut leases = LEASES.lock();
        *leases -= 1;
        if *leases == 0 {
            // Ending it takes time, so the lock goes first.
            let _helper = Helper::take_shared();
            drop(leases);
            cancel_listing();
        }
    }
}

/// Has this program start itself again as the helper, and keep that for as long as it runs. Its
/// `main` must begin with `serve_if_asked`.
pub fn be_own_helper() {
    use_own_program();
    std::mem::forget(HelperLease::new());
}

/// The same for a library in an interpreter. The script must call `serve_if_asked_by`.
pub fn use_helper_script(interpreter: PathBuf, script: PathBuf) {
    use_script(interpreter, script);
    std::mem::forget(HelperLease::new());
}

/// Waits for the list, which the first time can take seconds.
pub fn device_list() -> Arc<DeviceList> {
    let _lease = HelperLease::new();
    loop {
        match device_list_if_ready() {
            Some(list) => return list,
            None => std::thread::sleep(LIST_POLL),
        }
    }
}

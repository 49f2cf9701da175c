//! The one list of devices that all instances in a process share.

use super::list::DeviceList;
use std::sync::{Arc, OnceLock};

static LIST: OnceLock<Arc<DeviceList>> = OnceLock::new();

pub fn device_list() -> Arc<DeviceList> {
    LIST.get_or_init(|| Arc::new(DeviceList::from_drivers().0))
        .clone()
}

pub fn device_list_if_ready() -> Option<Arc<DeviceList>> {
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| drop(std::thread::spawn(device_list)));
    LIST.get().cloned()
}

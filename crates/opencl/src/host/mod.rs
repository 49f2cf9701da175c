//! The host's side. It calls no driver and starts no thread, and no wait in it is endless.

mod connection;
mod helper;
mod lease;
mod listing;
mod location;
mod plain;
mod remote;

pub use lease::{HelperLease, be_own_helper, device_list, use_helper_script};
pub use listing::{device_list_if_ready, refresh_device_list};
pub use location::helper_program;
pub use plain::PlainMethod;
pub use remote::open_engine;

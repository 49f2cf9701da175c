//! Code that exists only because of a fault in a host or in the framework.

pub mod ardour;
pub mod controller_order;
pub mod pending_edits;
pub mod rebuild;
pub mod window_thread;
#[cfg(target_os = "linux")]
pub mod x11_keys;

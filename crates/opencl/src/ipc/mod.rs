//! How the host and its helper talk.
//!
//! The helper starts with one connection to its parent, over which it is sent an `Endpoint` for
//! each stream. No connection or memory has a name, so no other process can reach them.

mod memory;
mod message;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(windows)]
mod windows_process;

pub use memory::SharedWords;
pub use message::{BUILD_ID, KernelState, Request, SERVE_ARGUMENT, read_message, write_message};
pub use system::{Child, Endpoint, PeerEnd, exit_at_once, library_path};

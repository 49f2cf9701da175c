//! The helper's side: finding devices, building the kernels and launching them.

mod buffers;
mod enumeration;
mod error;
mod expanders;
mod launch_lock;
mod plain;
mod program;
mod server;
mod stream;
mod thread;

pub use server::{serve_if_asked, serve_if_asked_by};

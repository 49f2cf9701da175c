//! The engines, the way to the device and back, and what happens when a driver misbehaves.
//!
//! The OpenCL tests use the best device there is, and fail if there is none.

mod accuracy;
#[cfg(all(target_os = "linux", feature = "plugin"))]
mod bundle;
mod choice;
mod command;
#[cfg(target_os = "linux")]
mod double;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod faults_at_start;
#[cfg(target_os = "linux")]
mod helper;
mod overload;
mod player;
mod soak;
mod streaming;
mod swarm;
#[cfg(windows)]
mod windows;

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

//! The editor: driven through its accessibility tree with a real shifter, and in a real window.

#![cfg(feature = "plugin")]

mod controls;
mod devices;
mod display;
mod layout;
mod picture;
mod presets;
mod rig;
mod source;

#[cfg(target_os = "linux")]
#[allow(unused_imports)]
#[path = "../plugin/host/mod.rs"]
mod host;
#[cfg(target_os = "linux")]
#[allow(dead_code)]
#[path = "../plugin/own_process.rs"]
mod own_process;
#[cfg(target_os = "linux")]
mod screen;
#[cfg(target_os = "linux")]
mod window;

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

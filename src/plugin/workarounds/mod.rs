//! Code that exists only because of a fault in a host or in the framework. Each file names its
//! fault and the version that has it, so that it can be deleted when that is mended.
//!
//! One more is a linker flag, in `build.rs`.

pub mod ardour;
pub mod ardour_classes;
pub mod closing;
pub mod controller_order;
pub mod direct_edits;
pub mod host_window;
pub mod mark_dirty;
pub mod panic_hook;
pub mod rebuild;
pub mod repaint;
pub mod x11;
pub mod x11_keys;

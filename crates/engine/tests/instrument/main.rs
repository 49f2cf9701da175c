//! Voices, MIDI, snap to scale and the spectral tools, judged by what comes out of a shifter.

mod absolute;
mod blur;
mod feedback;
mod freeze;
mod kernels;
mod link;
mod measure;
mod midi;
mod rig;
mod robustness;
mod separation;
mod signals;
mod snap;
mod sung_notes;
mod voices;

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

//! Voices, MIDI, snap to scale and the spectral tools, judged by what comes out of a shifter.

mod absolute;
mod blur;
mod close_notes;
mod edits;
mod feedback;
mod follow;
mod freeze;
mod kernels;
mod link;
mod midi;
mod midi_out;
mod notes;
mod played_harmony;
mod robustness;
mod scala;
mod separation;
mod snap;
mod sung_notes;
mod sync;
mod transcription;
mod voices;

use sinebank_test_support::rig::AllocDisabler;

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

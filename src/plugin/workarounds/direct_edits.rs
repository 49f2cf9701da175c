//! Makes an edit in the editor count at once, whatever the host does with it.
//!
//! nice-plug 0.4.2 changes a parameter only when the host collects the edit (CLAP) or passes it
//! back (VST3). Qtractor 0.9.31 collects none while its engine is stopped, and Ardour 7.3 never
//! passes back one that cannot be automated. Such edits would be missing from the saved state.
//!
//! In CLAP the framework still applies its queue of edits when the host collects it. The queue is
//! out of date if it has overflowed, or if state has been loaded since. What it changes is then
//! put back.

use crate::plugin::parameter::Parameter;
use nice_plug::prelude::*;
use sinebank_engine::controls::Control;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// The framework's queue holds 2,048 events, and an edit takes up to three.
const QUEUE_EDITS: usize = 2048 / 3;

pub struct DirectEdits {
    /// Edits that may be in the queue, since no block has been played after them.
    queued: AtomicUsize,
    /// The right position of each control that has such an edit, and NaN for the others.
    positions: [AtomicF32; Control::COUNT],
    must_restore: AtomicBool,
}

impl Default for DirectEdits {
    fn default() -> Self {
        Self {
            queued: 0.into(),
            positions: std::array::from_fn(|_| f32::NAN.into()),
            must_restore: false.into(),
        }
    }
}

impl DirectEdits {
    pub fn apply(&self, api: PluginApi, control: Control, parameter: &Parameter, position: f32) {
        set_position(parameter, position);
        if api == PluginApi::Clap {
            self.positions[control.index()].store(position, Relaxed);
            self.queued.fetch_add(1, Relaxed);
        }
    }

    pub fn state_loaded(&self) {
        if self.queued.load(Relaxed) > 0 {
            self.queued.fetch_add(QUEUE_EDITS, Relaxed);
        }
    }

    /// The framework applies its queue after each block.
    pub fn begin_block(&self, parameters: &[Parameter]) {
        let queued = self.queued.swap(0, Relaxed);
        let is_outdated = queued > QUEUE_EDITS;
        let must_restore = self.must_restore.swap(is_outdated, Relaxed);
        if queued == 0 && !must_restore {
            return;
        }
        for (kept, parameter) in self.positions.iter().zip(parameters) {
            match kept.swap(f32::NAN, Relaxed) {
                position if position.is_nan() => {}
                position if must_restore => set_position(parameter, position),
                _ if is_outdated => kept.store(parameter.position(), Relaxed),
                _ => {}
            }
        }
    }
}

#[allow(unsafe_code)]
pub fn set_position(parameter: &Parameter, position: f32) {
    // SAFETY: the pointer is to the borrowed parameter, and the call only stores to its atomics.
    // The framework's VST3 wrapper makes the same call from the editor's thread.
    unsafe { parameter.pointer()._internal_set_normalized_value(position) };
}

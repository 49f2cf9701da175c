//! The streaming shifter under any block size, setting and automation.

mod allocation;
mod block_sizes;
mod engines;
mod properties;
mod scene;

use sinebank_test_support::rig::AllocDisabler;

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

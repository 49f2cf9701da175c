//! How the shifter sounds: the scoreboard's rows in short, and the faults that shifters are known for.

mod automation;
mod faults;
mod formants;
mod live_latency;
mod rest;
mod rows;
mod stretch;
mod voice;

use sinebank_test_support::rig::AllocDisabler;

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

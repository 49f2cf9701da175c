//! The streaming shifter under any block size, setting and automation.

mod allocation;
mod block_sizes;
mod engines;
mod properties;
mod scene;

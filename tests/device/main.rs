//! The engines, the way to the device and back, and what happens when a driver misbehaves.

mod accuracy;

//! Delays that follow the tempo.

/// At this tempo a delay is as it is set. It is also the tempo where none is known.
pub const REFERENCE_BPM: f32 = 120.0;
/// A voice's delay, the swarm's and the drift together stop here.
pub const LONGEST_DELAY_MS: f32 = 4050.0;
/// A bar of four beats at 60 a minute.
const LONGEST_SYNCED_MS: f32 = 4000.0;
const SLOWEST_BPM: f32 = 1.0;

/// One that would be too long is halved until it fits, so that it stays in time.
pub fn synced_delay_ms(ms: f32, bpm: f32) -> f32 {
    let scaled_ms = ms * REFERENCE_BPM / bpm.max(SLOWEST_BPM);
    let halvings = (scaled_ms / LONGEST_SYNCED_MS).log2().ceil().max(0.0);
    scaled_ms / halvings.exp2()
}

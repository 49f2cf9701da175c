//! The range of samples that the engine works in.

/// +80 dBFS, which keeps every power and product finite.
const LOUDEST: f32 = 1e4;
/// −200 dBFS, which keeps them clear of denormals.
const QUIETEST: f32 = 1e-10;

/// Limits the level, and turns NaN, infinity and near-denormals into zero.
#[inline]
pub fn sanitise(sample: f32) -> f32 {
    if (QUIETEST..f32::INFINITY).contains(&sample.abs()) {
        sample.clamp(-LOUDEST, LOUDEST)
    } else {
        0.0
    }
}

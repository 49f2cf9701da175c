//! The gain side of `shift-hz`. The voices add the shift itself.

use crate::analysis::PeakRegion;
use crate::plan::Plan;

const FADE_HZ: f32 = 10.0;

/// Fades the regions that the shift would take below 0 Hz, where they would fold back up, and
/// those that it would lift out of a DC offset. The fade is no wider than the shift.
pub fn fade_at_zero_hz(regions: &[PeakRegion], shift_hz: f32, plan: &Plan, gains: &mut [f32]) {
    if shift_hz == 0.0 {
        return;
    }
    let (silent_hz, width_hz) = ((-shift_hz).max(0.0), shift_hz.abs().min(FADE_HZ));
    for (gain, region) in gains.iter_mut().zip(regions) {
        *gain *= ((region.frequency * plan.sample_rate_hz - silent_hz) / width_hz).clamp(0.0, 1.0);
    }
}

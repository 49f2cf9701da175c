//! How near a card's kernels come to its peak rate.

use sinebank_engine::DeviceInfo;

/// OpenCL cannot ask for this. It holds for NVIDIA's cards since Ampere, but for the A100.
const NVIDIA_LANES_PER_UNIT: f64 = 128.0;

/// Of the card's multiply-adds, the share that goes into the recurrence and the sums. `rate` is in G
/// oscillator-samples a second.
pub fn share_of_peak(device: &DeviceInfo, channels: usize, rate: f64) -> Option<f64> {
    let peak =
        NVIDIA_LANES_PER_UNIT * f64::from(device.compute_units) * f64::from(device.clock_mhz) / 1e3;
    // One for each channel, and two for the recurrence, which serves four samples.
    let multiply_adds = channels as f64 + 0.5;
    (device.vendor.contains("NVIDIA")).then_some(rate * multiply_adds / peak)
}

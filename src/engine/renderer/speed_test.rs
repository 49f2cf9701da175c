//! A quick race between a device and the CPU, for the editor.

use super::DeviceChoice;

#[derive(Clone, Debug, PartialEq)]
pub struct SpeedRow {
    pub voices: usize,
    /// For one hop of stereo Studio.
    pub cpu_us: f64,
    /// Upload to download.
    pub device_us: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SpeedReport {
    pub device: Option<String>,
    /// How long a hop lasts, which is all the time that there is.
    pub hop_us: f64,
    pub rows: Vec<SpeedRow>,
    /// What it comes to, in a sentence.
    pub verdict: String,
}

pub fn speed_test(_choice: &DeviceChoice) -> SpeedReport {
    SpeedReport {
        device: None,
        hop_us: 5333.3,
        rows: Vec::new(),
        verdict: "Not built yet.".into(),
    }
}

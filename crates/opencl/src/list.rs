//! The platforms and devices that the drivers offer.

use serde::{Deserialize, Serialize};
use sinebank_bank::DeviceError;
use std::time::Duration;

/// Weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviceKind {
    Cpu,
    Accelerator,
    Gpu,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeviceInfo {
    pub index: usize,
    /// Unique in the list: the second of two like cards ends in ` #2`.
    pub name: String,
    pub vendor: String,
    #[serde(rename = "type")]
    pub kind: DeviceKind,
    pub platform: String,
    pub version: String,
    pub driver: String,
    pub compute_units: u32,
    pub clock_mhz: u32,
    pub memory_bytes: u64,
    pub shares_host_memory: bool,
    pub max_allocation_bytes: u64,
    pub local_memory_bytes: u64,
    pub max_work_group_size: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeviceList {
    /// Names and versions, with those that offer no device.
    pub platforms: Vec<String>,
    pub devices: Vec<DeviceInfo>,
    /// Why the list is empty, or lacks a platform.
    pub problems: Vec<DeviceError>,
}

impl DeviceInfo {
    /// Itself, or why Sinebank cannot use it. Its kernels are OpenCL C 1.2, which Mesa's Clover, for
    /// one, cannot build.
    pub fn usable(&self) -> Result<&Self, DeviceError> {
        if (["OpenCL 1.0", "OpenCL 1.1"].iter()).any(|old| self.version.starts_with(old)) {
            return Err(DeviceError::TooOld(self.name.clone()));
        }
        Ok(self)
    }

    /// OpenCL's profiling counts nanoseconds, but Apple's own GPUs count at 24 MHz. The device
    /// decides, since the system's time base is another under Rosetta.
    pub(crate) fn profiled_time(&self, ticks: u64) -> Duration {
        let is_apple_silicon = self.platform == "Apple" && self.vendor == "Apple";
        Duration::from_nanos(match is_apple_silicon {
            true => ticks.saturating_mul(125) / 3,
            false => ticks,
        })
    }
}

impl DeviceList {
    /// The best device of any type: cards before built-in graphics, then by units times clock. One
    /// that is too old comes last.
    pub fn best(&self) -> Option<&DeviceInfo> {
        best_of(self.devices.iter())
    }

    pub fn strongest_gpu(&self) -> Option<&DeviceInfo> {
        best_of((self.devices.iter()).filter(|device| device.kind == DeviceKind::Gpu))
    }
}

fn best_of<'a>(devices: impl DoubleEndedIterator<Item = &'a DeviceInfo>) -> Option<&'a DeviceInfo> {
    // Reversed, so that the first of equals wins.
    devices.rev().max_by_key(|device| {
        let speed = u64::from(device.compute_units) * u64::from(device.clock_mhz);
        let (is_usable, is_card) = (device.usable().is_ok(), !device.shares_host_memory);
        (is_usable, device.kind, is_card, speed)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_apples_own_gpus_are_profiled_in_ticks() {
        for (platform, vendor, expected_us) in [
            ("Apple", "Apple", 1000),
            ("Apple", "AMD", 24),
            ("rusticl", "Apple", 24),
        ] {
            let device = DeviceInfo {
                index: 0,
                name: String::new(),
                vendor: vendor.into(),
                kind: DeviceKind::Gpu,
                platform: platform.into(),
                version: String::new(),
                driver: String::new(),
                compute_units: 8,
                clock_mhz: 1000,
                memory_bytes: 0,
                shares_host_memory: true,
                max_allocation_bytes: 0,
                local_memory_bytes: 0,
                max_work_group_size: 256,
            };
            assert_eq!(device.profiled_time(24_000).as_micros(), expected_us);
        }
    }
}

//! Devices and their status, in words.

use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::{DeviceInfo, DeviceKind, DeviceState, DeviceStatus};

/// In the status line, which has to fit the smallest window.
const LONGEST_NAME: usize = 24;

pub fn latency_ms(status: &DeviceStatus) -> f32 {
    1000.0 * status.latency_samples as f32 / status.sample_rate_hz.max(1) as f32
}

/// What renders, and the latency.
pub fn device_summary(status: &DeviceStatus) -> String {
    let name = match status.state {
        DeviceState::Idle => return "Device".to_owned(),
        DeviceState::Device => &status.renderer,
        _ => "CPU",
    };
    let mut short: String = name.chars().take(LONGEST_NAME).collect();
    if short != name {
        short.push('…');
    }
    format!("{short}  ·  {:.0} ms latency", latency_ms(status))
}

pub fn duration(time_us: Option<impl Into<f64>>) -> String {
    match time_us.map(Into::into) {
        None => "–".to_owned(),
        Some(time_us @ ..999.5) => format!("{time_us:.0} µs"),
        Some(time_us) => format!("{:.1} ms", time_us / 1000.0),
    }
}

fn bytes(count: u64) -> String {
    match count {
        0..0x10_0000 => format!("{} kB", count >> 10),
        0x10_0000..0x4000_0000 => format!("{} MB", count >> 20),
        _ => format!("{:.1} GB", count as f64 / f64::from(1 << 30)),
    }
}

/// A few short lines.
pub fn facts(device: &DeviceInfo) -> String {
    let kind = match device.kind {
        DeviceKind::Gpu => "GPU",
        DeviceKind::Cpu => "Processor through OpenCL",
        DeviceKind::Accelerator => "Accelerator",
    };
    let DeviceInfo {
        vendor,
        compute_units,
        clock_mhz,
        driver,
        max_work_group_size,
        ..
    } = device;
    let version: Vec<_> = device.version.split_whitespace().take(2).collect();
    format!(
        "{kind}  ·  {vendor}\n{compute_units} units at {clock_mhz} MHz  ·  {} of memory\n\
         Allocations to {}  ·  work-groups to {max_work_group_size}\n{}  ·  driver {driver}",
        bytes(device.memory_bytes),
        bytes(device.max_allocation_bytes),
        version.join(" "),
    )
}

/// The controls that are not at their defaults, a line each, as a preset has them.
pub fn changed_controls(controls: &Controls) -> String {
    let changed = Control::all().filter(|&control| controls.get(control) != control.spec().default);
    let line = |control: Control| {
        let value = control.spec().format(controls.get(control));
        format!("{} = {value}\n", control.id())
    };
    changed.map(line).collect()
}

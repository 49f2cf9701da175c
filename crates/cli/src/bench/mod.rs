//! `sinebank bench`: the plain method, the tiled kernel and the CPU engine, side by side.

mod measure;
mod peak;
mod swarm;
mod tables;

use sinebank_engine::{DeviceChoice, device_list};
use std::io::Write;
use std::time::Duration;

#[derive(clap::Args)]
pub struct BenchArgs {
    /// The device to time: auto, cpu, opencl, an index or part of a name [default: the best OpenCL
    /// device, if there is one]
    #[arg(long)]
    device: Option<DeviceChoice>,
    /// How long to measure each figure, in milliseconds
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..=60_000))]
    time_ms: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &BenchArgs) -> anyhow::Result<()> {
    let list = device_list();
    let device = match &args.device {
        None => DeviceChoice::OpenCl.find(&list).ok(),
        Some(DeviceChoice::Cpu) => None,
        Some(DeviceChoice::Auto) => DeviceChoice::Auto.find(&list).ok(),
        Some(choice) => Some(choice.find(&list)?),
    };
    let report = measure::all(device, Duration::from_millis(args.time_ms))?;
    let mut out = std::io::stdout().lock();
    if args.json {
        writeln!(out, "{:#}", serde_json::to_value(&report)?)?;
    } else {
        write!(out, "{}", tables::text(&report))?;
    }
    Ok(())
}

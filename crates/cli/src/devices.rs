//! `sinebank devices`: what the drivers offer, and what `auto` makes of it.

use anyhow::Context;
use indicatif::HumanBytes;
use sinebank_bank::InstructionSet;
use sinebank_engine::{DeviceChoice, DeviceInfo, DeviceKind, device_list};
use std::io::Write;

#[derive(clap::Args)]
pub struct DevicesArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Make this the device of new instances and of `render`: auto, cpu, opencl, an index or part
    /// of a name
    #[arg(long, value_name = "DEVICE", conflicts_with = "json")]
    default: Option<DeviceChoice>,
}

pub fn run(args: &DevicesArgs) -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    if let Some(choice) = &args.default {
        let choice = make_default(choice)?;
        return Ok(writeln!(out, "Your default is now {choice}.")?);
    }
    let list = device_list();
    let auto = DeviceChoice::Auto.find(&list);
    let instructions = InstructionSet::best().name();
    let too_old = list.devices.iter().filter_map(|it| it.usable().err());
    let problems = list.problems.iter().cloned().chain(too_old);
    let problems = Vec::from_iter(problems.map(|problem| problem.to_string()));
    let default = DeviceChoice::user_default();
    if args.json {
        let report = serde_json::json!({
            "cpu": instructions,
            "auto": auto.map_or("cpu", |device| &device.name),
            "default": default.to_string(),
            "platforms": list.platforms,
            "devices": list.devices,
            "problems": problems,
        });
        return Ok(writeln!(out, "{report:#}")?);
    }
    writeln!(
        out,
        "cpu  Sinebank's own engine, with {instructions} instructions"
    )?;
    for device in &list.devices {
        describe(&mut out, device)?;
    }
    writeln!(out)?;
    for platform in &list.platforms {
        writeln!(out, "Platform: {platform}")?;
    }
    for problem in problems {
        writeln!(out, "Note: {problem}.")?;
    }
    match auto.map(|device| &device.name) {
        Ok(name) => writeln!(out, "auto uses {name} for a large swarm, else the CPU.")?,
        Err(_) => writeln!(out, "auto uses the CPU, because there is no GPU to use.")?,
    }
    Ok(writeln!(out, "Your default is {default}.")?)
}

/// A particular device is saved by its whole name, since its index can change.
fn make_default(choice: &DeviceChoice) -> anyhow::Result<DeviceChoice> {
    let choice = match choice {
        DeviceChoice::Auto | DeviceChoice::Cpu | DeviceChoice::OpenCl => choice.clone(),
        _ => DeviceChoice::Named(choice.find(&device_list())?.name.clone()),
    };
    (choice.make_user_default()).context("cannot save your default device")?;
    Ok(choice)
}

fn describe(out: &mut impl Write, device: &DeviceInfo) -> std::io::Result<()> {
    writeln!(out, "\n{:<4} {}", device.index, device.name)?;
    let kind = match device.kind {
        DeviceKind::Cpu => "CPU",
        DeviceKind::Accelerator => "accelerator",
        DeviceKind::Gpu => "GPU",
    };
    let facts: [(&str, &dyn std::fmt::Display); 10] = [
        ("type", &kind),
        ("vendor", &device.vendor),
        ("platform", &device.platform),
        ("version", &device.version),
        ("driver", &device.driver),
        ("compute units", &device.compute_units),
        ("clock", &format!("{} MHz", device.clock_mhz)),
        ("memory", &HumanBytes(device.memory_bytes)),
        (
            "largest allocation",
            &HumanBytes(device.max_allocation_bytes),
        ),
        ("largest work-group", &device.max_work_group_size),
    ];
    (facts.iter()).try_for_each(|(name, value)| writeln!(out, "     {name:<20}{value}"))
}

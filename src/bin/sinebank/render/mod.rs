//! `sinebank render`: files through the plugin's engine.

mod args;
mod jobs;
mod performance;
mod pipeline;
mod player;

pub use args::Args;

use anyhow::{Result, ensure};
use jobs::Job;
use performance::Performance;
use sinebank::DeviceChoice;
use sinebank::internal::engine::{DeviceLink, Links};
use std::process::ExitCode;

pub fn run(args: &Args) -> Result<ExitCode> {
    let performance = Performance::load(args)?;
    ensure!(
        matches!(args.device.as_deref(), None | Some("auto" | "cpu")),
        "no such device"
    );
    let device = DeviceChoice::Cpu;
    let jobs = jobs::plan(args)?;
    crate::pending_file::clean_up_on_interrupt()?;
    let mut exit_code = ExitCode::SUCCESS;
    // One bad file does not hold up the rest.
    for job in &jobs {
        if let Err(error) = render_and_report(job, args, &performance, &device) {
            crate::report(&error);
            exit_code = ExitCode::FAILURE;
        }
    }
    Ok(exit_code)
}

fn render_and_report(
    job: &Job,
    args: &Args,
    performance: &Performance,
    device: &DeviceChoice,
) -> Result<()> {
    let links = Links {
        device: DeviceLink::new(device.clone()),
        ..Links::default()
    };
    let outcome = pipeline::render(job, args, performance, &links)?;
    let (output, clipping) = (job.output.display(), outcome.clipping);
    if clipping.samples > 0 {
        eprintln!(
            "warning: {} samples clipped in {output}; lower --gain by {:.1} dB, or write a WAV with --bits float",
            clipping.samples,
            (200.0 * clipping.peak.log10()).ceil() / 10.0
        );
    }
    eprintln!("{output}: {:.2} s, rendered on the CPU", outcome.seconds);
    Ok(())
}

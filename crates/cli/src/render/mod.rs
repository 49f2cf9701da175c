//! `sinebank render`: files through the plugin's engine.

mod args;
mod finish;
mod jobs;
mod markers;
mod pipeline;
mod sampler_loop;
mod spool;
mod timing;
mod wildcards;

pub use args::RenderArgs;

use crate::messages::{BAD_FLAG, report, say};
use crate::progress::Progress;
use anyhow::Result;
use sinebank_engine::controls::ValueError;
use sinebank_opencl::DeviceError;
use sinebank_render::{Settings, check_requirements};
use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

pub fn run(args: &RenderArgs) -> Result<ExitCode> {
    let settings = match Settings::load(args.options()?) {
        Err(error) if error.is::<ValueError>() => {
            report(&error);
            return Ok(ExitCode::from(BAD_FLAG));
        }
        loaded => loaded?,
    };
    if let Err(error) = check_requirements(&settings) {
        report(&error);
        return Ok(ExitCode::from(BAD_FLAG));
    }
    if let Some(warning) = settings.warning() {
        say(format_args!("warning: {warning}"));
    }
    let jobs = jobs::plan(args)?;
    crate::signals::clean_up_on_interrupt()?;
    let progress = Progress::new(&Vec::from_iter(jobs.iter().map(|job| job.input.as_path())))?;
    let (jobs_begun, is_stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
    let has_spare_cores = args.jobs() >= 2 * jobs.len();
    let work = |results: Sender<_>| {
        while !is_stopped.load(Relaxed)
            && let index = jobs_begun.fetch_add(1, Relaxed)
            && let Some(job) = jobs.get(index)
        {
            let progress = progress.of_file(index);
            let result = pipeline::render(job, args, &settings, has_spare_cores, progress);
            is_stopped.fetch_or(result.as_ref().is_err_and(is_fatal), Relaxed);
            let _ = results.send((index, result));
        }
    };
    let (mut exit_code, mut fatal_error) = (ExitCode::SUCCESS, None);
    thread::scope(|scope| {
        let (sender, results) = channel();
        for sender in vec![sender; jobs.len().min(args.jobs())] {
            scope.spawn(|| work(sender));
        }
        for result in in_order(results) {
            match result {
                Ok(lines) => progress.bar.suspend(|| lines.iter().for_each(say)),
                Err(error) if is_fatal(&error) => _ = fatal_error.get_or_insert(error),
                // One bad file does not hold up the rest.
                Err(error) => {
                    progress.bar.suspend(|| report(&error));
                    exit_code = ExitCode::FAILURE;
                }
            }
        }
    });
    fatal_error.map_or(Ok(exit_code), Err)
}

/// Holds each numbered item back until all before it have come.
fn in_order<T>(items: Receiver<(usize, T)>) -> impl Iterator<Item = T> {
    let mut early = HashMap::new();
    (0..).map_while(move |next| {
        while !early.contains_key(&next) {
            early.extend([items.recv().ok()?]);
        }
        early.remove(&next)
    })
}

fn is_fatal(error: &anyhow::Error) -> bool {
    error.is::<DeviceError>()
        || error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe)
}

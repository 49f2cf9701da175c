//! `sinebank kernels`, and the flags that give `render` a kernel.

use anyhow::Result;
use sinebank_engine::kernels::KernelLibrary;
use sinebank_render::{load_kernel, read_bpm};
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct KernelFlags {
    /// Run a kernel on every partial, or none; `sinebank kernels` lists them
    #[arg(long, value_name = "NAME|FILE[:NAME]", help_heading = "Kernel")]
    pub kernel: Option<String>,
    /// The output's tempo, for --sync and for a kernel [default: that of --tempo, or 120]
    #[arg(long, value_name = "N", value_parser = read_bpm, help_heading = "Kernel")]
    pub bpm: Option<f64>,
}

pub fn print(name_or_file: Option<&str>) -> Result<()> {
    let (library, mut out) = (KernelLibrary::user(), io::stdout());
    if let Some(name_or_file) = name_or_file {
        return Ok(write!(out, "{}", load_kernel(name_or_file)?.source())?);
    }
    for entry in library.list() {
        let origin = if entry.built_in { "built in" } else { "yours" };
        let about = (entry.error).map_or(entry.description, |error| error.to_string());
        writeln!(out, "{:<12} {origin:<9} {about}", entry.name)?;
        let knobs = (1..).zip(entry.knobs);
        let knobs = knobs.filter_map(|(number, name)| Some(format!("--knob{number} {}", name?)));
        let knobs = Vec::from_iter(knobs).join(", ");
        if !knobs.is_empty() {
            writeln!(out, "{:<22} {knobs}", "")?;
        }
    }
    let folder = library.folder().display();
    Ok(writeln!(out, "\nYour own go in {folder}")?)
}

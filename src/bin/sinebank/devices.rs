//! `sinebank devices`.

use sinebank::internal::engine::device_list;
use std::io::Write;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let list = device_list();
    let mut out = std::io::stdout();
    if args.json {
        writeln!(out, "{:#}", serde_json::to_value(&*list)?)?;
    }
    Ok(())
}

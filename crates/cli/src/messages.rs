//! Lines on standard error. Nobody may be reading it, and that must not stop the work.

use std::fmt::Display;
use std::io::{self, Write};

/// The exit status, as clap has it.
pub const BAD_FLAG: u8 = 2;

pub fn say(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn report(error: &anyhow::Error) {
    let cause = format!("{error:#}").replace(['\r', '\n'], " ");
    say(format_args!("error: {cause}"));
}

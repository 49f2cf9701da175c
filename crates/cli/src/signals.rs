//! Ends the command cleanly when it is told to stop.

use crate::{messages, pending_file};
use anyhow::Result;

const INTERRUPTED_EXIT_CODE: i32 = 130;

fn stop() {
    let _no_more_files = pending_file::discard_all();
    messages::say("\nerror: interrupted; the unfinished output was discarded");
    std::process::exit(INTERRUPTED_EXIT_CODE);
}

#[cfg(not(unix))]
pub fn clean_up_on_interrupt() -> Result<()> {
    Ok(ctrlc::set_handler(stop)?)
}

/// A signal that was ignored at the start, as under `nohup`, stays ignored.
#[cfg(unix)]
pub fn clean_up_on_interrupt() -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    // Only Linux says which those are. Elsewhere a hang-up is left as it is.
    let ignored = ignored_signals().unwrap_or(1 << (SIGHUP - 1));
    let is_heeded = |signal: &i32| ignored >> (signal - 1) & 1 == 0;
    let heeded = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(is_heeded);
    let mut signals = signal_hook::iterator::Signals::new(heeded)?;
    std::thread::spawn(move || signals.forever().for_each(|_| stop()));
    Ok(())
}

/// A bit for each, from signal 1 up.
#[cfg(unix)]
fn ignored_signals() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let bits = status.lines().find_map(|it| it.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(bits.trim(), 16).ok()
}

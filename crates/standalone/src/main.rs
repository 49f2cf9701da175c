//! Sinebank without a DAW: the plugin in nice-plug's standalone wrapper.
//!
//! The wrapper takes its devices as flags, once. So the app keeps the user's choice in a file,
//! turns it into those flags, and starts itself again when the choice changes.
#![windows_subsystem = "windows"]

mod devices;
mod errors;
mod host_context;
mod launch;
mod overlay;
mod plugin;
mod session;
mod settings;
mod setup_dialog;

use launch::Launch;
use session::session;
use std::sync::atomic::Ordering::Relaxed;

fn main() {
    sinebank_opencl::serve_if_asked();
    #[cfg(target_os = "linux")]
    sinebank_atspi::serve_if_asked();
    sinebank_opencl::be_own_helper();
    clap::Command::new("sinebank-app")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Sinebank without a DAW. Its devices are chosen in its window, under Setup.")
        .get_matches();

    let session = session();
    // Before the wrapper sets its own, which ignores the signal while a window is open.
    _ = ctrlc::set_handler(|| session.should_close.store(true, Relaxed));
    std::thread::spawn(|| session.keep_saving());

    let devices = session.settings.lock().devices.clone();
    if !run(Launch::new(&devices)) && !session.has_had_window() {
        run(Launch::silent(errors::last().unwrap_or_default()));
    }
    session.end();
}

/// Returns when the window has closed, or false if the wrapper could not start.
fn run(launch: Launch) -> bool {
    let flags = launch.flags.clone();
    *session().launch.lock() = launch;
    let arguments = ["sinebank-app".to_owned()].into_iter().chain(flags);
    nice_plug::wrapper::standalone::nice_export_standalone_with_args::<plugin::App, _>(arguments)
}

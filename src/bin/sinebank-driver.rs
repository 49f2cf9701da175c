//! The helper: the program in which the plugin and the library make their calls to OpenCL, and in
//! which the editor talks to Linux's screen readers.

use std::process::ExitCode;

fn main() -> ExitCode {
    sinebank_opencl::serve_if_asked();
    #[cfg(all(target_os = "linux", feature = "plugin"))]
    sinebank_atspi::serve_if_asked();
    eprintln!(
        "Sinebank starts this program by itself, for a GPU or a screen reader. Keep it beside the plugin."
    );
    ExitCode::FAILURE
}

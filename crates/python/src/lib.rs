//! `sinebank._native`. The Python beside it checks arrays, and spells every value as text.
//!
//! Whatever touches the engine's globals is done with the GIL held, so that no other thread can fork
//! while one is locked. The sound is worked on without it.

mod clip;
mod errors;
mod keywords;
mod render;
mod shifter;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;
    use sinebank_engine::kernels::KernelLibrary;
    use sinebank_engine::presets::PresetLibrary;
    use std::ffi::OsString;
    use std::path::PathBuf;

    #[pymodule_export]
    use super::render::{notes, render};
    #[pymodule_export]
    use super::shifter::Shifter;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_CHANNELS: usize = sinebank_engine::MAX_CHANNELS;

    #[pyfunction]
    fn presets() -> Vec<String> {
        let entries = PresetLibrary::user().catalogue().into_iter();
        entries.map(|entry| entry.name).collect()
    }

    #[pyfunction]
    fn kernels() -> Vec<String> {
        let entries = KernelLibrary::user().list().into_iter();
        entries.map(|entry| entry.name).collect()
    }

    #[pyfunction]
    fn use_helper_script(interpreter: PathBuf, script: PathBuf) {
        sinebank_opencl::use_helper_script(interpreter, script);
    }

    #[pyfunction]
    fn serve(arguments: Vec<OsString>) {
        sinebank_opencl::serve_if_asked_by(&arguments);
    }
}

//! The one floating-point mode in which the CPU renders, on whichever thread.
#![allow(unsafe_code)]

/// Denormals are slow, and a host may flush them where the pool's threads would not. So all do.
pub fn without_denormals<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: the mode is put back afterwards. It changes only values under 1e-38, by which no
    // memory is addressed, and plugins run in it anyway.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64"))]
    let work = || unsafe { no_denormals::no_denormals(work) };
    work()
}

//! What the tests share. The signals and measures use none of the shifter's code.

#[cfg(all(feature = "host", target_os = "linux"))]
pub mod desktop;
#[cfg(feature = "host")]
pub mod host;
pub mod measure;
pub mod own_process;
#[cfg(feature = "rig")]
pub mod rig;
pub mod signals;

/// Picks a size for CI, or for `cargo xtask soak`, which runs the tests with `soak` in their names.
pub fn short_or_long<T>(short: T, long: T) -> T {
    if std::env::var("SINEBANK_SOAK").is_ok_and(|soak| soak == "long") {
        long
    } else {
        short
    }
}

//! What can go wrong with a device, in a musician's words.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum DeviceError {
    #[error("OpenCL is not installed")]
    NoLibrary,
    #[error("no OpenCL driver is installed")]
    NoDriver,
    #[error("no graphics card was found")]
    NoGpu,
    #[error("no OpenCL device was found")]
    NoDevice,
    #[error("the device \"{0}\" was not found")]
    NotFound(String),
    #[error("the driver of {0} is older than OpenCL 1.2, which Sinebank needs")]
    TooOld(String),
    #[error("the helper program that runs the driver could not start ({0})")]
    NoHelper(String),
    #[error("the driver crashed")]
    Crashed,
    #[error("the driver could not build Sinebank's program ({code_name})")]
    Build {
        code: i32,
        code_name: String,
        log: String,
    },
    #[error("the device ran out of memory ({0})")]
    OutOfMemory(FailedCall),
    #[error("the device ran out of memory (a frame is larger than its largest buffer)")]
    FrameTooLarge,
    #[error("the driver reported an error ({0})")]
    Call(FailedCall),
    #[error("the device gave wrong results")]
    WrongResults,
    #[error("the device has stopped answering")]
    Stalled,
    #[error("Sinebank could not run the device ({0})")]
    Internal(String),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{code_name} in {call}")]
pub struct FailedCall {
    pub call: String,
    pub code: i32,
    pub code_name: String,
}

impl DeviceError {
    /// Turns a panic, Sinebank's or a driver binding's, into an error.
    pub fn catch_panic<T>(work: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(Self::Internal("a panic on its device thread".into())))
    }
}

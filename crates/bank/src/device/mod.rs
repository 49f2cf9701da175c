//! The frame's sum on a device: everything but the driver, which is behind [`Backend`].

mod backend;
mod batch;
mod check;
mod engine;
mod error;
mod fake;
mod packing;
mod partition;

pub use backend::{
    Backend, BackendLimits, ExpansionJob, LAUNCH_TIMEOUT, Launch, LaunchSizes, LaunchTimes, Wait,
};
pub use engine::{Deferral, DeviceEngine, Rendered};
pub use error::{DeviceError, FailedCall};
pub use fake::FakeBackend;

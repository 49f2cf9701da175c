//! The frame's sum on an OpenCL device.

mod catalogue;
mod error;
mod list;

pub use catalogue::{device_list, device_list_if_ready};
pub use error::DeviceError;
pub use list::{DeviceInfo, DeviceKind, DeviceList};

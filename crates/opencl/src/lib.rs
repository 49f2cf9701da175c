//! The OpenCL back end. Every call to a driver is made in a helper process, so that a driver that
//! crashes or hangs takes nothing else with it.
//!
//! ```text
//! host/    runs in the DAW: starts the helper, and is a `Backend` that asks it
//! ipc/     between the two: the requests, the connection that carries them, and shared memory
//! driver/  runs in the helper, and is the only code that calls OpenCL
//! ```

mod driver;
mod host;
mod ipc;
mod list;
mod process_time;
mod scheduling;

pub use driver::{serve_if_asked, serve_if_asked_by};
pub use host::{
    HelperLease, PlainMethod, be_own_helper, device_list, device_list_if_ready, helper_program,
    open_engine, refresh_device_list, use_helper_script,
};
pub use ipc::Endpoint;
pub use list::{DeviceInfo, DeviceKind, DeviceList};
pub use process_time::ProcessTime;
pub use scheduling::{RaisedPriority, spawn_ordinary};
pub use sinebank_bank::DeviceError;

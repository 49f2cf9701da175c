//! Frames to samples, on a device or the CPU's other cores when they answer in time, and on the
//! audio thread when they do not.

mod backoff;
mod choice;
mod demand;
mod denormals;
mod dispatch;
mod exchange;
mod fallback;
mod handover;
mod host_pace;
mod link;
mod log;
mod pool;
mod report;
mod serving;
mod shedding;
mod speed_test;
mod status;
mod stream;
mod tally;
mod throttle;
mod timing;
mod worker;

pub use choice::DeviceChoice;
pub use demand::AUTO_GPU_FROM_OSCILLATORS;
pub(crate) use demand::auto_means_cpu;
pub use host_pace::HostPace;
pub use link::DeviceLink;
pub use sinebank_opencl::{
    DeviceError, DeviceInfo, DeviceKind, DeviceList, device_list, device_list_if_ready,
};
pub use speed_test::{BENCH_HOP, SpeedReport, SpeedRow, SpeedTest, median_us, race, time_cpu};
pub use status::{DeviceState, DeviceStatus, FrameCounts};
pub use stream::Renderer;
pub use timing::{Pacing, RenderTiming};

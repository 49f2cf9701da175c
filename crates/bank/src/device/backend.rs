//! What a driver must do: turn a buffer of packed frames into a buffer of blocks.
//!
//! Only plain data crosses this boundary, and the frames and blocks stay in the back end's own
//! memory. So that memory can be pinned, or shared with another process that holds the driver.

use super::error::DeviceError;
use serde::{Deserialize, Serialize};
use sinebank_kernel::Kernel;
use std::sync::Arc;
use std::time::Duration;

/// How long a launch may take before the device is given up.
pub const LAUNCH_TIMEOUT: Duration = Duration::from_secs(10);

/// How to wait for a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wait {
    /// Polls, and sleeps in between.
    Sleeping,
    /// The same, and from now on at a raised priority.
    Urgent,
    /// In the driver, which is quickest but may spin a core. Only for measuring.
    Blocking,
}

/// How a device wants one stream's work cut up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BackendLimits {
    /// Work-items in a group. A job's bins are a multiple of it, and a checksum covers this many
    /// samples.
    pub group_items: usize,
    /// As many jobs as keep the device busy to the end of a launch.
    pub wanted_jobs: usize,
    pub largest_buffer_words: usize,
}

impl BackendLimits {
    /// Well within a device's 32-bit indices.
    pub const MOST_BUFFER_WORDS: usize = 1 << 28;
    /// A GPU's `wanted_jobs` fill it this many times.
    pub const GPU_ROUNDS: usize = 32;
    const MOST_GROUP_ITEMS: usize = 1 << 10;
    const MOST_JOBS: usize = 1 << 20;

    /// Whether sizes can be worked out from them. They come from another process.
    pub fn is_sane(self) -> bool {
        (1..=Self::MOST_GROUP_ITEMS).contains(&self.group_items)
            && self.wanted_jobs <= Self::MOST_JOBS
            && self.largest_buffer_words <= Self::MOST_BUFFER_WORDS
    }
}

/// The size of one launch, or of the largest that the buffers must hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchSizes {
    pub upload_words: usize,
    /// Of voices and of copies together.
    pub jobs: usize,
    pub result_words: usize,
    /// One for each region of each copy, in all the frames. They never leave the device.
    pub records: usize,
    /// Of one frame: in a launch, those that its last expansion leaves, which are downloaded.
    pub phases: usize,
}

/// One frame's expansion, which turns its copies into records.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExpansionJob {
    /// Where its `ExpansionHeader` is in the upload.
    pub header_at: usize,
    pub copies: usize,
    /// For each value of `VoiceCopy::kernel` in use, the id of its kernel, if it has one.
    pub kernels: Vec<Option<u64>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    pub sizes: LaunchSizes,
    /// How many of the jobs are of voices. Those of copies follow them.
    pub voice_jobs: usize,
    /// In order. Each starts from the phases that the one before left, in this launch or the last.
    pub expansions: Vec<ExpansionJob>,
    /// How many phases to upload first, in place of the device's own.
    pub seed_phases: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LaunchTimes {
    /// From the start of the first kernel to the end of the last, by the device's clock.
    pub device: Duration,
    /// From asking for the launch until its results were there.
    pub round_trip: Duration,
    /// The processor time of the process that holds the driver, since this stream's last launch.
    pub driver_cpu: Duration,
}

/// One stream's connection to a device, made for one `FrameLayout`. `packing` defines the words in
/// both directions. No call waits for ever. After an error, only `invalidate` is called before the drop.
pub trait Backend {
    fn limits(&self) -> BackendLimits;

    /// Replaces the buffers. Their contents are lost.
    fn allocate(&mut self, sizes: LaunchSizes) -> Result<(), DeviceError>;

    /// The memory that frames are packed into. This must not call the driver.
    fn upload(&mut self) -> &mut [u32];

    /// The host's copy of the copies' phases. This must not call the driver.
    fn phases(&mut self) -> &mut [u32];

    /// Whether launches can use a user's kernel yet. If not, this has it built in the background.
    fn prepare_kernel(&mut self, kernel: &Arc<Kernel>) -> Result<bool, DeviceError>;

    /// Renders what is in `upload`, into `results` and `phases`.
    fn launch(&mut self, launch: &Launch, wait: Wait) -> Result<LaunchTimes, DeviceError>;

    /// What the last launch returned. It is checked before it is heard.
    fn results(&mut self) -> &[u32];

    /// The device failed or gave wrong results, so nothing cached for it should be used again.
    fn invalidate(&mut self) {}
}

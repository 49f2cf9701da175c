//! The plain method of `kernels/plain.cl`: the baseline for the bench.

use super::connection::{BUILD_TIMEOUT, Connection};
use crate::ipc::Request;
use crate::list::DeviceInfo;
use sinebank_bank::DeviceError;
use std::time::Duration;

pub struct PlainMethod {
    connection: Connection,
    device: DeviceInfo,
    hop_samples: usize,
}

impl PlainMethod {
    pub fn new(device: &DeviceInfo, hop_samples: usize) -> Result<Self, DeviceError> {
        Ok(Self {
            connection: Connection::open(|| true)?,
            device: device.clone(),
            hop_samples,
        })
    }

    /// An oscillator is its amplitude at the start and at the end, and its cycles per sample. Every
    /// hop must have as many. The time is from upload to download, within the helper.
    pub fn render_hop(
        &mut self,
        oscillators: &[[f32; 3]],
    ) -> Result<(Vec<f32>, Duration), DeviceError> {
        let request = Request::PlainHop {
            device: self.device.clone(),
            hop_samples: self.hop_samples,
            oscillators: oscillators.to_vec(),
        };
        self.connection.ask(&request, BUILD_TIMEOUT)
    }
}

//! The requests, and their form on a connection: a length, and that many bytes of JSON.

use crate::list::DeviceInfo;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sinebank_bank::{FrameLayout, Launch, LaunchSizes, Wait};
use std::io::{self, Read, Write};

/// The helper's first argument. The second is the host's `BUILD_ID`, and the helper's first message
/// is its own. It serves only if they are the same.
pub const SERVE_ARGUMENT: &str = "--serve-driver";
pub const BUILD_ID: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOURCE_HASH"));
/// Room for the longest user's kernel, and for the longest span's window compensation.
pub const MAX_MESSAGE_BYTES: usize = 4 << 20;

/// Each but `Invalidate` has one answer: a `Result` of the type named here, or a `DeviceError`.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// `DeviceList`.
    List,
    /// `BackendLimits`. The next four are for the stream that this opens.
    Open(DeviceInfo, FrameLayout),
    /// `()`. The stream's new `SharedWords` follow the request.
    Allocate(LaunchSizes),
    /// `KernelState`.
    PrepareKernel {
        id: u64,
        source: Option<String>,
    },
    /// `LaunchTimes`.
    Launch(Launch, Wait),
    Invalidate,
    /// The samples of one hop by the plain method, and the `Duration` that it took.
    PlainHop {
        device: DeviceInfo,
        hop_samples: usize,
        oscillators: Vec<[f32; 3]>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum KernelState {
    NeedsSource,
    /// This one, or another that comes first.
    Building,
    Built,
}

/// In one write, so that the reader wakes once.
pub fn write_message(endpoint: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_vec(message)?;
    endpoint.write_all(&[&(json.len() as u32).to_le_bytes(), &json[..]].concat())
}

/// What is too long, or is no `T`, is `InvalidData`.
pub fn read_message<T: DeserializeOwned>(endpoint: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    endpoint.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_MESSAGE_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut json = vec![0; length];
    endpoint.read_exact(&mut json)?;
    serde_json::from_slice(&json).map_err(|_| io::ErrorKind::InvalidData.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use io::ErrorKind::{InvalidData, UnexpectedEof};

    #[test]
    fn a_message_comes_back_whole_and_a_wrong_length_is_refused() {
        let mut bytes = Vec::new();
        write_message(&mut bytes, &[0.1f32, 3e-20]).unwrap();
        let read = |bytes: &[u8]| read_message::<[f32; 2]>(&mut &*bytes).map_err(|it| it.kind());
        assert_eq!(read(&bytes), Ok([0.1, 3e-20]));
        assert_eq!(read(&bytes[..9]), Err(UnexpectedEof));
        bytes[0] -= 1;
        assert_eq!(read(&bytes), Err(InvalidData));
        bytes[3] = 0xff;
        assert_eq!(read(&bytes), Err(InvalidData));
    }
}

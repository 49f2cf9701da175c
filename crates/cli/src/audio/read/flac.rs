//! Two kinds of FLAC file that Symphonia's demuxer cannot read: an empty one, and one with
//! other bytes after its last frame.

use crate::audio::source::{ReadAt, Source};
use crate::audio::{AudioFormat, Depth};
use anyhow::Result;
use flac_codec::metadata::{BlockList, Metadata};
use std::io::{BufRead, BufReader};
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

const MAX_FRAME_BYTES: u64 = 1 << 24;

pub fn format_if_empty(file: &Source) -> Option<AudioFormat> {
    let mut file = BufReader::new(file.clone());
    let header = BlockList::read(&mut file).ok()?;
    (header.total_samples().is_none() && file.fill_buf().ok()?.is_empty()).then(|| AudioFormat {
        sample_rate_hz: header.sample_rate(),
        channels: header.channel_count().into(),
        channel_mask: header.channel_mask().into(),
        depth: Depth::holding(header.bits_per_sample()),
    })
}

/// The bytes that the demuxer has not delivered. It silently drops a frame that fails its CRC,
/// and so a sound last frame with other bytes after it. Only the file's MD5 tells the two apart.
pub struct Rest {
    file: Source,
    start: u64,
    pub was_decoded: bool,
}

impl Rest {
    pub fn new(file: &Source, first_frame_at: u64) -> Self {
        Self {
            file: file.clone(),
            start: first_frame_at,
            was_decoded: false,
        }
    }

    /// Passes each packet on, and after the last makes one of any bytes that are left.
    pub fn follow(&mut self, mut packet: Option<Packet>) -> Result<Option<Packet>> {
        if let Some(packet) = &packet {
            self.start += packet.data.len() as u64;
        } else if !self.was_decoded {
            let rest = self.file.bytes_at(self.start, MAX_FRAME_BYTES)?;
            self.was_decoded = !rest.is_empty();
            packet =
                (self.was_decoded).then(|| Packet::new(0, Timestamp::ZERO, Duration::ZERO, rest));
        }
        Ok(packet)
    }
}

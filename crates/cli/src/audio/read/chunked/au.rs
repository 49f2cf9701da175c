//! The header of Sun's and NeXT's AU.

use super::chunks::is_stand_in;
use super::layout::{Layout, Pcm, SampleEncoding};
use crate::audio::fields::Fields;
use crate::audio::read::codec::unsupported;
use crate::audio::read::stream::StatedLength;
use crate::audio::{Metadata, Source};
use anyhow::{Result, ensure};

pub fn read(file: &Source) -> Result<Layout> {
    let header = file.bytes_at(0, 24)?;
    let header = Fields::big_endian(&header);
    let (data, stated_bytes) = (file.part(header.uint(4, 4)..u64::MAX), header.uint(8, 4));
    ensure!(
        header.bytes.len() == 24 && (is_stand_in(stated_bytes) || data.length()? >= stated_bytes),
        "it is truncated"
    );
    let (kind, bits) = match header.uint(12, 4) {
        1 => (Pcm::MuLaw, 8),
        code @ 2..=5 => (Pcm::Signed, 8 * (code - 1)),
        6 => (Pcm::Float, 32),
        7 => (Pcm::Float, 64),
        27 => (Pcm::ALaw, 8),
        23..=26 => return Err(unsupported("G.72x ADPCM")),
        code => return Err(unsupported(&format!("AU's encoding {code}"))),
    };
    let channels = header.uint(20, 4).min(u16::MAX.into()) as u16;
    Ok(Layout {
        data,
        encoding: SampleEncoding::pcm(kind, bits, true, channels)?,
        sample_rate_hz: header.uint(16, 4) as u32,
        channels,
        channel_mask: 0,
        length: StatedLength::default(),
        metadata: Metadata::default(),
        warnings: Vec::new(),
    })
}

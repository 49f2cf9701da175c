//! The headers of AIFF and AIFF-C.

use super::caf::channel_mask;
use super::chunks::{self, Chunks};
use super::layout::{Layout, Pcm, SampleEncoding};
use crate::audio::fields::Fields;
use crate::audio::read::codec::unsupported;
use crate::audio::read::stream::StatedLength;
use crate::audio::{Metadata, Source};
use anyhow::Result;

pub fn read(file: &Source) -> Result<Layout> {
    let wanted = [&[b"COMM", b"CHAN"][..], &Metadata::AIFF_CHUNKS].concat();
    let chunks = Chunks::read(file, &chunks::AIFF, &wanted)?;
    let common = chunks.require(b"COMM")?;
    let (channels, bits) = (common.uint(0, 2) as u16, common.uint(6, 2));
    let pcm = |kind, bits, is_big_endian| SampleEncoding::pcm(kind, bits, is_big_endian, channels);
    let encoding = match &common.slice(18, 4).to_ascii_lowercase()[..] {
        b"" | b"\0\0\0\0" | b"none" | b"twos" | b"in24" | b"in32" => pcm(Pcm::Signed, bits, true)?,
        b"sowt" | b"42n1" | b"42ni" | b"23ni" => pcm(Pcm::Signed, bits, false)?,
        b"raw " => pcm(Pcm::Unsigned, bits, true)?,
        b"fl32" => pcm(Pcm::Float, 32, true)?,
        b"fl64" => pcm(Pcm::Float, 64, true)?,
        b"alaw" => pcm(Pcm::ALaw, 8, true)?,
        b"ulaw" => pcm(Pcm::MuLaw, 8, true)?,
        b"ima4" => SampleEncoding::ima4(channels),
        other => {
            let name = other.escape_ascii();
            return Err(unsupported(&format!("AIFF's encoding `{name}`")));
        }
    };
    // An 80-bit float: the exponent, then 64 bits that begin with the units.
    let rate_hz = common.uint(10, 8) as f64 * 2f64.powi(common.uint(8, 2) as i32 - 16383 - 63);
    let offset_bytes = Fields::big_endian(&chunks.data.bytes_at(0, 4)?).uint(0, 4);
    let (mut metadata, mut warnings) = (Metadata::default(), chunks.warnings.clone());
    if let Err(error) = metadata.read_aiff_chunks(&Vec::from_iter(chunks.all())) {
        warnings.push(format!("its tags are not carried over ({error})"));
    }
    Ok(Layout {
        data: chunks.data.part(8 + offset_bytes..u64::MAX),
        encoding,
        sample_rate_hz: rate_hz.round() as u32,
        channels,
        channel_mask: channel_mask(chunks.get(b"CHAN"), channels, &mut warnings),
        length: StatedLength::default(),
        metadata,
        warnings,
    })
}

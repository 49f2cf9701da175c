//! The headers of WAV, RF64 and Wave64.

use super::chunks::{Chunks, Dialect};
use super::layout::{Layout, Pcm, SampleEncoding};
use crate::audio::read::codec::unsupported;
use crate::audio::read::stream::StatedLength;
use crate::audio::{Metadata, Source};
use anyhow::Result;
use symphonia::core::codecs::audio::well_known::*;

const EXTENSIBLE: u64 = 0xFFFE;

pub fn read(file: &Source, dialect: &Dialect) -> Result<Layout> {
    let wanted = [&[b"fmt ", b"fact", b"ds64"][..], &Metadata::WAVE_CHUNKS].concat();
    let chunks = Chunks::read(file, dialect, &wanted)?;
    let format = chunks.require(b"fmt ")?;
    let (channels, block_bytes) = (format.uint(2, 2) as u16, format.uint(12, 2));
    let (tag, channel_mask) = match format.uint(0, 2) {
        // The tag is one half of a GUID's first field; big-endian writers differ on which.
        EXTENSIBLE => (format.uint(24, 2) | format.uint(26, 2), format.uint(20, 4)),
        tag => (tag, 0),
    };
    // A sample can have more room than bits, as with 24 in 4 bytes.
    let channel_bytes = block_bytes / u64::from(channels.max(1));
    let bits = match (format.uint(14, 2), channel_bytes) {
        (17..=24, 4) => 32,
        (bits, _) => bits,
    };
    let pcm = |kind| SampleEncoding::pcm(kind, bits, dialect.is_big_endian, channels);
    let adpcm = |codec, header_bytes, header_samples| {
        let samples = 2 * channel_bytes.saturating_sub(header_bytes) + header_samples;
        SampleEncoding::blocks(codec, block_bytes, samples)
    };
    let encoding = match tag {
        0x01 if bits <= 8 => pcm(Pcm::Unsigned)?,
        0x01 => pcm(Pcm::Signed)?,
        0x03 => pcm(Pcm::Float)?,
        0x06 => pcm(Pcm::ALaw)?,
        0x07 => pcm(Pcm::MuLaw)?,
        0x02 => adpcm(CODEC_ID_ADPCM_MS, 7, 2),
        0x11 if bits == 4 => adpcm(CODEC_ID_ADPCM_IMA_WAV, 4, 1),
        0x50 | 0x55 => SampleEncoding::blocks(CODEC_ID_MP3, 0, 0),
        0x31 => return Err(unsupported("GSM 06.10")),
        0x14 | 0x40 | 0x45 | 0x64 | 0x65 | 0x28F => return Err(unsupported("G.72x ADPCM")),
        0x674F..=0x6771 => return Err(unsupported("Vorbis inside WAV")),
        _ => return Err(unsupported(&format!("WAV's encoding {tag:#06X}"))),
    };
    let (mut metadata, mut warnings) = (Metadata::default(), chunks.warnings.clone());
    for (id, body) in chunks.all() {
        if let Err(error) = metadata.read_wave_chunk(id, body) {
            warnings.push(format!("its tags are not carried over ({error})"));
        }
    }
    Ok(Layout {
        encoding,
        sample_rate_hz: format.uint(4, 4) as u32,
        channels,
        channel_mask: channel_mask as u32,
        length: StatedLength {
            samples: chunks.get(b"fact").map(|fact| fact.uint(0, 4)),
            ..StatedLength::default()
        },
        metadata,
        warnings,
        data: chunks.data,
    })
}

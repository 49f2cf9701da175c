//! The header of Apple's Core Audio Format.

use super::chunks::{self, Chunks};
use super::layout::{Layout, Packing, Pcm, SampleEncoding};
use crate::audio::fields::Fields;
use crate::audio::read::codec::unsupported;
use crate::audio::read::mpeg::MAX_AAC_PADDING_SAMPLES;
use crate::audio::read::stream::StatedLength;
use crate::audio::{Metadata, Source};
use anyhow::Result;
use symphonia::core::codecs::audio::well_known::*;

pub fn read(file: &Source) -> Result<Layout> {
    let wanted = [b"desc", b"chan", b"kuki", b"pakt", b"info"];
    let chunks = Chunks::read(file, &chunks::CAF, &wanted)?;
    let description = chunks.require(b"desc")?;
    let channels = description.uint(24, 4).min(u16::MAX.into()) as u16;
    let flags = description.uint(12, 4);
    let (is_float, is_big_endian) = (flags & 1 != 0, flags & 2 == 0);
    let bits = 8 * description.uint(16, 4) / u64::from(channels.max(1));
    let pcm = |kind| SampleEncoding::pcm(kind, bits, is_big_endian, channels);
    let mut length = StatedLength::default();
    let mut listed = |codec, setup| -> Result<_> {
        let table = chunks.require(b"pakt")?;
        length = StatedLength {
            delay_samples: table.uint(16, 4),
            samples: Some(table.uint(8, 8)),
            max_padding_samples: table.uint(20, 4).max(MAX_AAC_PADDING_SAMPLES),
            // ffmpeg counts the last packet as full.
            is_promise: false,
        };
        Ok(SampleEncoding {
            codec,
            packing: Packing::Listed(packet_sizes(table).into_iter()),
            bits: None,
            setup,
        })
    };
    let encoding = match description.slice(8, 4) {
        b"lpcm" if is_float => pcm(Pcm::Float)?,
        b"lpcm" => pcm(Pcm::Signed)?,
        b"alaw" => pcm(Pcm::ALaw)?,
        b"ulaw" => pcm(Pcm::MuLaw)?,
        b"ima4" => SampleEncoding::ima4(channels),
        b"alac" => {
            // Older writers wrap the 24 bytes that matter in two atoms.
            let cookie = chunks.require(b"kuki")?;
            let start = if cookie.slice(4, 4) == b"frma" { 24 } else { 0 };
            listed(CODEC_ID_ALAC, Some(cookie.slice(start, 24).into()))?
        }
        b"aac " => listed(CODEC_ID_AAC, None)?,
        b".mp3" | b".mp2" => SampleEncoding::blocks(CODEC_ID_MP3, 0, 0),
        other => {
            let name = other.escape_ascii();
            return Err(unsupported(&format!("CAF's encoding `{name}`")));
        }
    };
    let (mut metadata, mut warnings) = (Metadata::default(), chunks.warnings.clone());
    if let Some(info) = chunks.get(b"info") {
        metadata.read_caf_info(info);
    }
    Ok(Layout {
        data: chunks.data.part(4..u64::MAX),
        encoding,
        sample_rate_hz: f64::from_bits(description.uint(0, 8)).round() as u32,
        channels,
        channel_mask: channel_mask(chunks.get(b"chan"), channels, &mut warnings),
        length,
        metadata,
        warnings,
    })
}

/// Each is written seven bits to a byte, with the top bit set on all but the last.
fn packet_sizes(table: Fields) -> Vec<u64> {
    let sizes = table.skip(24).bytes.split_inclusive(|byte| byte & 128 == 0);
    let size = |bytes: &[u8]| {
        bytes
            .iter()
            .fold(0, |n, byte| n << 7 | u64::from(byte & 127))
    };
    sizes.take(table.uint(0, 8) as usize).map(size).collect()
}

/// Core Audio's channel layout, which AIFF has too, where WAV has the same speakers in that order.
pub fn channel_mask(layout: Option<Fields>, channels: u16, warnings: &mut Vec<String>) -> u32 {
    let Some(layout) = layout.filter(|_| channels > 2) else {
        return 0;
    };
    match layout.uint(0, 2) {
        1 => layout.uint(4, 4) as u32,
        108 | 132 => 0x33,
        113 => 0x7,
        115 => 0x107,
        117 => 0x607,
        121 => 0x60F,
        133 => 0xB,
        _ => {
            warnings.push("its speaker layout is not carried over; the order is kept".into());
            0
        }
    }
}

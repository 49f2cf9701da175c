//! What a header says: where the samples are, and how they are stored.

use crate::audio::read::codec::unsupported;
use crate::audio::read::stream::StatedLength;
use crate::audio::{Metadata, Source};
use anyhow::Result;
use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::*;

pub struct Layout {
    pub data: Source,
    pub encoding: SampleEncoding,
    pub sample_rate_hz: u32,
    pub channels: u16,
    pub channel_mask: u32,
    pub length: StatedLength,
    pub metadata: Metadata,
    pub warnings: Vec<String>,
}

pub struct SampleEncoding {
    pub codec: AudioCodecId,
    pub packing: Packing,
    /// Of integer PCM.
    pub bits: Option<u32>,
    /// The codec's own header.
    pub setup: Option<Box<[u8]>>,
}

#[derive(Clone)]
pub enum Packing {
    /// All alike, each with every channel.
    Blocks { bytes: u64, samples: u64 },
    /// The bytes in each packet.
    Listed(std::vec::IntoIter<u64>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pcm {
    Signed,
    Unsigned,
    Float,
    ALaw,
    MuLaw,
}

impl SampleEncoding {
    /// A sample of fewer bits, such as 20, stands at the top of its bytes and reads as if it had all.
    pub fn pcm(kind: Pcm, bits: u64, is_big_endian: bool, channels: u16) -> Result<Self> {
        let bytes = bits.div_ceil(8);
        let by_order = match (kind, bytes) {
            (Pcm::ALaw, _) => return Ok(Self::blocks(CODEC_ID_PCM_ALAW, channels.into(), 1)),
            (Pcm::MuLaw, _) => return Ok(Self::blocks(CODEC_ID_PCM_MULAW, channels.into(), 1)),
            (Pcm::Unsigned, 1) => [CODEC_ID_PCM_U8; 2],
            (Pcm::Signed, 1) => [CODEC_ID_PCM_S8; 2],
            (Pcm::Signed, 2) => [CODEC_ID_PCM_S16LE, CODEC_ID_PCM_S16BE],
            (Pcm::Signed, 3) => [CODEC_ID_PCM_S24LE, CODEC_ID_PCM_S24BE],
            (Pcm::Signed, 4) => [CODEC_ID_PCM_S32LE, CODEC_ID_PCM_S32BE],
            (Pcm::Float, 4) => [CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F32BE],
            (Pcm::Float, 8) => [CODEC_ID_PCM_F64LE, CODEC_ID_PCM_F64BE],
            (Pcm::Float, _) => return Err(unsupported(&format!("{bits}-bit float"))),
            _ => return Err(unsupported(&format!("{bits}-bit PCM"))),
        };
        let codec = by_order[usize::from(is_big_endian)];
        Ok(Self {
            bits: Some(8 * bytes as u32),
            ..Self::blocks(codec, bytes * u64::from(channels), 1)
        })
    }

    pub fn blocks(codec: AudioCodecId, bytes: u64, samples: u64) -> Self {
        Self {
            codec,
            packing: Packing::Blocks { bytes, samples },
            bits: None,
            setup: None,
        }
    }

    /// Apple's IMA ADPCM.
    pub fn ima4(channels: u16) -> Self {
        Self::blocks(CODEC_ID_ADPCM_IMA_QT, 34 * u64::from(channels), 64)
    }
}

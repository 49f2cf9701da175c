//! How each kind of header says that its samples are stored.

use super::chunks::Chunks;
use crate::audio::fields::Fields;
use crate::audio::format::unsupported;
use crate::audio::read::length::MAX_AAC_PADDING_SAMPLES;
use anyhow::{Result, ensure};
use symphonia::core::audio::Channels;
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters};
use symphonia::core::formats::Track;

pub const PACKET_SAMPLES: u64 = 4096;

const A_LAW: Encoding = Encoding::Pcm(CODEC_ID_PCM_ALAW, 1);
const MU_LAW: Encoding = Encoding::Pcm(CODEC_ID_PCM_MULAW, 1);
const UNSIGNED: Encoding = Encoding::Pcm(CODEC_ID_PCM_U8, 1);
const APPLE_IMA: Encoding = Encoding::Adpcm(CODEC_ID_ADPCM_IMA_QT, 34, 64);

enum Encoding {
    /// With the bytes in a sample.
    Pcm(AudioCodecId, u64),
    /// With the bytes and the samples in one channel of a block.
    Adpcm(AudioCodecId, u64, u64),
    /// CAF's table gives the size of each packet.
    Listed(AudioCodecId),
    Mpeg,
}

pub enum Packing {
    /// All alike, each with every channel.
    Blocks { bytes: u64, samples: u64 },
    /// The bytes in each packet.
    Listed(std::vec::IntoIter<u64>),
}

/// `None` for MPEG audio, whose frames describe themselves.
pub fn describe(chunks: &Chunks, data_bytes: Option<u64>) -> Result<Option<(Track, Packing)>> {
    let (encoding, rate_hz, channels) = match chunks.signature() {
        "FORM" => aiff(chunks.require("COMM")?),
        "caff" => caf(chunks.require("desc")?),
        ".snd" => au(chunks.require(".snd")?),
        _ => wave(chunks.require("fmt ")?),
    }?;
    ensure!(channels > 0, "its header gives it 0 channels");
    let (mut track, mut parameters) = (Track::new(0), AudioCodecParameters::new());
    parameters
        .with_sample_rate(rate_hz.round() as u32)
        .with_channels(Channels::Discrete(channels.min(u16::MAX.into()) as u16));
    let mut blocks = |codec, bits: u64, channel_bytes: u64, samples: u64| {
        parameters
            .for_codec(codec)
            .with_bits_per_sample(bits as u32)
            .with_frames_per_block(samples)
            .with_max_frames_per_packet(PACKET_SAMPLES.next_multiple_of(samples));
        let bytes = channels * channel_bytes;
        // A count of samples serves only to trim the last block.
        let found = data_bytes.map(|found| found / bytes * samples);
        let is_in_last_block = |it: &u64| found.is_some_and(|found| found.abs_diff(*it) < samples);
        let stated = chunks.get("fact").map(|fact| fact.uint(0, 4));
        track.num_frames = stated.filter(is_in_last_block).or(found);
        track.with_padding(samples as u32 - 1);
        Packing::Blocks { bytes, samples }
    };
    let packing = match encoding {
        Encoding::Pcm(codec @ (CODEC_ID_PCM_ALAW | CODEC_ID_PCM_MULAW), _) => {
            blocks(codec, 16, 1, 1)
        }
        Encoding::Pcm(codec, bytes) => blocks(codec, 8 * bytes, bytes, 1),
        Encoding::Adpcm(codec, bytes, samples) => blocks(codec, 16, bytes, samples),
        Encoding::Listed(codec) => packet_table(chunks, &mut track, parameters.for_codec(codec))?,
        Encoding::Mpeg => return Ok(None),
    };
    track.with_codec_params(CodecParameters::Audio(parameters));
    Ok(Some((track, packing)))
}

/// A sample of fewer bits, such as 20, stands at the top of its bytes and reads as if it had all.
fn pcm(is_float: bool, bits: u64, is_big_endian: bool) -> Result<Encoding> {
    let bytes = bits.div_ceil(8);
    let by_order = match (is_float, bytes) {
        (false, 1) => [CODEC_ID_PCM_S8; 2],
        (false, 2) => [CODEC_ID_PCM_S16LE, CODEC_ID_PCM_S16BE],
        (false, 3) => [CODEC_ID_PCM_S24LE, CODEC_ID_PCM_S24BE],
        (false, 4) => [CODEC_ID_PCM_S32LE, CODEC_ID_PCM_S32BE],
        (true, 4) => [CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F32BE],
        (true, 8) => [CODEC_ID_PCM_F64LE, CODEC_ID_PCM_F64BE],
        (false, _) => return Err(unsupported(format!("{bits}-bit PCM"))),
        (true, _) => return Err(unsupported(format!("{bits}-bit float"))),
    };
    Ok(Encoding::Pcm(by_order[usize::from(is_big_endian)], bytes))
}

/// Like `aiff`, `caf` and `au`, gives the sample rate and the channels too.
fn wave(format: Fields) -> Result<(Encoding, f64, u64)> {
    let channels = format.uint(2, 2);
    let tag = match format.uint(0, 2) {
        // The tag is one half of a GUID's first field; big-endian writers differ on which.
        0xFFFE => format.uint(24, 2) | format.uint(26, 2),
        tag => tag,
    };
    // A sample can have more room than bits, as with 24 in 4 bytes.
    let (bits, bytes) = match (format.uint(14, 2), format.uint(12, 2) / channels.max(1)) {
        (17..=24, 4) => (32, 4),
        both => both,
    };
    let encoding = match (tag, bits, bytes) {
        (0x01, 1..=8, _) => UNSIGNED,
        (0x01 | 0x03, ..) => pcm(tag == 0x03, bits, format.is_big_endian)?,
        (0x06, ..) => A_LAW,
        (0x07, ..) => MU_LAW,
        (0x02, _, 7..) => Encoding::Adpcm(CODEC_ID_ADPCM_MS, bytes, 2 * (bytes - 7) + 2),
        (0x11, 4, 4..) => Encoding::Adpcm(CODEC_ID_ADPCM_IMA_WAV, bytes, 2 * (bytes - 4) + 1),
        (0x50 | 0x55, ..) => Encoding::Mpeg,
        (0x31, ..) => return Err(unsupported("GSM 06.10")),
        (0x14 | 0x40 | 0x45 | 0x64 | 0x65 | 0x28F, ..) => return Err(unsupported("G.72x ADPCM")),
        (0x674F..=0x6771, ..) => return Err(unsupported("Vorbis inside WAV")),
        _ => return Err(unsupported(format!("WAV's encoding {tag:#06X}"))),
    };
    Ok((encoding, format.uint(4, 4) as f64, channels))
}

fn aiff(common: Fields) -> Result<(Encoding, f64, u64)> {
    let bits = common.uint(6, 2);
    let encoding = match &common.slice(18, 4).to_ascii_lowercase()[..] {
        b"" | b"\0\0\0\0" | b"none" | b"twos" | b"in24" | b"in32" => pcm(false, bits, true)?,
        b"sowt" | b"42n1" | b"42ni" | b"23ni" => pcm(false, bits, false)?,
        b"fl32" => pcm(true, 32, true)?,
        b"fl64" => pcm(true, 64, true)?,
        b"raw " if bits <= 8 => UNSIGNED,
        name => apple_compression(name)?,
    };
    // An 80-bit float: the exponent, then 64 bits that begin with the units.
    let rate_hz = common.uint(10, 8) as f64 * 2f64.powi(common.uint(8, 2) as i32 - 16383 - 63);
    Ok((encoding, rate_hz, common.uint(0, 2)))
}

fn caf(description: Fields) -> Result<(Encoding, f64, u64)> {
    let (flags, channels) = (description.uint(12, 4), description.uint(24, 4));
    let bits = 8 * description.uint(16, 4) / channels.max(1);
    let encoding = match description.slice(8, 4) {
        b"lpcm" => pcm(flags & 1 != 0, bits, flags & 2 == 0)?,
        b"alac" => Encoding::Listed(CODEC_ID_ALAC),
        b"aac " => Encoding::Listed(CODEC_ID_AAC),
        b".mp3" | b".mp2" => Encoding::Mpeg,
        name => apple_compression(name)?,
    };
    Ok((encoding, f64::from_bits(description.uint(0, 8)), channels))
}

fn apple_compression(name: &[u8]) -> Result<Encoding> {
    match name {
        b"alaw" => Ok(A_LAW),
        b"ulaw" => Ok(MU_LAW),
        b"ima4" => Ok(APPLE_IMA),
        _ => Err(unsupported(format!("encoded as `{}`", name.escape_ascii()))),
    }
}

fn au(header: Fields) -> Result<(Encoding, f64, u64)> {
    let encoding = match header.uint(12, 4) {
        1 => MU_LAW,
        code @ 2..=5 => pcm(false, 8 * (code - 1), true)?,
        code @ 6..=7 => pcm(true, 32 * (code - 5), true)?,
        27 => A_LAW,
        23..=26 => return Err(unsupported("G.72x ADPCM")),
        code => return Err(unsupported(format!("AU's encoding {code}"))),
    };
    Ok((encoding, header.uint(16, 4) as f64, header.uint(20, 4)))
}

fn packet_table(
    chunks: &Chunks,
    track: &mut Track,
    parameters: &mut AudioCodecParameters,
) -> Result<Packing> {
    if parameters.codec == CODEC_ID_ALAC {
        // Older writers wrap the 24 bytes that matter in two atoms.
        let cookie = chunks.require("kuki")?;
        let start = if cookie.slice(4, 4) == b"frma" { 24 } else { 0 };
        parameters.with_extra_data(cookie.slice(start, 24).into());
    }
    let table = chunks.require("pakt")?;
    track
        .with_num_frames(table.uint(8, 8))
        .with_delay(table.uint(16, 4) as u32)
        .with_padding(MAX_AAC_PADDING_SAMPLES.max(table.uint(20, 4) as u32));
    // Each size is written seven bits to a byte, with the top bit set on all but the last.
    let sizes = table.skip(24).bytes.split_inclusive(|byte| byte & 128 == 0);
    let size = |bytes: &[u8]| bytes.iter().fold(0, |n, it| n << 7 | u64::from(it & 127));
    let sizes = Vec::from_iter(sizes.take(table.uint(0, 8) as usize).map(size));
    Ok(Packing::Listed(sizes.into_iter()))
}

//! Writes WAV, which becomes RF64 past 4 GB.

use super::Encoding;
use super::quantiser::Quantiser;
use crate::audio::metadata::chunk;
use crate::audio::{AudioFormat, Block, Depth};
use anyhow::{Result, ensure};
use std::io::{Seek, Write};

/// A file that is expected to stay below this gets the plainest header, with no room for RF64's.
const SMALL_FILE_BYTES: u64 = 1 << 28;
const EXTENSIBLE: u16 = 0xFFFE;
/// What follows the format's tag in its GUID.
const GUID_TAIL: &[u8] = b"\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71";

/// Its length does not depend on the sizes.
fn header(encoding: &Encoding, data_bytes: u64, file_bytes: u64) -> Result<Vec<u8>> {
    let (format, form_bytes) = (encoding.format, file_bytes.saturating_sub(8));
    let samples = data_bytes / u64::from(frame_bytes(format));
    let is_small = |samples| samples < SMALL_FILE_BYTES / u64::from(frame_bytes(format));
    let has_room_for_rf64 = !encoding.expected_samples.is_some_and(is_small);
    let is_rf64 = form_bytes >= u64::from(u32::MAX);
    ensure!(
        has_room_for_rf64 || !is_rf64,
        "it is over 4 GB, and far longer than its input said; write a .flac instead"
    );
    let size = |size: u64| if is_rf64 { u32::MAX } else { size as u32 }.to_le_bytes();
    let id = if is_rf64 { b"RF64" } else { b"RIFF" };
    let mut bytes = [id, &size(form_bytes), b"WAVE"].map(|it| *it).concat();
    if is_rf64 {
        let sizes = [form_bytes, data_bytes, samples].map(u64::to_le_bytes);
        bytes.extend(chunk(b"ds64", &[&sizes.concat(), &[0; 4][..]].concat()));
    } else if has_room_for_rf64 {
        bytes.extend(chunk(b"JUNK", &[0; 28]));
    }
    bytes.extend(chunk(b"fmt ", &describe(format)));
    if format.depth == Depth::Float {
        bytes.extend(chunk(b"fact", &size(samples)));
    }
    if let Some(broadcast) = &encoding.metadata.broadcast {
        bytes.extend(chunk(b"bext", broadcast));
    }
    bytes.extend([*b"data", size(data_bytes)].concat());
    Ok(bytes)
}

fn frame_bytes(format: AudioFormat) -> u16 {
    format.channels as u16 * format.depth.bits() / 8
}

fn describe(format: AudioFormat) -> Vec<u8> {
    let (is_plain, bits) = (format.is_mono_or_stereo(), format.depth.bits());
    let tag: u16 = if format.depth == Depth::Float { 3 } else { 1 };
    let bytes_per_second = format.sample_rate_hz * u32::from(frame_bytes(format));
    let mut bytes = Vec::new();
    bytes.extend(if is_plain { tag } else { EXTENSIBLE }.to_le_bytes());
    bytes.extend((format.channels as u16).to_le_bytes());
    bytes.extend(format.sample_rate_hz.to_le_bytes());
    bytes.extend(bytes_per_second.to_le_bytes());
    bytes.extend(frame_bytes(format).to_le_bytes());
    bytes.extend(bits.to_le_bytes());
    if !is_plain {
        bytes.extend([22, bits].map(u16::to_le_bytes).concat());
        bytes.extend(format.channel_mask.to_le_bytes());
        bytes.extend([&tag.to_le_bytes(), GUID_TAIL].concat());
    } else if format.depth == Depth::Float {
        bytes.extend([0, 0]);
    }
    bytes
}

pub fn write(
    mut out: impl Write + Seek,
    encoding: &Encoding,
    blocks: impl Iterator<Item = Result<Block>>,
) -> Result<()> {
    let format = encoding.format;
    let mut quantiser = Quantiser::new(format.depth.bits());
    let trailer = encoding.metadata.to_wave_chunks(format.sample_rate_hz)?;
    out.write_all(&header(encoding, 0, 0)?)?;
    let mut data_bytes = 0;
    for block in blocks {
        let bytes = encode(&block?, format.depth, &mut quantiser);
        out.write_all(&bytes)?;
        data_bytes += bytes.len() as u64;
    }
    out.write_all(&[0][..data_bytes as usize % 2])?;
    out.write_all(&trailer)?;
    let file_bytes = out.stream_position()?;
    out.rewind()?;
    Ok(out.write_all(&header(encoding, data_bytes, file_bytes)?)?)
}

fn encode(block: &Block, depth: Depth, quantiser: &mut Quantiser) -> Vec<u8> {
    fn low_bytes<const N: usize>(samples: &[i32], offset: i32) -> Vec<u8> {
        let low =
            |sample: &i32| std::array::from_fn(|byte| ((sample + offset) >> (8 * byte)) as u8);
        Vec::<[u8; N]>::from_iter(samples.iter().map(low)).into_flattened()
    }
    match depth {
        Depth::Int8 => low_bytes::<1>(quantiser.interleave(block), 128),
        Depth::Int16 => low_bytes::<2>(quantiser.interleave(block), 0),
        Depth::Int24 => low_bytes::<3>(quantiser.interleave(block), 0),
        Depth::Int32 => low_bytes::<4>(quantiser.interleave(block), 0),
        Depth::Float => float_bytes(block),
    }
}

/// Interleaved and little-endian.
pub fn float_bytes(block: &Block) -> Vec<u8> {
    let mut samples = vec![[0; 4]; block.len() * block[0].len()];
    for (index, channel) in block.iter().enumerate() {
        for (frame, sample) in samples.chunks_exact_mut(block.len()).zip(channel) {
            frame[index] = sample.to_le_bytes();
        }
    }
    samples.into_flattened()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::{Container, Metadata, Reader, Source};

    #[test]
    fn past_4_gb_the_header_is_rf64s_and_no_longer() {
        let format = AudioFormat {
            sample_rate_hz: 48_000,
            channels: 2,
            channel_mask: 0,
            depth: Depth::Float,
        };
        let samples = 600_000_000;
        let encoding = &Encoding {
            container: Container::Wav,
            format,
            metadata: Metadata::default(),
            expected_samples: Some(samples),
        };
        let header_bytes = header(encoding, 0, 0).unwrap().len();
        let file_bytes = header_bytes as u64 + 8 * samples;
        let bytes = header(encoding, 8 * samples, file_bytes).unwrap();
        assert_eq!((&bytes[..4], bytes.len()), (&b"RF64"[..], header_bytes));

        // The samples are a hole in the file, which takes no space.
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(&bytes).unwrap();
        file.as_file().set_len(file_bytes).unwrap();
        let reader = Reader::open(&Source::open(file.path()).unwrap()).unwrap();
        assert_eq!(reader.expected_samples, Some(samples));
        assert!(reader.warnings.is_empty());
    }
}

//! Encodes WAV and FLAC.

use super::quantiser::{Clipping, Quantiser};
use super::{AudioFormat, Block, Container, Depth};
use anyhow::{Result, ensure};
use flac_codec::encode::{FlacSampleWriter, Options};
use std::fs::File;
use std::io::{BufWriter, Write};

/// WAV counts its bytes in 32 bits, header included.
const MAX_WAV_DATA_BYTES: u64 = u32::MAX as u64 - 128;
const BUFFER_BYTES: usize = 1 << 18;

pub fn check_length(container: Container, format: AudioFormat, samples: u64) -> Result<()> {
    let bytes = samples.saturating_mul(format.channels as u64 * u64::from(format.depth.bits() / 8));
    ensure!(
        container != Container::Wav || bytes <= MAX_WAV_DATA_BYTES,
        "it would pass WAV's limit of 4 GB; write a .flac instead"
    );
    Ok(())
}

pub fn write(
    file: &File,
    container: Container,
    format: AudioFormat,
    blocks: impl Iterator<Item = Block>,
) -> Result<Clipping> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
    let mut quantiser = Quantiser::new(format.depth.bits());
    match container {
        Container::Wav => write_wav(&mut out, format, blocks, &mut quantiser)?,
        Container::Flac => write_flac(&mut out, format, blocks, &mut quantiser)?,
    }
    out.flush()?;
    Ok(quantiser.clipping)
}

fn write_wav(
    out: &mut BufWriter<&File>,
    format: AudioFormat,
    blocks: impl Iterator<Item = Block>,
    quantiser: &mut Quantiser,
) -> Result<()> {
    let spec = hound::WavSpec {
        channels: format.channels as u16,
        sample_rate: format.sample_rate_hz,
        bits_per_sample: format.depth.bits(),
        sample_format: match format.depth {
            Depth::Float => hound::SampleFormat::Float,
            _ => hound::SampleFormat::Int,
        },
    };
    let mut wav = hound::WavWriter::new(out, spec)?;
    for block in blocks {
        let samples = block[0].len();
        check_length(
            Container::Wav,
            format,
            u64::from(wav.duration()) + samples as u64,
        )?;
        if format.depth == Depth::Float {
            for index in 0..samples {
                block
                    .iter()
                    .try_for_each(|channel| wav.write_sample(channel[index]))?;
            }
        } else {
            quantiser
                .interleave(&block)
                .iter()
                .try_for_each(|&sample| wav.write_sample(sample))?;
        }
    }
    Ok(wav.finalize()?)
}

fn write_flac(
    out: &mut BufWriter<&File>,
    format: AudioFormat,
    blocks: impl Iterator<Item = Block>,
    quantiser: &mut Quantiser,
) -> Result<()> {
    let options = Options::default().fast_channel_correlation(true);
    let (bits, channels) = (format.depth.bits().into(), format.channels as u8);
    let mut flac =
        FlacSampleWriter::new(out, options, format.sample_rate_hz, bits, channels, None)?;
    for block in blocks {
        flac.write(quantiser.interleave(&block))?;
    }
    match flac.finalize() {
        // The header that is already written describes an empty file.
        Err(flac_codec::Error::NoSamples) => Ok(()),
        result => Ok(result?),
    }
}

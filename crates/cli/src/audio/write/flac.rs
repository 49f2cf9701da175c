//! Writes FLAC.

use super::Encoding;
use super::quantiser::Quantiser;
use crate::audio::format::usual_channel_mask;
use crate::audio::{AudioFormat, Block, Metadata};
use anyhow::Result;
use flac_codec::encode::{FlacSampleWriter, Options};
use flac_codec::metadata::{Picture, PictureType, VorbisComment};
use std::io::{Seek, Write};

/// A block of metadata counts its bytes in 24 bits.
const MAX_PICTURE_BYTES: usize = (1 << 24) - 4096;

fn options(format: AudioFormat, metadata: &Metadata, warnings: &mut Vec<String>) -> Options {
    let mut options = Options::default().fast_channel_correlation(true);
    let mut fields = metadata.to_comments(format.sample_rate_hz);
    let mask = format.channel_mask;
    if !format.is_mono_or_stereo() && ![0, usual_channel_mask(format.channels)].contains(&mask) {
        fields.push(format!("WAVEFORMATEXTENSIBLE_CHANNEL_MASK={mask:#06X}"));
    }
    options = options.comment(VorbisComment {
        fields,
        ..VorbisComment::default()
    });
    let mut losses = metadata.lost_in_comments();
    for picture in &metadata.pictures {
        let kind = match picture.pic_type() {
            lofty::picture::PictureType::CoverFront => PictureType::FrontCover,
            lofty::picture::PictureType::CoverBack => PictureType::BackCover,
            _ => PictureType::Other,
        };
        match Picture::new(kind, picture.description().unwrap_or(""), picture.data()) {
            Ok(it) if it.data.len() <= MAX_PICTURE_BYTES => options = options.picture(it),
            _ => losses.push("one of its pictures"),
        }
    }
    if !losses.is_empty() {
        warnings.push(format!("FLAC has no place for {}", losses.join(", ")));
    }
    options
}

pub fn write(
    out: impl Write + Seek,
    encoding: &Encoding,
    blocks: impl Iterator<Item = Result<Block>>,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let format = encoding.format;
    let options = options(format, &encoding.metadata, warnings);
    let mut quantiser = Quantiser::new(format.depth.bits());
    let (bits, channels) = (format.depth.bits().into(), format.channels as u8);
    let mut flac =
        FlacSampleWriter::new(out, options, format.sample_rate_hz, bits, channels, None)?;
    for block in blocks {
        flac.write(quantiser.interleave(&block?))?;
    }
    match flac.finalize() {
        // The header that is already written describes an empty file.
        Err(flac_codec::Error::NoSamples) => Ok(()),
        result => Ok(result?),
    }
}

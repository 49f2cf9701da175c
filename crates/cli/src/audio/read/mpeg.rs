//! What Symphonia demuxes: MP3, bare AAC, MP4, and FLAC in Ogg.

use super::codec::Codec;
use super::stream::{Decoder, StatedLength, Stream};
use crate::audio::fields::Fields;
use crate::audio::{Block, Source};
use anyhow::{Context, Result, bail};
use std::io::ErrorKind;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, Track, TrackType, probe::Hint};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

/// AAC fills its last frame, and some encoders add another.
pub const MAX_AAC_PADDING_SAMPLES: u64 = 2048;

struct Demuxed {
    demuxer: Box<dyn FormatReader>,
    track: Track,
    codec: Codec,
}

/// For a file that is a run of frames.
pub fn open_frames(source: &Source) -> Result<Stream> {
    // Unable to seek, the demuxer guesses no length from the file's size.
    let file = Demuxed::open(ReadOnlySource::new(source.clone()))?;
    let length = StatedLength {
        delay_samples: file.track.delay.unwrap_or(0).into(),
        samples: file.track.num_frames,
        max_padding_samples: file.track.padding.unwrap_or(0).into(),
        // Only LAME's header is exact.
        is_promise: file.track.delay.is_some(),
    };
    Ok(file.into_stream(length))
}

pub fn open_mp4(source: &Source) -> Result<Stream> {
    let mut file = Demuxed::open(source.clone())?;
    let (delay_samples, samples) = match file.itunes_delay_and_length() {
        Some((delay, samples)) => (delay, Some(samples)),
        None => {
            let delay = edit_list_start(source, file.track.id)?;
            let total = file.track.num_frames.filter(|&total| total > 0);
            (delay, total.map(|total| total.saturating_sub(delay)))
        }
    };
    Ok(file.into_stream(StatedLength {
        delay_samples,
        samples,
        max_padding_samples: MAX_AAC_PADDING_SAMPLES,
        is_promise: true,
    }))
}

impl Demuxed {
    fn open(source: impl MediaSource + 'static) -> Result<Self> {
        let source = MediaSourceStream::new(Box::new(source), Default::default());
        let probe = symphonia::default::get_probe();
        let probed = probe.probe(&Hint::new(), source, Default::default(), Default::default());
        let demuxer = match probed {
            Ok(demuxer) => demuxer,
            Err(Error::Unsupported(why)) if why.starts_with("core") => {
                bail!("it is not WAV, AIFF, CAF, AU, FLAC, MP3, M4A or Ogg audio")
            }
            Err(error) => bail!("it is truncated or damaged, or is not audio ({error})"),
        };
        let track = demuxer.default_track(TrackType::Audio).cloned();
        let track = track.context("it has no audio track in a supported encoding")?;
        let parameters = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let codec = Codec::new(parameters.context("its encoding is not supported")?)?;
        Ok(Self {
            demuxer,
            track,
            codec,
        })
    }

    fn into_stream(self, length: StatedLength) -> Stream {
        let format = self.codec.format;
        Stream::new(self, format, length)
    }

    /// Apple's encoder states both in a tag of hexadecimal numbers.
    fn itunes_delay_and_length(&mut self) -> Option<(u64, u64)> {
        let metadata = self.demuxer.metadata();
        let mut tags = metadata.current()?.media.tags.iter();
        let tag = tags.find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
        let text = tag.raw.value.to_string();
        let number = |index| u64::from_str_radix(text.split_whitespace().nth(index)?, 16).ok();
        number(1).zip(number(3).filter(|&samples| samples > 0))
    }
}

impl Decoder for Demuxed {
    fn next_packet(&mut self) -> Result<Option<Block>> {
        loop {
            return match self.demuxer.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => continue,
                Ok(packet) => packet.map(|packet| self.codec.decode(&packet)).transpose(),
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
                Err(error) => Err(error.into()),
            };
        }
    }
}

impl MediaSource for Source {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        self.length().ok()
    }
}

/// Where a track starts to play, which is how other encoders hide their delay. The demuxer does
/// not report it.
fn edit_list_start(file: &Source, track_id: u32) -> Result<u64> {
    for track in boxes(file, &[b"moov", b"trak"])? {
        // After a byte for the version, times take 4 bytes in version 0 and 8 in version 1.
        let read = |path: &[&[u8; 4]]| -> Result<_> {
            let found = boxes(&track, path)?.pop();
            let bytes = found.map_or(Ok(Vec::new()), |found| found.bytes_at(0, 256))?;
            Ok((4 << Fields::big_endian(&bytes).uint(0, 1).min(1), bytes))
        };
        let (width, header) = read(&[b"tkhd"])?;
        if Fields::big_endian(&header).uint(4 + 2 * width, 4) == u64::from(track_id) {
            let (width, list) = read(&[b"edts", b"elst"])?;
            let edits = Fields::big_endian(&list).skip(8).records(2 * width + 4);
            let is_gap = |start: &u64| start >> (8 * width - 1) == 1;
            let mut starts = edits.map(|edit| edit.uint(width, width));
            return Ok(starts.find(|start| !is_gap(start)).unwrap_or(0));
        }
    }
    Ok(0)
}

/// The contents of each box at the end of `path`.
fn boxes(parent: &Source, path: &[&[u8; 4]]) -> Result<Vec<Source>> {
    let Some((&name, path)) = path.split_first() else {
        return Ok(vec![parent.clone()]);
    };
    let (mut found, mut start) = (Vec::new(), 0u64);
    loop {
        let header = parent.bytes_at(start, 16)?;
        let header = Fields::big_endian(&header);
        let (header_bytes, size) = match header.uint(0, 4) {
            1 => (16, header.uint(8, 8)),
            size => (8, size),
        };
        if size < header_bytes {
            return Ok(found);
        }
        let end = start.saturating_add(size);
        if header.slice(4, 4) == name {
            found.extend(boxes(&parent.part(start + header_bytes..end), path)?);
        }
        start = end;
    }
}

//! A reader for Symphonia's probe, of files that are a header and then one run of samples: WAV,
//! RF64, W64, AIFF, CAF and AU. It hands over their other chunks as attachments.
//!
//! Symphonia 0.6.1 lacks RF64, W64, AU and big-endian WAV. Its readers of the rest lack several
//! encodings, trust a stated size over the audio, and report no cues or loops.

mod chunks;
mod headers;

use chunks::Chunks;
use headers::{PACKET_SAMPLES, Packing};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use symphonia::core as symphonia_core;
use symphonia::default::formats::MpaReader;
use symphonia_core::errors::{Result, SeekErrorKind, seek_error};
use symphonia_core::formats::prelude::*;
use symphonia_core::formats::probe::{ProbeFormatData, ProbeableFormat, Score, Scoreable};
use symphonia_core::formats::well_known::FORMAT_ID_WAVE;
use symphonia_core::io::{MediaSource, MediaSourceStream, ReadBytes, ReadOnlySource, ScopedStream};
use symphonia_core::meta::{Metadata, MetadataLog};
use symphonia_core::support_format;

pub const INFO: FormatInfo = FormatInfo {
    format: FORMAT_ID_WAVE,
    short_name: "chunked",
    long_name: "WAV, RF64, W64, AIFF, CAF or AU",
};
/// The name of an attachment that is a message for the user.
const WARNING: &str = "warning";

pub struct ChunkedReader<'s> {
    packets: Packets<'s>,
    track: Track,
    attachments: Vec<Attachment>,
    media_info: MediaInfo,
    tags: MetadataLog,
}

enum Packets<'s> {
    Sized(MediaSourceStream<'s>, Packing),
    Mpeg(Box<MpaReader<'s>>),
}

pub fn warnings(reader: &dyn FormatReader) -> impl Iterator<Item = String> {
    reader.attachments().iter().filter_map(|it| match it {
        Attachment::VendorData(it) if it.ident == WARNING => {
            Some(String::from_utf8_lossy(&it.data).into())
        }
        _ => None,
    })
}

impl<'s> ChunkedReader<'s> {
    fn new(mut file: MediaSourceStream<'s>) -> anyhow::Result<Self> {
        let chunks = Chunks::read(&mut file)?;
        let Range { start, end } = chunks.data;
        let data_bytes = file.byte_len().map(|it| it.min(end).saturating_sub(start));
        file.seek(SeekFrom::Start(start))?;
        let data = ReadOnlySource::new(file.take(end.saturating_sub(start)));
        let data = MediaSourceStream::new(Box::new(data), Default::default());
        let (track, packets) = match headers::describe(&chunks, data_bytes)? {
            Some((track, packing)) => (track, Packets::Sized(data, packing)),
            None => {
                let frames = MpaReader::try_new(data, FormatOptions::default())?;
                (frames.tracks()[0].clone(), Packets::Mpeg(Box::new(frames)))
            }
        };
        let warnings = (chunks.warnings.into_iter()).map(|it| (WARNING.into(), it.into_bytes()));
        let attachment = |(ident, data): (String, Vec<u8>)| {
            let data = data.into();
            Attachment::VendorData(VendorDataAttachment { ident, data })
        };
        Ok(Self {
            packets,
            attachments: (chunks.kept.into_iter().chain(warnings).map(attachment)).collect(),
            media_info: MediaInfo::from_track(&track),
            track,
            tags: MetadataLog::default(),
        })
    }
}

impl FormatReader for ChunkedReader<'_> {
    fn next_packet(&mut self) -> Result<Option<Packet>> {
        let (mut data, mut duration) = (Vec::new(), Duration::ZERO);
        match &mut self.packets {
            &mut Packets::Sized(ref mut file, Packing::Blocks { bytes, samples }) => {
                let wanted = bytes * PACKET_SAMPLES.div_ceil(samples);
                let blocks = file.take(wanted).read_to_end(&mut data)? as u64 / bytes;
                data.truncate((blocks * bytes) as usize);
                duration = Duration::new(blocks * samples);
            }
            Packets::Sized(file, Packing::Listed(sizes)) => {
                file.take(sizes.next().unwrap_or(0))
                    .read_to_end(&mut data)?;
            }
            Packets::Mpeg(frames) => return frames.next_packet(),
        }
        Ok((!data.is_empty()).then(|| Packet::new(0, Timestamp::ZERO, duration, data)))
    }

    fn tracks(&self) -> &[Track] {
        std::slice::from_ref(&self.track)
    }

    fn attachments(&self) -> &[Attachment] {
        &self.attachments
    }

    fn format_info(&self) -> &FormatInfo {
        &INFO
    }

    fn media_info(&self) -> &MediaInfo {
        &self.media_info
    }

    fn metadata(&mut self) -> Metadata<'_> {
        self.tags.metadata()
    }

    fn seek(&mut self, _: SeekMode, _: SeekTo) -> Result<SeekedTo> {
        seek_error(SeekErrorKind::Unseekable)
    }

    fn into_inner<'s>(self: Box<Self>) -> MediaSourceStream<'s>
    where
        Self: 's,
    {
        match self.packets {
            Packets::Sized(data, _) => data,
            Packets::Mpeg(frames) => frames.into_inner(),
        }
    }
}

impl Scoreable for ChunkedReader<'_> {
    fn score(file: ScopedStream<&mut MediaSourceStream<'_>>) -> Result<Score> {
        Ok(match file.pos() {
            0 => Score::Supported(u8::MAX),
            _ => Score::Unsupported,
        })
    }
}

impl<'s> ProbeableFormat<'s> for ChunkedReader<'_> {
    fn try_probe_new(
        file: MediaSourceStream<'s>,
        _: FormatOptions,
    ) -> Result<Box<dyn FormatReader + 's>> {
        Ok(Box::new(
            ChunkedReader::new(file).map_err(io::Error::other)?,
        ))
    }

    fn probe_data() -> &'static [ProbeFormatData] {
        &[support_format!(INFO, &[], &[], &chunks::SIGNATURES)]
    }
}

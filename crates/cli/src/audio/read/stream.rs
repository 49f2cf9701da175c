//! A file's audio track, demuxed and decoded.

use super::length::StatedLength;
use super::{chunked, flac, mp4, ogg, registry};
use crate::audio::format::usual_channel_mask;
use crate::audio::{AudioFormat, Block, Depth, Source};
use anyhow::{Context, Result, ensure};
use std::io::ErrorKind;
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::errors::Error;
use symphonia::core::formats::well_known::*;
use symphonia::core::formats::{FormatId, FormatReader, TrackType};
use symphonia::core::io::ReadBytes;
use symphonia::core::packet::Packet;

pub struct Stream {
    pub format: AudioFormat,
    pub demuxer: Box<dyn FormatReader>,
    track_id: u32,
    decoder: Box<dyn AudioDecoder>,
    flac_rest: Option<flac::Rest>,
}

impl Stream {
    pub fn open(file: &Source, warnings: &mut Vec<String>) -> Result<(Self, StatedLength)> {
        let mut file = file.clone();
        file.skip_leading_tags()?;
        let discrete_opus_header = ogg::admit_discrete_opus(&mut file)?;
        let mut demuxer = registry::probe(&mut file)?;
        let (kind, mut flac_rest) = (demuxer.format_info().format, None);
        if kind == chunked::INFO.format {
            warnings.extend(chunked::warnings(&*demuxer));
        } else {
            // Symphonia's readers would look for frames in the tags.
            file.skip_trailing_tags()?;
            let audio_at = demuxer.into_inner().pos();
            flac_rest = (kind == FORMAT_ID_FLAC).then(|| flac::Rest::new(&file, audio_at));
            demuxer = registry::probe(&mut file)?;
        }
        let track = demuxer.default_track(TrackType::Audio).cloned();
        let track = track.context("it has no audio track in a supported encoding")?;
        let parameters = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let mut parameters = parameters.context("its encoding is not supported")?.clone();
        if let Some(header) = discrete_opus_header {
            let channels = Channels::Discrete(header[9].into());
            parameters.with_channels(channels).with_extra_data(header);
        }
        let decoder = registry::decoder(&parameters, flac_rest.is_some())?;
        let mut length = StatedLength {
            delay_samples: track.delay.unwrap_or(0).into(),
            samples: track.num_frames,
            max_padding_samples: track.padding.unwrap_or(0).into(),
            // Of MP3's headers only LAME's is exact, and only LAME's gives a delay.
            is_promise: kind == FORMAT_ID_FLAC || (kind == FORMAT_ID_MP3 && track.delay.is_some()),
        };
        if kind == FORMAT_ID_OGG {
            ogg::check_pages(&mut file, warnings)?;
            length = ogg::length(&track, parameters.codec);
        } else if kind == FORMAT_ID_ISOMP4 {
            length = mp4::length(&mut file, &mut *demuxer, &track)?;
        }
        let stream = Self {
            format: format(decoder.codec_params(), kind),
            demuxer,
            track_id: track.id,
            decoder,
            flac_rest,
        };
        Ok((stream, length))
    }

    /// The next few samples of every channel, or `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<Block>> {
        let mut packet = self.next_packet()?;
        if let Some(rest) = &mut self.flac_rest {
            packet = rest.follow(packet)?;
        }
        let Some(packet) = packet else {
            return Ok(None);
        };
        let audio = self.decoder.decode(&packet)?;
        ensure!(
            audio.num_planes() == self.format.channels
                && audio.spec().rate() == self.format.sample_rate_hz,
            "its rate or channels change"
        );
        let mut block = Block::new();
        audio.copy_to_vecs_planar(&mut block);
        Ok(Some(block))
    }

    fn next_packet(&mut self) -> Result<Option<Packet>> {
        loop {
            return match self.demuxer.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track_id => continue,
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
                packet => Ok(packet?),
            };
        }
    }

    pub fn fails_checksum(mut self) -> bool {
        let is_in_doubt = self.flac_rest.is_some_and(|rest| rest.was_decoded);
        !self.decoder.finalize().verify_ok.unwrap_or(!is_in_doubt)
    }
}

fn format(parameters: &AudioCodecParameters, kind: FormatId) -> AudioFormat {
    let channels = parameters.channels.as_ref().map_or(0, Channels::count);
    let alac_bits = || Some(u32::from(*parameters.extra_data.as_ref()?.get(5)?));
    // Lossy files have no depth of their own.
    let depth = |bits: Option<u32>| bits.map_or(Depth::Int24, Depth::holding);
    let has_usual_speakers =
        kind == FORMAT_ID_FLAC || matches!(parameters.codec, CODEC_ID_VORBIS | CODEC_ID_OPUS);
    AudioFormat {
        sample_rate_hz: parameters.sample_rate.unwrap_or(0),
        channels,
        channel_mask: match parameters.channels {
            Some(Channels::Positioned(_)) if has_usual_speakers => usual_channel_mask(channels),
            Some(Channels::Positioned(speakers)) => speakers.bits() as u32,
            _ => 0,
        },
        depth: match parameters.codec {
            CODEC_ID_PCM_F32LE | CODEC_ID_PCM_F32BE => Depth::Float,
            CODEC_ID_PCM_F64LE | CODEC_ID_PCM_F64BE => Depth::Float,
            CODEC_ID_ALAC => depth(alac_bits()),
            CODEC_ID_AAC | CODEC_ID_OPUS => depth(None),
            _ => depth(parameters.bits_per_sample),
        },
    }
}

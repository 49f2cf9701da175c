//! Opus and Vorbis for Symphonia's codecs. Symphonia 0.6.1 has no Opus decoder, and its Vorbis
//! decoder undoes the coupling of channels in the wrong order, which garbles 5.1.

use crate::audio::fields::Fields;
use crate::audio::{Block, deinterleave};
use anyhow::{Context, anyhow};
use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{read_header_ident, read_header_setup};
use ropus::OpusMSDecoder;
use std::io;
use symphonia::core as symphonia_core;
use symphonia_core::audio::*;
use symphonia_core::codecs::CodecInfo;
use symphonia_core::codecs::audio::well_known::{CODEC_ID_OPUS, CODEC_ID_VORBIS};
use symphonia_core::codecs::audio::*;
use symphonia_core::codecs::registry::{RegisterableAudioDecoder, SupportedAudioCodec};
use symphonia_core::errors::{Error, Result};
use symphonia_core::packet::PacketRef;
use symphonia_core::support_audio_codec;

/// Longer than any packet of either codec.
pub const MAX_PACKET_SAMPLES: usize = 8192;
/// For 1 to 8 channels, which of the codec's channels goes in each of WAV's places.
const WAV_ORDERS: [&[usize]; 8] = [
    &[0],
    &[0, 1],
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 5, 3, 4],
    &[0, 2, 1, 6, 5, 3, 4],
    &[0, 2, 1, 7, 5, 6, 3, 4],
];
const CODECS: [SupportedAudioCodec; 2] = [
    support_audio_codec!(CODEC_ID_VORBIS, "vorbis", "Vorbis"),
    support_audio_codec!(CODEC_ID_OPUS, "opus", "Opus"),
];

type DecodePacket = Box<dyn FnMut(&[u8]) -> anyhow::Result<Block> + Send + Sync>;

pub struct XiphDecoder {
    parameters: AudioCodecParameters,
    decode: DecodePacket,
    audio: AudioBuffer<f32>,
}

fn vorbis(headers: &[u8]) -> anyhow::Result<DecodePacket> {
    let (ident, setup) = headers.split_at_checked(30).context("no header")?;
    let ident = read_header_ident(ident)?;
    let block_sizes = (ident.blocksize_0, ident.blocksize_1);
    let setup = read_header_setup(setup, ident.audio_channels, block_sizes)?;
    let mut overlap = PreviousWindowRight::new();
    Ok(Box::new(move |packet| {
        let block = read_audio_packet_generic(&ident, &setup, packet, &mut overlap)?;
        Ok(block)
    }))
}

fn opus(header: &[u8], channels: usize) -> anyhow::Result<DecodePacket> {
    // MP4 has Ogg's header in the other byte order, as version 0.
    let header = Fields {
        bytes: header,
        is_big_endian: header.get(8) == Some(&0),
    };
    let byte = |at| header.uint(at, 1) as i32;
    let (streams, pairs, mapping) = match byte(18) {
        0 => (1, i32::from(channels == 2), [0, 1].get(..channels)),
        _ => (byte(19), byte(20), header.bytes.get(21..21 + channels)),
    };
    let mapping = mapping.context("too short a channel mapping")?;
    let gain_db = f32::from(header.uint(16, 2) as i16) / 256.0;
    let step = 10f32.powf(gain_db / 20.0) / (1 << 23) as f32;
    let failure = |code: i32| anyhow!("Opus error {code}");
    let mut decoder =
        OpusMSDecoder::new(48_000, channels as i32, streams, pairs, mapping).map_err(failure)?;
    let mut samples = vec![0; MAX_PACKET_SAMPLES * channels];
    Ok(Box::new(move |packet| {
        let (bytes, room) = (packet.len() as i32, MAX_PACKET_SAMPLES as i32);
        let decoded = decoder.decode24(Some(packet), bytes, &mut samples, room, false);
        let decoded = &samples[..decoded.map_err(failure)? as usize * channels];
        Ok(deinterleave(decoded, channels, |it| it as f32 * step))
    }))
}

impl RegisterableAudioDecoder for XiphDecoder {
    fn try_registry_new(
        parameters: &AudioCodecParameters,
        _: &AudioDecoderOptions,
    ) -> Result<Box<dyn AudioDecoder>> {
        let (rate_hz, channels) = (parameters.sample_rate.zip(parameters.channels.clone()))
            .ok_or(Error::Unsupported("over 8 channels"))?;
        let header = parameters.extra_data.as_deref().unwrap_or_default();
        let decode = match parameters.codec {
            CODEC_ID_OPUS => opus(header, channels.count()),
            _ => vorbis(header),
        };
        Ok(Box::new(Self {
            parameters: parameters.clone(),
            decode: decode.map_err(io::Error::other)?,
            audio: AudioBuffer::new(AudioSpec::new(rate_hz, channels), MAX_PACKET_SAMPLES),
        }))
    }

    fn supported_codecs() -> &'static [SupportedAudioCodec] {
        &CODECS
    }
}

impl AudioDecoder for XiphDecoder {
    fn decode_ref(&mut self, packet: &PacketRef<'_>) -> Result<GenericAudioBufferRef<'_>> {
        self.audio.clear();
        if !packet.data.is_empty() {
            let block = (self.decode)(packet.data).map_err(io::Error::other)?;
            self.audio.render_uninit(Some(block[0].len()));
            let order = match self.parameters.channels {
                Some(Channels::Positioned(_)) => WAV_ORDERS[block.len() - 1],
                _ => &[0, 1, 2, 3, 4, 5, 6, 7],
            };
            for (plane, &channel) in self.audio.iter_planes_mut().zip(order) {
                plane.copy_from_slice(&block[channel]);
            }
        }
        Ok(self.last_decoded())
    }

    fn last_decoded(&self) -> GenericAudioBufferRef<'_> {
        self.audio.as_generic_audio_buffer_ref()
    }

    fn codec_info(&self) -> &CodecInfo {
        &CODECS[usize::from(self.parameters.codec == CODEC_ID_OPUS)].info
    }

    fn codec_params(&self) -> &AudioCodecParameters {
        &self.parameters
    }

    /// Only a seek calls for it, and nothing here seeks.
    fn reset(&mut self) {}

    fn finalize(&mut self) -> FinalizeResult {
        FinalizeResult::default()
    }
}

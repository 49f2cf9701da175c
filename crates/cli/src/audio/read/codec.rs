//! Symphonia's decoders: PCM, ADPCM, MPEG audio, AAC, ALAC, and FLAC inside another container.

use crate::audio::{AudioFormat, Block, Depth};
use anyhow::{Result, anyhow, ensure};
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::Packet;

pub struct Codec {
    pub format: AudioFormat,
    decoder: Box<dyn AudioDecoder>,
}

impl Codec {
    pub fn new(parameters: &AudioCodecParameters) -> Result<Self> {
        // `Trim` does that, and does not cut the audio at a wrong length.
        let mut options = AudioDecoderOptions::default();
        options.gapless = false;
        let decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &options);
        let decoder = decoder.map_err(|error| match parameters.codec {
            CODEC_ID_AAC => unsupported("HE-AAC or surround AAC"),
            CODEC_ID_OPUS => unsupported("Opus outside Ogg"),
            CODEC_ID_AC3 | CODEC_ID_EAC3 => unsupported("AC-3"),
            _ => anyhow!("its encoding is damaged or not supported ({error})"),
        })?;
        let parameters = decoder.codec_params();
        let format = AudioFormat {
            sample_rate_hz: parameters.sample_rate.unwrap_or(0),
            channels: parameters.channels.as_ref().map_or(0, Channels::count),
            channel_mask: match parameters.channels {
                Some(Channels::Positioned(speakers)) => speakers.bits() as u32,
                _ => 0,
            },
            depth: depth(parameters),
        };
        Ok(Self { format, decoder })
    }

    pub fn decode(&mut self, packet: &Packet) -> Result<Block> {
        let audio = self.decoder.decode(packet)?;
        ensure!(
            audio.num_planes() == self.format.channels
                && audio.spec().rate() == self.format.sample_rate_hz,
            "its rate or channels change"
        );
        let mut block = Block::new();
        audio.copy_to_vecs_planar(&mut block);
        Ok(block)
    }
}

pub fn unsupported(encoding: &str) -> anyhow::Error {
    anyhow!("it holds {encoding}, which is not supported; convert it to WAV or FLAC")
}

fn depth(parameters: &AudioCodecParameters) -> Depth {
    let alac_bits = || Some(u32::from(*parameters.extra_data.as_ref()?.get(5)?));
    let bits = match parameters.codec {
        CODEC_ID_PCM_F32LE | CODEC_ID_PCM_F32BE | CODEC_ID_PCM_F64LE | CODEC_ID_PCM_F64BE => {
            return Depth::Float;
        }
        CODEC_ID_PCM_ALAW | CODEC_ID_PCM_MULAW => Some(16),
        CODEC_ID_ADPCM_MS | CODEC_ID_ADPCM_IMA_WAV | CODEC_ID_ADPCM_IMA_QT => Some(16),
        CODEC_ID_ALAC => alac_bits(),
        CODEC_ID_AAC => None,
        _ => parameters.bits_per_sample,
    };
    // Lossy files have no depth of their own.
    bits.map_or(Depth::Int24, Depth::holding)
}

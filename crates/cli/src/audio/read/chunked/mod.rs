//! WAV, AIFF, CAF and their kin: a header, then the samples in one run.
//!
//! Only the headers are parsed here, and Symphonia decodes. Its own demuxers, and the others that
//! were tried, trust a stated size over the audio, and none reports cue and loop points.

mod aiff;
mod au;
mod caf;
mod chunks;
mod layout;
mod wave;

use super::codec::Codec;
use super::mpeg;
use super::stream::{Decoder, StatedLength, Stream};
use crate::audio::{Block, Source};
use anyhow::{Result, ensure};
use layout::{Layout, Packing};
use std::io::{BufReader, Read};
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

const PACKET_SAMPLES: u64 = 4096;

#[derive(Clone, Copy)]
pub enum Family {
    Wave,
    BigEndianWave,
    Wave64,
    Aiff,
    Caf,
    Au,
}

struct Packets {
    data: BufReader<Source>,
    packing: Packing,
    codec: Codec,
}

pub fn open(source: &Source, family: Family) -> Result<Stream> {
    let layout = match family {
        Family::Wave => wave::read(source, &chunks::RIFF),
        Family::BigEndianWave => wave::read(source, &chunks::RIFX),
        Family::Wave64 => wave::read(source, &chunks::WAVE64),
        Family::Aiff => aiff::read(source),
        Family::Caf => caf::read(source),
        Family::Au => au::read(source),
    }?;
    let stream = if layout.encoding.codec == CODEC_ID_MP3 {
        mpeg::open_frames(&layout.data)?
    } else {
        open_packets(&layout)?
    };
    Ok(Stream {
        metadata: layout.metadata,
        warnings: layout.warnings,
        ..stream
    })
}

fn open_packets(layout: &Layout) -> Result<Stream> {
    let encoding = &layout.encoding;
    ensure!(layout.channels > 0, "its header gives it 0 channels");
    let mut parameters = AudioCodecParameters::new();
    parameters
        .for_codec(encoding.codec)
        .with_sample_rate(layout.sample_rate_hz)
        .with_channels(Channels::Discrete(layout.channels));
    parameters.bits_per_sample = encoding.bits;
    parameters.extra_data = encoding.setup.clone();

    let mut length = layout.length;
    if let Packing::Blocks { bytes, samples } = encoding.packing {
        ensure!(bytes > 0 && samples > 0, "its header is damaged");
        parameters
            .with_frames_per_block(samples)
            .with_max_frames_per_packet(PACKET_SAMPLES.next_multiple_of(samples));
        let found = (!layout.data.is_arriving()).then(|| layout.data.length());
        let found = found.transpose()?.map(|found| found / bytes * samples);
        // A count of samples serves only to trim the last block.
        let is_in_last_block =
            |stated: &u64| found.is_some_and(|it| it.abs_diff(*stated) < samples);
        length = StatedLength {
            samples: length.samples.filter(is_in_last_block).or(found),
            max_padding_samples: samples - 1,
            ..StatedLength::default()
        };
    }
    let codec = Codec::new(&parameters)?;
    let mut format = codec.format;
    if format.channel_mask == 0 && layout.channel_mask.count_ones() <= u32::from(layout.channels) {
        format.channel_mask = layout.channel_mask;
    }
    let packets = Packets {
        data: BufReader::with_capacity(1 << 16, layout.data.clone()),
        packing: encoding.packing.clone(),
        codec,
    };
    Ok(Stream::new(packets, format, length))
}

impl Decoder for Packets {
    fn next_packet(&mut self) -> Result<Option<Block>> {
        let mut data = Vec::new();
        let mut read = |bytes: u64| (&mut self.data).take(bytes).read_to_end(&mut data);
        let samples = match &mut self.packing {
            &mut Packing::Blocks { bytes, samples } => {
                let blocks = read(bytes * PACKET_SAMPLES.div_ceil(samples))? as u64 / bytes;
                data.truncate((blocks * bytes) as usize);
                blocks * samples
            }
            Packing::Listed(sizes) => {
                read(sizes.next().unwrap_or(0))?;
                0
            }
        };
        let has_data = !data.is_empty();
        let packet = Packet::new(0, Timestamp::ZERO, Duration::new(samples), data);
        has_data.then(|| self.codec.decode(&packet)).transpose()
    }
}

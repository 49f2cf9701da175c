//! Vorbis and Opus in Ogg.

use super::codec::unsupported;
use super::mpeg;
use super::stream::{Decoder, StatedLength, Stream};
use crate::audio::fields::Fields;
use crate::audio::format::usual_channel_mask;
use crate::audio::{AudioFormat, Block, Depth, Source, deinterleave};
use anyhow::{Context, Result, anyhow, bail, ensure};
use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{read_header_ident, read_header_setup};
use ogg::reading::{PacketReader, PageParser};
use ropus::OpusMSDecoder;
use std::collections::HashMap;
use std::io::BufReader;
use std::mem::take;

const OPUS_RATE_HZ: u32 = 48_000;
/// Longer than any packet of either codec.
const MAX_PACKET_SAMPLES: usize = 8192;
/// For each count of channels, which of Vorbis' channels goes in each of WAV's places.
const WAV_ORDERS: [&[usize]; 9] = [
    &[],
    &[0],
    &[0, 1],
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 5, 3, 4],
    &[0, 2, 1, 6, 5, 3, 4],
    &[0, 2, 1, 7, 5, 6, 3, 4],
];

struct Packets {
    reader: PacketReader<BufReader<Source>>,
    serial: u32,
}

type DecodePacket = Box<dyn FnMut(&[u8]) -> Result<Block> + Send>;

struct OggAudio {
    packets: Packets,
    decode: DecodePacket,
    format: AudioFormat,
}

#[derive(Clone, Copy)]
struct LastPage {
    number: u64,
    granule_position: u64,
    ends_stream: bool,
}

pub fn open(source: &Source) -> Result<Stream> {
    let last_pages = check_pages(source)?;
    let mut reader = PacketReader::new(BufReader::new(source.clone()));
    while let Some(first) = reader.read_packet()?.filter(ogg::Packet::first_in_stream) {
        let serial = first.stream_serial();
        let start = match first.data.get(..5).unwrap_or_default() {
            b"\x01vorb" => start_vorbis,
            b"OpusH" => start_opus,
            b"\x7FFLAC" => return mpeg::open_frames(source),
            b"Speex" => return Err(unsupported("Speex")),
            _ => continue,
        };
        let (audio, delay_samples) = start(&first.data, Packets { reader, serial })
            .context("its header is damaged or not supported")?;
        let last_page = last_pages.get(&serial).context("it is damaged")?;
        let length = StatedLength {
            delay_samples,
            samples: last_page.granule_position.checked_sub(delay_samples),
            max_padding_samples: MAX_PACKET_SAMPLES as u64,
            // A recording of a broadcast does not count from 0.
            is_promise: false,
        };
        let format = audio.format;
        let mut stream = Stream::new(audio, format, length);
        if !last_page.ends_stream {
            (stream.warnings).push("its end is not marked, so it may be truncated".into());
        }
        return Ok(stream);
    }
    bail!("it is Ogg, but holds no Vorbis, Opus or FLAC audio")
}

/// Demuxers step over a bad page, so each is checked first. Returns the last of every stream.
fn check_pages(source: &Source) -> Result<HashMap<u32, LastPage>> {
    let (mut streams, mut at) = (HashMap::<u32, LastPage>::new(), 0);
    while at < source.length()? {
        let damaged = || format!("it is truncated or damaged at byte {at}");
        let read = |start: u64, length: usize| -> Result<_> {
            let bytes = source.bytes_at(at + start, length as u64)?;
            (bytes.len() == length)
                .then_some(bytes)
                .with_context(damaged)
        };
        let has_ended = !streams.is_empty() && streams.values().all(|page| page.ends_stream);
        if source.bytes_at(at, 4)? != b"OggS" {
            ensure!(has_ended, damaged());
            break;
        }
        let header = read(0, 27)?;
        let (mut page, segments) = PageParser::new(header[..].try_into()?).with_context(damaged)?;
        let body_bytes = page.parse_segments(read(27, segments)?);
        let body = read(27 + segments as u64, body_bytes)?;
        page.parse_packet_data(body).with_context(damaged)?;

        let header = Fields {
            bytes: &header,
            is_big_endian: false,
        };
        let (serial, number) = (header.uint(14, 4) as u32, header.uint(18, 4));
        let starts_stream = header.uint(5, 1) & 2 != 0;
        ensure!(
            !starts_stream || streams.values().all(|page| page.number == 0),
            "a second stream starts at byte {at}; split the file there"
        );
        let page = LastPage {
            number,
            granule_position: header.uint(6, 8),
            ends_stream: header.uint(5, 1) & 4 != 0,
        };
        // A recording of a broadcast jumps from the headers, which have no position, to the present.
        let previous = streams.insert(serial, page);
        ensure!(
            previous.is_none_or(|last| number == last.number + 1 || last.granule_position == 0),
            damaged()
        );
        at += (27 + segments + body_bytes) as u64;
    }
    Ok(streams)
}

/// Like `start_opus`, returns the encoder's delay too.
fn start_vorbis(first: &[u8], mut packets: Packets) -> Result<(OggAudio, u64)> {
    let ident = read_header_ident(first)?;
    let _comments = packets.next()?;
    let setup = read_header_setup(
        &packets.next()?.unwrap_or_default(),
        ident.audio_channels,
        (ident.blocksize_0, ident.blocksize_1),
    )?;
    let format = surround_format(ident.audio_sample_rate, ident.audio_channels.into());
    let mut overlap = PreviousWindowRight::new();
    let decode = move |packet: &[u8]| {
        Ok(read_audio_packet_generic(
            &ident,
            &setup,
            packet,
            &mut overlap,
        )?)
    };
    Ok((OggAudio::new(packets, decode, format), 0))
}

fn start_opus(first: &[u8], mut packets: Packets) -> Result<(OggAudio, u64)> {
    let _comments = packets.next()?;
    let head = Fields {
        bytes: first,
        is_big_endian: false,
    };
    let byte = |at| head.uint(at, 1) as usize;
    let (channels, family) = (byte(9), byte(18));
    let (streams, pairs, mapping) = match family {
        0 => (1, usize::from(channels == 2), &[0, 1][..channels.min(2)]),
        1 | 2 | 255 => (byte(19), byte(20), head.slice(21, channels)),
        _ => bail!("Opus with channel mapping {family}"),
    };
    let mut format = surround_format(OPUS_RATE_HZ, channels);
    if family > 1 {
        format.channel_mask = 0;
    }
    let gain_db = f32::from(head.uint(16, 2) as i16) / 256.0;
    let step = 10f32.powf(gain_db / 20.0) / (1 << 23) as f32;
    ensure!(
        mapping.len() == channels,
        "Opus with too short a channel mapping"
    );
    let failure = |code: i32| anyhow!("Opus error {code}");
    let [rate_hz, count, streams, pairs] =
        [OPUS_RATE_HZ as usize, channels, streams, pairs].map(|it| it as i32);
    let mut decoder =
        OpusMSDecoder::new(rate_hz, count, streams, pairs, mapping).map_err(failure)?;
    let mut samples = vec![0; MAX_PACKET_SAMPLES * channels];
    let decode = move |packet: &[u8]| {
        let (bytes, room) = (packet.len() as i32, MAX_PACKET_SAMPLES as i32);
        let decoded = decoder.decode24(Some(packet), bytes, &mut samples, room, false);
        let decoded = &samples[..decoded.map_err(failure)? as usize * channels];
        Ok(deinterleave(decoded, channels, |it| it as f32 * step))
    };
    Ok((OggAudio::new(packets, decode, format), head.uint(10, 2)))
}

fn surround_format(sample_rate_hz: u32, channels: usize) -> AudioFormat {
    AudioFormat {
        sample_rate_hz,
        channels,
        channel_mask: usual_channel_mask(channels),
        depth: Depth::Int24,
    }
}

impl Packets {
    fn next(&mut self) -> Result<Option<Vec<u8>>> {
        while let Some(packet) = self.reader.read_packet()? {
            if packet.stream_serial() == self.serial && !packet.data.is_empty() {
                return Ok(Some(packet.data));
            }
        }
        Ok(None)
    }
}

impl OggAudio {
    fn new(
        packets: Packets,
        decode: impl FnMut(&[u8]) -> Result<Block> + Send + 'static,
        format: AudioFormat,
    ) -> Self {
        Self {
            packets,
            decode: Box::new(decode),
            format,
        }
    }
}

impl Decoder for OggAudio {
    fn next_packet(&mut self) -> Result<Option<Block>> {
        let Some(packet) = self.packets.next()? else {
            return Ok(None);
        };
        let mut block = (self.decode)(&packet)?;
        if self.format.channel_mask != 0 {
            let order = WAV_ORDERS[self.format.channels].iter();
            block = order.map(|&channel| take(&mut block[channel])).collect();
        }
        Ok(Some(block))
    }
}

//! FLAC in its own container.

use super::stream::{Decoder, StatedLength, Stream};
use crate::audio::{AudioFormat, Block, Depth, Source, deinterleave};
use anyhow::{Context, Result};
use flac_codec::decode::FlacSampleReader;
use flac_codec::metadata::{BlockList, Metadata, write_blocks};
use std::io::{BufReader, Chain, Cursor, Read};

struct Flac(FlacSampleReader<Chain<Cursor<Vec<u8>>, BufReader<Source>>>);

pub fn open(source: &Source) -> Result<Stream> {
    let mut frames = BufReader::with_capacity(1 << 16, source.clone());
    let blocks = BlockList::read(&mut frames).context("its header is truncated or damaged")?;
    let format = AudioFormat {
        sample_rate_hz: blocks.sample_rate(),
        channels: blocks.channel_count().into(),
        channel_mask: blocks.channel_mask().into(),
        depth: Depth::holding(blocks.bits_per_sample()),
    };
    // Told no length, the decoder reads every frame that there is.
    let (mut info, mut header) = (blocks.streaminfo().clone(), Vec::new());
    let length = StatedLength {
        samples: info.total_samples.take().map(u64::from),
        is_promise: true,
        ..StatedLength::default()
    };
    write_blocks(&mut header, [&info])?;
    let decoder = FlacSampleReader::new(Cursor::new(header).chain(frames))?;
    Ok(Stream::new(Flac(decoder), format, length))
}

impl Decoder for Flac {
    fn next_packet(&mut self) -> Result<Option<Block>> {
        let step = 0.5f32.powi(self.0.bits_per_sample() as i32 - 1);
        let channels = self.0.channel_count().into();
        let samples = self.0.fill_buf()?;
        let count = samples.len();
        let block = deinterleave(samples, channels, |sample| sample as f32 * step);
        self.0.consume(count);
        Ok((count > 0).then_some(block))
    }
}

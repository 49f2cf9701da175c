//! Reads audio. Symphonia tells the kind of file, demuxes it and decodes it.
//!
//! `chunked` plugs a reader into its probe, and `xiph` a decoder into its codecs. `flac`, `mp4`
//! and `ogg` find out what its own readers of those formats leave unsaid.

mod chunked;
mod flac;
mod length;
mod mp4;
mod ogg;
mod registry;
mod stream;
mod xiph;

use super::{AudioFormat, BLOCK_SAMPLES, Block, Metadata, Source};
use anyhow::{Result, bail, ensure};
use length::{StatedLength, Trim};
use sinebank_engine::MAX_CHANNELS;
use std::ops::RangeInclusive;
use stream::Stream;

const SAMPLE_RATES_HZ: RangeInclusive<u32> = 8_000..=384_000;

pub struct Reader {
    pub format: AudioFormat,
    /// What the header says or suggests, if anything.
    pub expected_samples: Option<u64>,
    pub metadata: Metadata,
    /// Whatever was not taken as the file has it. More can come at its end.
    pub warnings: Vec<String>,
    /// `None` once it has ended.
    stream: Option<Stream>,
    trim: Trim,
}

impl Reader {
    pub fn open(file: &Source) -> Result<Self> {
        let mut warnings = Vec::new();
        let (mut format, length, stream) = match Stream::open(file, &mut warnings) {
            Ok((stream, length)) => (stream.format, length, Some(stream)),
            Err(error) => {
                let format = flac::format_if_empty(file).ok_or(error)?;
                (format, StatedLength::default(), None)
            }
        };
        check_limits(format)?;
        let demuxer = stream.as_ref().map(|stream| &*stream.demuxer);
        let metadata = Metadata::read(file, demuxer, &mut format, &mut warnings);
        Ok(Self {
            format,
            expected_samples: length.samples,
            metadata,
            warnings,
            stream,
            trim: Trim::new(length, format.channels),
        })
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        while self.trim.ready_samples() < BLOCK_SAMPLES
            && let Some(stream) = &mut self.stream
        {
            match stream.next_block() {
                Ok(Some(block)) => self.trim.append(&block),
                end => self.finish(end.err())?,
            }
        }
        Ok(self.trim.take_ready())
    }

    /// Judges a stream that has ended, or has stopped with an `error`.
    fn finish(&mut self, error: Option<anyhow::Error>) -> Result<()> {
        let fails_checksum = self.stream.take().is_some_and(Stream::fails_checksum);
        let seconds = |samples: u64| samples as f64 / f64::from(self.format.sample_rate_hz);
        let (decoded, promised) = (self.trim.decoded_samples(), self.trim.promised_samples());
        let at_seconds = seconds(decoded);
        match error {
            Some(_) if self.trim.is_at_stated_end() => self.warnings.push(format!(
                "what follows its end at {at_seconds:.2} s is not more of its audio, and is ignored"
            )),
            Some(error) => bail!("it is truncated or damaged at {at_seconds:.2} s ({error})"),
            None => {}
        }
        ensure!(
            decoded >= promised,
            "it is truncated or damaged: it has {at_seconds:.3} s of the {:.3} s that its header promises",
            seconds(promised)
        );
        ensure!(
            !fails_checksum,
            "it is truncated or damaged: it fails a checksum"
        );
        Ok(())
    }
}

fn check_limits(format: AudioFormat) -> Result<()> {
    let (rate_hz, channels) = (format.sample_rate_hz, format.channels);
    let (lowest, highest) = SAMPLE_RATES_HZ.into_inner();
    ensure!(
        SAMPLE_RATES_HZ.contains(&rate_hz),
        "its sample rate is {rate_hz} Hz, and the limit is {lowest} to {highest} Hz"
    );
    ensure!(
        (1..=MAX_CHANNELS).contains(&channels),
        "it has {channels} channels, and the limit is 1 to {MAX_CHANNELS}"
    );
    Ok(())
}

//! Opens an audio file by its content, and holds it to the limits.

mod chunked;
mod codec;
mod flac;
mod mpeg;
mod ogg;
mod signature;
mod stream;
mod trim;

use super::{AudioFormat, BLOCK_SAMPLES, Block, Metadata, Source};
use anyhow::{Result, anyhow, ensure};
use signature::Kind;
use sinebank_engine::MAX_CHANNELS;
use std::ops::RangeInclusive;
use stream::{Decoder, Stream};
use trim::Trim;

const SAMPLE_RATES_HZ: RangeInclusive<u32> = 8_000..=192_000;

pub struct Reader {
    pub format: AudioFormat,
    /// What the header says, if anything.
    pub expected_samples: Option<u64>,
    pub metadata: Metadata,
    /// Whatever was not taken as the file has it. More can come at its end.
    pub warnings: Vec<String>,
    /// `None` once it has ended.
    decoder: Option<Box<dyn Decoder>>,
    trim: Trim,
}

impl Reader {
    pub fn open(file: &Source) -> Result<Self> {
        ensure!(
            file.length_up_to(1)? > 0,
            "it has 0 bytes, not even a header"
        );
        let audio = signature::without_leading_tags(file)?;
        let kind = Kind::of(&audio)?;
        let whole_audio = || signature::without_trailing_tags(&audio);
        let mut stream = match kind {
            Kind::Chunked(family) => chunked::open(&audio, family)?,
            Kind::Flac => flac::open(&whole_audio()?)?,
            Kind::Ogg => ogg::open(&whole_audio()?)?,
            Kind::Mp4 => mpeg::open_mp4(&audio)?,
            Kind::Unmarked => mpeg::open_frames(&whole_audio()?)?,
        };
        check_limits(stream.format)?;
        if !matches!(kind, Kind::Chunked(_))
            && let Err(error) = stream.metadata.read_tags(file.clone())
        {
            (stream.warnings).push(format!("its tags are not carried over ({error})"));
        }
        (stream.metadata).read_comment_markers(stream.format.sample_rate_hz);
        Ok(Self::from(stream))
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        while self.decoder.is_some() && self.trim.ready_samples() < BLOCK_SAMPLES {
            self.decode_packet()?;
        }
        Ok(self.trim.take_ready())
    }

    fn decode_packet(&mut self) -> Result<()> {
        let seconds = |samples: u64| samples as f64 / f64::from(self.format.sample_rate_hz);
        let at_seconds = seconds(self.trim.decoded_samples());
        match self
            .decoder
            .as_mut()
            .map_or(Ok(None), |it| it.next_packet())
        {
            Ok(Some(packet)) => {
                self.trim.append(&packet);
                return Ok(());
            }
            Ok(None) => {}
            Err(_) if self.trim.is_at_stated_end() => self.warnings.push(format!(
                "what follows its end at {at_seconds:.2} s is not more of its audio, and is ignored"
            )),
            Err(error) => {
                return Err(anyhow!(
                    "it is truncated or damaged at {at_seconds:.2} s ({error})"
                ));
            }
        }
        self.decoder = None;
        let promised = self.trim.promised_samples();
        ensure!(
            self.trim.decoded_samples() >= promised,
            "it is truncated or damaged: it has {at_seconds:.3} s of the {:.3} s that its header promises",
            seconds(promised)
        );
        Ok(())
    }
}

impl From<Stream> for Reader {
    fn from(stream: Stream) -> Self {
        Self {
            format: stream.format,
            expected_samples: stream.length.samples,
            metadata: stream.metadata,
            warnings: stream.warnings,
            decoder: Some(stream.decoder),
            trim: Trim::new(stream.length, stream.format.channels),
        }
    }
}

fn check_limits(format: AudioFormat) -> Result<()> {
    let AudioFormat {
        sample_rate_hz,
        channels,
        ..
    } = format;
    let (lowest, highest) = SAMPLE_RATES_HZ.into_inner();
    ensure!(
        SAMPLE_RATES_HZ.contains(&sample_rate_hz),
        "its sample rate is {sample_rate_hz} Hz, and the limit is {lowest} to {highest} Hz"
    );
    ensure!(
        (1..=MAX_CHANNELS).contains(&channels),
        "it has {channels} channels, and the limit is 1 to {MAX_CHANNELS}"
    );
    Ok(())
}

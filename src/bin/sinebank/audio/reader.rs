//! Decodes WAV, AIFF, FLAC, MP3 and Ogg Vorbis.

use super::{AudioFormat, BLOCK_SAMPLES, Block, Depth};
use anyhow::{Context, Result, anyhow, bail, ensure};
use sinebank::internal::engine::MAX_CHANNELS;
use std::fs::File;
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::Path;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, well_known as codecs};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType, probe::Hint, well_known as formats};
use symphonia::core::io::MediaSourceStream;

const SAMPLE_RATES_HZ: RangeInclusive<u32> = 8_000..=192_000;
const READABLE: &str = "WAV, AIFF, FLAC, MP3 or Ogg Vorbis";

pub struct Reader {
    pub format: AudioFormat,
    /// What the header says, if anything. For an MP3 it can be an estimate.
    pub expected_samples: Option<u64>,
    length_is_exact: bool,
    demuxer: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track_id: u32,
    packet: Block,
    samples_read: u64,
    ended: bool,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(!path.is_dir(), "it is a folder; name the files in it");
        let file = File::open(path)?;
        let facts = file.metadata()?;
        ensure!(
            facts.len() > 0 || !facts.is_file(),
            "it has 0 bytes, not even a header"
        );
        let source = MediaSourceStream::new(Box::new(file), Default::default());
        let demuxer = symphonia::default::get_probe()
            .probe(&Hint::new(), source, Default::default(), Default::default())
            .map_err(|error| match error {
                _ if is_end_of_file(&error) => {
                    anyhow!("it is truncated, or is not {READABLE} audio")
                }
                Error::IoError(error) => error.into(),
                Error::Unsupported(why) if why.starts_with("core") => {
                    anyhow!("it is not {READABLE} audio")
                }
                _ => anyhow!("it is damaged, or a kind of audio that is not supported ({error})"),
            })?;
        let track = demuxer
            .default_track(TrackType::Audio)
            .context("it has no audio")?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let unsupported = || format!("its codec is not supported; convert it to {READABLE}");
        let codec = codec.with_context(unsupported)?;
        let format = checked_format(codec)?;
        let decoder =
            symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default());
        Ok(Self {
            format,
            expected_samples: track.num_frames,
            length_is_exact: codec.codec != codecs::CODEC_ID_MP3 || track.delay.is_some(),
            decoder: decoder.ok().with_context(unsupported)?,
            track_id: track.id,
            demuxer,
            packet: Block::new(),
            samples_read: 0,
            ended: false,
        })
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        let mut block = Block::new();
        block.resize_with(self.format.channels, || {
            Vec::with_capacity(2 * BLOCK_SAMPLES)
        });
        while !self.ended && block[0].len() < BLOCK_SAMPLES {
            self.append_packet(&mut block)?;
        }
        Ok((!block[0].is_empty()).then_some(block))
    }

    fn append_packet(&mut self, block: &mut Block) -> Result<()> {
        let at_seconds = self.seconds(self.samples_read);
        let damaged = |error| anyhow!("it is damaged at {at_seconds:.2} s ({error})");
        let packet = match self.demuxer.next_packet() {
            Ok(Some(packet)) if packet.track_id != self.track_id => return Ok(()),
            Ok(Some(packet)) => packet,
            Ok(None) => return self.end(false),
            Err(error) if is_end_of_file(&error) => return self.end(true),
            Err(Error::ResetRequired) => {
                bail!("a second stream starts at {at_seconds:.2} s; split the file there")
            }
            Err(Error::IoError(error)) => return Err(error.into()),
            Err(error) => return Err(damaged(error)),
        };
        let audio = self.decoder.decode(&packet).map_err(damaged)?;
        ensure!(
            audio.num_planes() == block.len() && audio.spec().rate() == self.format.sample_rate_hz,
            "its rate or channels change at {at_seconds:.2} s"
        );
        audio.copy_to_vecs_planar(&mut self.packet);
        for (channel, samples) in block.iter_mut().zip(&self.packet) {
            channel.extend_from_slice(samples);
        }
        self.samples_read += audio.frames() as u64;
        Ok(())
    }

    fn end(&mut self, abruptly: bool) -> Result<()> {
        self.ended = true;
        let found = self.seconds(self.samples_read);
        if let Some(expected) = self.expected_samples.filter(|_| self.length_is_exact) {
            ensure!(
                self.samples_read >= expected,
                "it is truncated or damaged: it has {found:.3} s of the {:.3} s that its header promises",
                self.seconds(expected)
            );
        }
        // Only Ogg marks its own end; a WAV written to a pipe just stops.
        let is_ogg = self.demuxer.format_info().format == formats::FORMAT_ID_OGG;
        ensure!(!(abruptly && is_ogg), "it is truncated after {found:.3} s");
        Ok(())
    }

    fn seconds(&self, samples: u64) -> f64 {
        samples as f64 / f64::from(self.format.sample_rate_hz)
    }
}

fn checked_format(codec: &AudioCodecParameters) -> Result<AudioFormat> {
    let sample_rate_hz = codec.sample_rate.unwrap_or(0);
    let (lowest, highest) = SAMPLE_RATES_HZ.into_inner();
    ensure!(
        SAMPLE_RATES_HZ.contains(&sample_rate_hz),
        "its sample rate is {sample_rate_hz} Hz, and the limit is {lowest} to {highest} Hz"
    );
    let channels = codec
        .channels
        .as_ref()
        .map_or(0, |channels| channels.count());
    ensure!(
        (1..=MAX_CHANNELS).contains(&channels),
        "it has {channels} channels, and the limit is 1 to {MAX_CHANNELS}"
    );
    let depth = match (codec.codec, codec.bits_per_sample) {
        (
            codecs::CODEC_ID_PCM_F32LE
            | codecs::CODEC_ID_PCM_F32BE
            | codecs::CODEC_ID_PCM_F64LE
            | codecs::CODEC_ID_PCM_F64BE,
            _,
        ) => Depth::Float,
        (codecs::CODEC_ID_PCM_ALAW | codecs::CODEC_ID_PCM_MULAW, _) | (_, Some(9..=16)) => {
            Depth::Int16
        }
        (_, Some(..=8)) => Depth::Int8,
        (_, Some(25..)) => Depth::Int32,
        // Lossy files have no depth of their own.
        (_, Some(17..=24) | None) => Depth::Int24,
    };
    Ok(AudioFormat {
        sample_rate_hz,
        channels,
        depth,
    })
}

fn is_end_of_file(error: &Error) -> bool {
    matches!(error, Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof)
}

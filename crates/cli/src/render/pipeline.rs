//! One file from input to output. Decoding, shifting and encoding each have a thread.

use super::jobs::Job;
use super::performance::Performance;
use super::player::Player;
use super::progress::Share;
use super::take::Take;
use super::{RenderArgs, looping, normalize, tail};
use crate::audio::{AudioFormat, Block, Clipping, Depth, Encoding, Reader, Source};
use crate::pending_file::PendingFile;
use anyhow::{Context, Result};
use sinebank_engine::{DeviceStatus, Links, Stretcher};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, ScopedJoinHandle};

const QUEUED_BLOCKS: usize = 2;

pub struct Outcome {
    pub seconds: f64,
    /// What `--to-note` moved it by.
    pub semitones: Option<f32>,
    pub clipping: Clipping,
    pub device: DeviceStatus,
    pub input_warnings: Vec<String>,
    pub output_warnings: Vec<String>,
}

pub fn render(
    job: &Job,
    args: &RenderArgs,
    performance: &Performance,
    has_spare_cores: bool,
    mut progress: Share,
) -> Result<Outcome> {
    let reading = || format!("cannot read {}", job.input.display());
    let writing = || format!("cannot write {}", job.output.display());
    let source = Source::open(&job.input).with_context(reading)?;
    let mut reader = Reader::open(&source).with_context(reading)?;
    let take = Take::plan(&source, reader.format, args, performance)
        .with_context(|| format!("cannot render {}", job.input.display()))?;
    let mut encoding = encoding(job, args, &take, &mut reader);
    take.move_markers(&mut encoding.metadata, args.to_note, performance);
    let output = PendingFile::create(&job.output).with_context(writing)?;
    let links = Links::default();
    if let Some(choice) = &args.device {
        links.device.choose(choice.clone());
    }
    links.kernel.choose(performance.kernel.clone());
    let (controls, map) = (&performance.controls, take.map.clone());
    let moving = Vec::from_iter(performance.lanes.iter().map(|lane| lane.control));
    let stretcher = Stretcher::linked(take.format, controls, &moving, map, &links)?;
    links.device.wait_until_ready()?;
    let mut player = Player::new(stretcher, &take, performance);
    if has_spare_cores {
        player.use_threads();
    }
    progress.expect(encoding.expected_samples)?;

    let (mut output_warnings, mut tail_warning) = (Vec::new(), None);
    let clipping = thread::scope(|scope| {
        let (to_shifter, decoded) = sync_channel(QUEUED_BLOCKS);
        let (to_encoder, shifted) = sync_channel(QUEUED_BLOCKS);
        let decoder = scope.spawn(|| decode(&mut reader, to_shifter));
        let encoder = scope.spawn(|| {
            let (file, warnings) = (output.file(), &mut output_warnings);
            let blocks = shifted
                .into_iter()
                .inspect(|block: &Block| progress.advance(block[0].len()));
            let Some(peak_dbfs) = args.normalize else {
                return encoding.write(file, blocks.map(Ok), warnings);
            };
            let blocks = normalize::normalized(blocks, encoding.format.channels, peak_dbfs)?;
            encoding.write(file, blocks, warnings)
        });
        tail_warning = shift(&mut player, &take, args.tail, decoded, to_encoder);
        let clipping = join(encoder).with_context(writing);
        join(decoder).with_context(reading).and(clipping)
    })?;
    output.finish().with_context(writing)?;
    output_warnings.extend(tail_warning);
    Ok(Outcome {
        seconds: progress.samples as f64 / f64::from(take.format.sample_rate_hz),
        semitones: args.to_note.map(|_| take.semitones),
        clipping,
        device: links.device.status(),
        input_warnings: reader.warnings,
        output_warnings,
    })
}

fn encoding(job: &Job, args: &RenderArgs, take: &Take, reader: &mut Reader) -> Encoding {
    let input = reader.format;
    let kept_depth = Some(input.depth).filter(|&depth| job.container.holds(depth));
    let expected_samples = reader.expected_samples.filter(|_| !args.tail);
    Encoding {
        container: job.container,
        format: AudioFormat {
            channels: take.format.output_channels,
            channel_mask: if input.channels > 1 {
                input.channel_mask
            } else {
                0
            },
            depth: args.bits.or(kept_depth).unwrap_or(Depth::Int24),
            ..input
        },
        metadata: std::mem::take(&mut reader.metadata),
        expected_samples: expected_samples.map(|samples| take.map.output_samples(samples)),
    }
}

/// A stage that fails drops its channels, which stops the others.
fn decode(reader: &mut Reader, decoded: SyncSender<Block>) -> Result<()> {
    while let Some(block) = reader.next_block()?
        && decoded.send(block).is_ok()
    {}
    Ok(())
}

/// Returns any warning about the tail.
fn shift(
    player: &mut Player,
    take: &Take,
    has_tail: bool,
    decoded: Receiver<Block>,
    shifted: SyncSender<Block>,
) -> Option<String> {
    let (mut input, rate_hz) = (decoded.into_iter(), take.format.sample_rate_hz);
    let emit = |block| shifted.send(block).is_ok();
    if let Some(turn_samples) = take.turn_samples {
        let clip = Vec::from_iter(input);
        looping::play_one_turn(player, &clip, turn_samples as usize, rate_hz, emit);
        return None;
    }
    let is_whole = std::iter::from_fn(|| player.next_block(&mut input)).all(emit);
    let tail = (is_whole && has_tail).then(|| tail::ring_out(player, rate_hz))?;
    emit(tail.block);
    let limit = tail::MAX_TAIL_SECONDS;
    (tail.is_cut).then(|| format!("its tail is faded out at the limit of {limit} s"))
}

fn join<T>(stage: ScopedJoinHandle<Result<T>>) -> Result<T> {
    stage.join().ok().context("the codec failed on it")?
}

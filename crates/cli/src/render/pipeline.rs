//! One file from input to output. Decoding, shifting and encoding each have a thread.

use super::jobs::Job;
use super::{RenderArgs, finish, jobs, markers};
use crate::audio::{AudioFormat, Block, Depth, Encoding, Reader, Source};
use crate::pending_file::PendingFile;
use crate::progress::FileProgress;
use anyhow::{Context, Result};
use sinebank_render::{Plan, Player, Settings};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, ScopedJoinHandle};

const QUEUED_BLOCKS: usize = 2;

/// Returns the lines that tell how it went.
pub fn render(
    job: &Job,
    args: &RenderArgs,
    settings: &Settings,
    has_spare_cores: bool,
    mut progress: FileProgress,
) -> Result<Vec<String>> {
    let reading = || format!("cannot read {}", job.input.display());
    let writing = || format!("cannot write {}", job.output.display());
    let source = Source::open(&job.input).with_context(reading)?;
    jobs::check_pipe(job, &source)?;
    let mut reader = Reader::open(&source).with_context(reading)?;
    let plan = plan(&source, &reader, settings)
        .with_context(|| format!("cannot render {}", job.input.display()))?;
    let mut encoding = encoding(job, args, &plan, &mut reader);
    markers::follow(&mut encoding.metadata, &plan, settings);
    let output = PendingFile::create(&job.output).with_context(writing)?;
    let links = settings.links();
    (links.device).limit_cores(if has_spare_cores { args.jobs() } else { 1 });
    let mut player = Player::new(&plan, settings, &links)?;
    if has_spare_cores {
        player.use_threads();
    }
    progress.expect(encoding.expected_samples)?;

    let output_warnings: Vec<_> = thread::scope(|scope| {
        let (to_shifter, decoded) = sync_channel(QUEUED_BLOCKS);
        let (to_encoder, shifted) = sync_channel(QUEUED_BLOCKS);
        let decoder = scope.spawn(|| decode(&mut reader, to_shifter));
        let encoder = scope.spawn(|| {
            let advance = |block: &Block| progress.advance(block[0].len());
            let blocks = shifted.into_iter().inspect(advance);
            finish::write(blocks, encoding, &output, &plan, args.normalize)
        });
        let emit = move |block| to_encoder.send(block).is_ok();
        let tail_warning = player.play_all(decoded.into_iter(), emit);
        let warnings = join(encoder).with_context(writing);
        join(decoder).with_context(reading)?;
        anyhow::Ok(warnings?.into_iter().chain(tail_warning).collect())
    })?;
    output.finish().with_context(writing)?;
    let (input, output) = (job.input.display(), job.output.display());
    let mut lines = Vec::from_iter(
        (reader.warnings.iter().chain(&plan.warnings)).map(|it| format!("warning: {input}: {it}")),
    );
    lines.extend((output_warnings.iter()).map(|it| format!("warning: {output}: {it}")));
    let seconds = progress.samples as f64 / f64::from(plan.format.sample_rate_hz);
    let moved = (args.to_note).map(|_| format!(" moved by {:+.2} st,", plan.semitones));
    let (moved, device) = (moved.unwrap_or_default(), links.device.status());
    lines.push(format!(
        "{output}: {seconds:.2} s,{moved} rendered on {device}"
    ));
    Ok(lines)
}

/// `input` is only looked at.
fn plan(source: &Source, input: &Reader, settings: &Settings) -> Result<Plan> {
    let (rate_hz, channels) = (input.format.sample_rate_hz, input.format.channels);
    let loops = Vec::from_iter(input.metadata.loops.iter().map(|it| it.start..it.end + 1));
    Plan::new(settings, rate_hz, channels, &loops, || {
        let mut reader = Reader::open(source)?;
        Ok(std::iter::from_fn(move || reader.next_block().transpose()))
    })
}

fn encoding(job: &Job, args: &RenderArgs, plan: &Plan, reader: &mut Reader) -> Encoding {
    let input = reader.format;
    let kept_depth = Some(input.depth).filter(|&depth| job.container.holds(depth));
    Encoding {
        container: job.container,
        format: AudioFormat {
            channels: plan.format.output_channels,
            channel_mask: match input.channels {
                1 => 0,
                _ => input.channel_mask,
            },
            depth: args.bits.or(kept_depth).unwrap_or(Depth::Int24),
            ..input
        },
        metadata: std::mem::take(&mut reader.metadata),
        expected_samples: (reader.expected_samples).map(|it| plan.map.output_samples(it)),
    }
}

/// A stage that fails drops its channels, which stops the others.
fn decode(reader: &mut Reader, decoded: SyncSender<Block>) -> Result<()> {
    while let Some(block) = reader.next_block()?
        && decoded.send(block).is_ok()
    {}
    Ok(())
}

fn join<T>(stage: ScopedJoinHandle<Result<T>>) -> Result<T> {
    stage.join().ok().context("the codec failed on it")?
}

//! `sinebank notes`: a file's notes, key and tuning.

mod midi_file;

use crate::audio::{Reader, Source};
use crate::messages::say;
use crate::progress::Progress;
use anyhow::{Context, Result};
use clap::Args;
use midi_file::MidiFile;
use sinebank_engine::notes::{HeardNote, NoteEdit, Transcriber, Transcription, write_notes};
use sinebank_render::NotesReport;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub const EXAMPLES: &str = "\
Examples:
  sinebank notes vocal.wav > notes.csv
  sinebank notes guitar.flac --midi guitar.mid";

#[derive(Args)]
pub struct NotesArgs {
    /// An audio file, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Print JSON, with the key, the tuning and each note's level
    #[arg(long)]
    json: bool,
    /// Also write the notes as a Standard MIDI File
    #[arg(long, value_name = "OUT.mid")]
    midi: Option<PathBuf>,
    /// Replace an existing MIDI file even if Sinebank did not write it
    #[arg(long, requires = "midi")]
    overwrite: bool,
}

pub fn run(args: &NotesArgs) -> Result<()> {
    crate::signals::clean_up_on_interrupt()?;
    let input = args.input.display();
    let midi = (args.midi.as_deref()).map(|it| MidiFile::create(it, &args.input, args.overwrite));
    let midi = midi.transpose()?;
    let found = transcribe(&args.input).with_context(|| format!("cannot read {input}"))?;
    if let Some(midi) = midi {
        midi.write(&found)?;
    }
    let report = NotesReport::new(&found);
    let key = match report.key.as_ref().zip(report.scale) {
        Some((key, scale)) => format!("{key} {scale}"),
        None => "no key".to_owned(),
    };
    let (count, a4_hz) = (found.notes.len(), report.tuning);
    let plural = if count == 1 { "" } else { "s" };
    say(format_args!(
        "{input}: {count} note{plural}, {key}, A4 = {a4_hz:.1} Hz"
    ));
    let edit = |it: &HeardNote| NoteEdit::new(it.start_seconds, it.end_seconds, it.pitch);
    let text = match args.json {
        true => serde_json::to_string_pretty(&report)? + "\n",
        false => write_notes(&Vec::from_iter(found.notes.iter().map(edit))),
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn transcribe(path: &Path) -> Result<Transcription> {
    let mut reader = Reader::open(&Source::open(path)?)?;
    let mut transcriber = Transcriber::new(reader.format.sample_rate_hz, reader.format.channels)?;
    let bar = Progress::new(&[path])?;
    let mut progress = bar.of_file(0);
    progress.expect(reader.expected_samples)?;
    while let Some(block) = reader.next_block()? {
        transcriber.push(&block);
        progress.advance(block[0].len());
    }
    bar.bar.finish_and_clear();
    for warning in &reader.warnings {
        say(format_args!("warning: {}: {warning}", path.display()));
    }
    Ok(transcriber.finish())
}

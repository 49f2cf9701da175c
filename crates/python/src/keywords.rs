//! Keywords as `Options`, by the readers of the command's flags.

use anyhow::{Context, Error, Result, anyhow, ensure};
use sinebank_engine::controls::{Control, Notation, ValueError};
use sinebank_engine::notes::{load_notes, read_notes};
use sinebank_engine::text::read_stretch;
use sinebank_render::{
    Options, Settings, automation, midi, read_bpm, read_duration, read_note, read_tempo,
};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

pub type Keywords = BTreeMap<String, OsString>;
/// The keywords that were given rows in place of a file, with the rows as CSV.
pub type Tables = BTreeMap<String, String>;

pub fn read_options(keywords: &Keywords, tables: &Tables) -> Result<Options> {
    let mut options = Options::default();
    for (keyword, value) in keywords {
        let (path, text) = (Path::new(value), &*value.to_string_lossy());
        let named = || format!("{keyword}={text:.40}");
        let is_on = || read_as(Control::BYPASS, keyword, text).map(|value| value != 0.0);
        match keyword.as_str() {
            "preset" => options.preset = Some(path.into()),
            "automation" => options.automation = automation::load(path)?,
            "midi" => options.midi = Some(midi::load(path)?),
            "notes" => options.notes = Some(load_notes(path)?),
            "kernel" => options.kernel = Some(text.into()),
            "scl" => options.scl = Some(path.into()),
            "kbm" => options.kbm = Some(path.into()),
            "bpm" => options.bpm = Some(read_bpm(text).with_context(named)?),
            "stretch" => options.stretch = Some(read_stretch(text).with_context(named)?),
            "tempo" => options.tempo = Some(read_tempo(text).with_context(named)?),
            "duration" => options.duration_seconds = Some(read_duration(text).with_context(named)?),
            "to_note" => options.to_note = Some(read_note(text).with_context(named)?),
            "loop" => options.looped = is_on()?,
            "tail" => (options.tail, options.no_tail) = (is_on()?, !is_on()?),
            "stereo" => options.stereo = is_on()?,
            "mono" => options.mono = is_on()?,
            "device" => options.device = Some(text.parse()?),
            _ => match find_control(keyword)? {
                knob if knob.knob_index().is_some() => options.knobs.push((knob, text.into())),
                control => (options.controls).push((control, read_as(control, keyword, text)?)),
            },
        }
    }
    if let Some(table) = tables.get("automation") {
        options.automation = automation::parse(table).context("automation")?;
    }
    if let Some(table) = tables.get("notes") {
        options.notes = Some(read_notes(table.as_bytes()).context("notes")?);
    }
    let lengths = ["stretch", "tempo", "duration"].into_iter();
    ensure!(
        lengths.filter(|&it| keywords.contains_key(it)).count() <= 1,
        "give only one of stretch, tempo and duration"
    );
    ensure!(
        !(options.stereo && options.mono),
        "give only one of stereo and mono"
    );
    ensure!(
        !(options.looped && options.tail),
        "give only one of loop and tail"
    );
    Ok(options)
}

/// For a stream that already has its kernel.
pub fn read_control(keyword: &str, text: &str, settings: &Settings) -> Result<(Control, f32)> {
    let (control, kernel) = (find_control(keyword)?, settings.kernel.as_ref());
    let notation = Notation::new(control, &settings.controls, kernel.map(|it| &**it.kernel()));
    Ok((control, notation.parse(text).map_err(named_by(keyword))?))
}

fn find_control(keyword: &str) -> Result<Control> {
    let control = Control::from_id(&keyword.replace('_', "-"));
    control.with_context(|| format!("{keyword} is not a control"))
}

fn read_as(control: Control, keyword: &str, text: &str) -> Result<f32> {
    control.spec().parse(text).map_err(named_by(keyword))
}

fn named_by(keyword: &str) -> impl Fn(ValueError) -> Error {
    move |ValueError { text, expected, .. }| {
        anyhow!("`{text}` is not a value for {keyword}: expected {expected}")
    }
}

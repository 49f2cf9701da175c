//! Whole clips.

use crate::clip::{Clip, Signals, to_bytes};
use crate::errors::PythonResult;
use crate::keywords::{Keywords, Tables, read_options};
use anyhow::Result;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use sinebank_engine::Links;
use sinebank_engine::notes::Transcriber;
use sinebank_render::{Block, NotesReport, Plan, Player, Settings, append, check_requirements};

/// Returns the samples, how many channels they are, and any warnings.
#[pyfunction]
pub fn render(
    py: Python<'_>,
    clip: Clip,
    rate_hz: u32,
    keywords: Keywords,
    tables: Tables,
) -> PythonResult<(Bound<'_, PyByteArray>, usize, Vec<String>)> {
    let settings = Settings::load(read_options(&keywords, &tables)?)?;
    check_requirements(&settings)?;
    let links = settings.links();
    let (output, warnings) = py.detach(|| play(clip, rate_hz, &settings, &links))?;
    let channels = output.len();
    Ok((to_bytes(py, output)?, channels, warnings))
}

/// As JSON.
#[pyfunction]
pub fn notes(py: Python<'_>, clip: Clip, rate_hz: u32) -> PythonResult<String> {
    py.detach(|| {
        let mut transcriber = Transcriber::new(rate_hz, clip.channels)?;
        for block in clip.read() {
            transcriber.push(&block?);
        }
        Ok(serde_json::to_string(&NotesReport::new(
            &transcriber.finish(),
        ))?)
    })
}

fn play(
    clip: Clip,
    rate_hz: u32,
    settings: &Settings,
    links: &Links,
) -> Result<(Block, Vec<String>)> {
    let plan = Plan::new(settings, rate_hz, clip.channels, &[], || Ok(clip.read()))?;
    let samples = plan.map.output_samples(clip.samples as u64) as usize;
    let mut output = vec![Vec::new(); plan.format.output_channels];
    // A failure to grow would end the interpreter.
    (output
        .iter_mut()
        .try_for_each(|it| it.try_reserve_exact(samples)))
    .map_err(|_| PyMemoryError::new_err(format!("no room for {samples} samples")))?;
    let (signals, mut signal) = (Signals::new(), Ok(()));
    let tail_warning = Player::new(&plan, settings, links)?.play_all(clip.blocks(), |block| {
        append(&mut output, block);
        signal = signals.check();
        signal.is_ok()
    });
    signal?;
    let warnings = settings.warning().map(str::to_owned).into_iter();
    Ok((
        output,
        warnings.chain(plan.warnings).chain(tail_warning).collect(),
    ))
}

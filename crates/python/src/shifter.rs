//! The streaming shifter.

use crate::clip::{Clip, to_bytes};
use crate::errors::PythonResult;
use crate::keywords::{Keywords, Tables, read_control, read_options};
use anyhow::{Context, anyhow};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use sinebank_engine::{NoteEvent, Pacing, StreamFormat};
use sinebank_render::{Block, Settings, read_note, stream_format};
use std::sync::{Mutex, PoisonError};
use std::{mem, process};

#[pyclass(module = "sinebank._native")]
pub struct Shifter {
    /// Python's objects must be `Sync`. It is `None` only as it is dropped.
    engine: Option<Mutex<sinebank_engine::Shifter>>,
    settings: Settings,
    format: StreamFormat,
    made_by_process: u32,
}

#[pymethods]
impl Shifter {
    #[new]
    fn new(
        py: Python<'_>,
        rate_hz: u32,
        channels: usize,
        keywords: Keywords,
    ) -> PythonResult<Self> {
        let settings = Settings::load(read_options(&keywords, &Tables::new())?)?;
        let format = stream_format(rate_hz, channels, &settings)?;
        let (controls, links) = (&settings.controls, settings.links());
        let engine = sinebank_engine::Shifter::linked(format, controls, Pacing::RealTime, &links)?;
        py.detach(|| links.device.wait_until_ready())?;
        let mut shifter = Self {
            engine: Some(Mutex::new(engine)),
            settings,
            format,
            made_by_process: process::id(),
        };
        shifter.rewind();
        Ok(shifter)
    }

    fn process<'py>(
        &mut self,
        py: Python<'py>,
        clip: Clip,
    ) -> PyResult<(Bound<'py, PyByteArray>, usize)> {
        let channels = self.format.output_channels;
        let input = |channel| clip.channel(channel % clip.channels).to_vec();
        let (mut block, engine) = (Block::from_iter((0..channels).map(input)), self.engine());
        py.detach(|| engine.process(&mut Vec::from_iter(block.iter_mut().map(|it| &mut it[..]))));
        Ok((to_bytes(py, block)?, channels))
    }

    fn set(&mut self, keywords: Keywords) -> PythonResult<()> {
        let mut given = Vec::new();
        for (keyword, text) in &keywords {
            let (control, value) = read_control(keyword, &text.to_string_lossy(), &self.settings)?;
            if !control.spec().automatable && value != self.settings.controls.get(control) {
                Err(anyhow!("{keyword} cannot change; make a new Shifter"))?;
            }
            given.push((control, value));
        }
        self.settings.change(&given);
        let controls = self.settings.controls;
        self.engine().set_controls(&controls);
        Ok(())
    }

    /// As in MIDI, a `velocity` of 0 ends the note.
    fn play(&mut self, note: &str, velocity: u8) -> PythonResult<()> {
        let key = read_note(note).with_context(|| format!("note={note}"))? as u8;
        let (channel, velocity) = (0, f32::from(velocity) / 127.0);
        self.engine().play_note(match velocity > 0.0 {
            true => NoteEvent::On {
                channel,
                key,
                velocity,
            },
            false => NoteEvent::Off { channel, key },
        });
        Ok(())
    }

    fn reset(&mut self) {
        self.engine().reset();
        self.rewind();
    }

    fn latency_samples(&mut self) -> usize {
        self.engine().latency_samples()
    }

    fn tail_samples(&mut self) -> Option<usize> {
        self.engine().tail_samples()
    }
}

impl Shifter {
    fn engine(&mut self) -> &mut sinebank_engine::Shifter {
        let engine = self.engine.as_mut().expect("it has not been dropped");
        engine.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn rewind(&mut self) {
        let transport = self.settings.transport_at(0.0);
        self.engine().set_transport(transport);
    }
}

impl Drop for Shifter {
    /// A fork has none of its parent's threads, so it must not wait for a device's to end.
    fn drop(&mut self) {
        if self.made_by_process != process::id() {
            mem::forget(self.engine.take());
        }
    }
}

//! Samples to and from Python.

use anyhow::Result;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use sinebank_render::{BLOCK_SAMPLES, Block};
use std::cell::Cell;
use std::time::{Duration, Instant};

/// Each look takes the GIL, which can mean waiting for another thread.
const SIGNAL_POLL: Duration = Duration::from_millis(100);

/// A copy of an array of float32, which Python's other threads therefore cannot change.
pub struct Clip {
    pub channels: usize,
    pub samples: usize,
    /// One channel after another.
    values: Vec<f32>,
}

impl FromPyObject<'_, '_> for Clip {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let buffer = PyBuffer::<f32>::get(&array)?;
        let &[channels, samples] = buffer.shape() else {
            return Err(PyValueError::new_err("expected (channels, samples)"));
        };
        Ok(Self {
            channels,
            samples,
            values: buffer.to_vec(array.py())?,
        })
    }
}

impl Clip {
    pub fn channel(&self, index: usize) -> &[f32] {
        &self.values[index * self.samples..][..self.samples]
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        (0..self.samples).step_by(BLOCK_SAMPLES).map(|start| {
            let part = start..self.samples.min(start + BLOCK_SAMPLES);
            Block::from_iter((0..self.channels).map(|it| self.channel(it)[part.clone()].to_vec()))
        })
    }

    /// As `blocks`, until Ctrl-C.
    pub fn read(&self) -> impl Iterator<Item = Result<Block>> {
        let signals = Signals::new();
        (self.blocks()).map(move |block| Ok(signals.check().map(|()| block)?))
    }
}

/// One channel after another, for NumPy to take without a copy.
pub fn to_bytes(py: Python<'_>, block: Block) -> PyResult<Bound<'_, PyByteArray>> {
    let channel_bytes = size_of_val(&block[0][..]);
    PyByteArray::new_with(py, block.len() * channel_bytes, |bytes| {
        for (index, channel) in block.into_iter().enumerate() {
            let place = &mut bytes[index * channel_bytes..][..channel_bytes];
            place.copy_from_slice(bytemuck::cast_slice(&channel));
        }
        Ok(())
    })
}

/// Lets Ctrl-C end work that has let go of the GIL.
pub struct Signals(Cell<Instant>);

impl Signals {
    pub fn new() -> Self {
        Self(Cell::new(Instant::now()))
    }

    pub fn check(&self) -> PyResult<()> {
        if self.0.get().elapsed() >= SIGNAL_POLL {
            Python::attach(|py| py.check_signals())?;
            self.0.set(Instant::now());
        }
        Ok(())
    }
}

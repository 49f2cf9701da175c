//! Input to frames.

use super::display::DisplayTap;
use super::format::StreamFormat;
use crate::bank::{Frame, FrameLayout};
use crate::controls::Controls;
use crate::voices::{FrozenLink, NoteEvent};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Render,
}

pub(super) struct Composer(StreamFormat);

impl Composer {
    pub fn new(format: StreamFormat, _controls: &Controls, _frozen: &FrozenLink) -> Self {
        Self(format)
    }
    pub fn layout(&self) -> FrameLayout {
        FrameLayout {
            channels: self.0.output_channels,
            span_samples: 512,
            fades: vec![vec![0.0; 512]],
            max_bins: 2049,
            max_hills: 2049,
            max_voices: 16,
        }
    }
    pub fn hop_samples(&self) -> usize {
        256
    }
    pub fn look_ahead_samples(&self) -> usize {
        2048
    }
    pub fn spread_samples(&self) -> usize {
        0
    }
    pub fn ringing_samples(&self, _controls: &Controls) -> Option<usize> {
        Some(4096)
    }
    pub fn schedule(&self) -> &[(usize, Stage)] {
        &[(0, Stage::Render)]
    }
    pub fn push(&mut self, _channel: usize, _samples: &[f32]) {}
    pub fn play_note(&mut self, _event: NoteEvent) {}
    pub fn reset(&mut self) {}
    pub fn work(
        &mut self,
        _stage: Stage,
        _controls: &Controls,
        frame: &mut Frame,
        _display: &mut DisplayTap,
    ) {
        frame.clear()
    }
}

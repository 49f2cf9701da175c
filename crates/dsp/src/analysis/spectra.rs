//! The second step of the analysis: a frame's spectrum in each window. It keeps nothing from frame to
//! frame, so frames can be transformed side by side.

use super::cells::CellMeter;
use super::close_partials::MAX_CLOSE_PARTIALS;
use super::downsampler::PASSBAND_TOP;
use super::framer::{FrameHeader, FrameInput};
use super::sinusoid::Sinusoid;
use super::spectrum::{Spectrum, SpectrumShape, Workspace};
use crate::plan::{Grouping, Plan};

/// Which spectra reach Nyquist at a high sample rate, where the plan's windows do not.
#[derive(Clone, Copy)]
pub struct Undecimated {
    /// As long as the shortest window. Not transformed for an exact frame.
    pub ultrasonic: usize,
    /// As long as the main window. Transformed only for an exact frame.
    pub exact: usize,
}

pub struct Spectra {
    pub header: FrameHeader,
    pub close_partials: Vec<Sinusoid>,
    /// One for each of the plan's windows, and then the `undecimated` ones.
    pub all: Vec<Spectrum>,
    pub undecimated: Option<Undecimated>,
    pub cells: CellMeter,
    has_bands: bool,
    window_count: usize,
    workspace: Workspace,
}

impl Spectra {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        let (decimation, window_count) = (plan.decimation, plan.window_samples.len());
        let is_decimated = decimation > 1;
        let windows = plan.window_samples.iter().enumerate();
        let shapes = windows.map(|(window, &window_samples)| {
            let top = match window < plan.main_window {
                true => plan.steady_top(),
                false if is_decimated => PASSBAND_TOP / decimation as f32,
                false => 1.0,
            };
            SpectrumShape {
                window_samples,
                decimation,
                top,
            }
        });
        let whole =
            [plan.shortest_window_samples(), plan.main_window_samples()].map(|window_samples| {
                SpectrumShape {
                    window_samples,
                    decimation: 1,
                    top: 1.0,
                }
            });
        let shapes = shapes.chain(whole.into_iter().filter(|_| is_decimated));
        let all = Vec::from_iter(shapes.map(|shape| Spectrum::new(shape, channels)));
        Self {
            header: FrameHeader::default(),
            close_partials: Vec::with_capacity(MAX_CLOSE_PARTIALS),
            workspace: Workspace::new(all.iter().map(|spectrum| &spectrum.fft)),
            all,
            undecimated: is_decimated.then_some(Undecimated {
                ultrasonic: window_count,
                exact: window_count + 1,
            }),
            cells: CellMeter::new(&plan.decimated()),
            has_bands: plan.grouping == Grouping::PeakRegions,
            window_count,
        }
    }

    /// One for each of the plan's windows, longest first.
    pub fn windows(&self) -> &[Spectrum] {
        &self.all[..self.window_count]
    }

    /// Takes them out of every window.
    pub fn subtract_close_partials(&mut self) {
        for spectrum in &mut self.all[..self.window_count] {
            spectrum.subtract(&self.close_partials);
        }
    }

    pub fn transform(&mut self, frame: &FrameInput) {
        self.header = frame.header;
        self.close_partials.clone_from(&frame.close_partials);
        if frame.header.is_silent {
            return;
        }
        for spectrum in &mut self.all[..self.window_count] {
            spectrum.transform(&frame.segment, &mut self.workspace);
        }
        if let Some((undecimated, segment)) = self.undecimated.zip(frame.undecimated.as_ref()) {
            let wanted = match frame.header.needs.is_exact {
                true => undecimated.exact,
                false => undecimated.ultrasonic,
            };
            self.all[wanted].transform(segment, &mut self.workspace);
        }
        if self.has_bands {
            self.cells.measure(&self.all[..self.window_count]);
        }
    }
}

//! The plain method of `kernels/plain.cl`, with blocking transfers: the baseline for the bench.
#![allow(unsafe_code)]

use super::buffers::{Argument, Queue, QuietDrop, Words, device_buffer};
use super::program::{build, create_context, kernel};
use crate::list::DeviceInfo;
use opencl3::context::Context;
use opencl3::kernel::Kernel;
use sinebank_bank::DeviceError;
use std::time::{Duration, Instant};

pub struct PlainKernels {
    add_sines: QuietDrop<Kernel>,
    advance_phases: QuietDrop<Kernel>,
    /// Oscillators, phases and samples.
    buffers: [Words; 3],
    queue: Queue,
    _context: QuietDrop<Context>,
    most_oscillators: usize,
    samples: Vec<u32>,
}

impl PlainKernels {
    pub fn new(
        device: &DeviceInfo,
        most_oscillators: usize,
        hop_samples: usize,
    ) -> Result<Self, DeviceError> {
        let context = create_context(device)?;
        let program = build(&context, include_str!("../../kernels/plain.cl"), "")?;
        let queue = Queue::new(&context)?;
        let mut phases = device_buffer(&context, most_oscillators)?;
        queue.write_now(&mut phases, &vec![0; most_oscillators])?;
        Ok(Self {
            add_sines: kernel(&program, "add_sines")?,
            advance_phases: kernel(&program, "advance_phases")?,
            buffers: [
                device_buffer(&context, 3 * most_oscillators)?,
                phases,
                device_buffer(&context, hop_samples)?,
            ],
            queue,
            _context: context,
            most_oscillators,
            samples: vec![0; hop_samples],
        })
    }

    /// The samples, and the time from upload to download.
    pub fn render_hop(
        &mut self,
        oscillators: &[[f32; 3]],
    ) -> Result<(Vec<f32>, Duration), DeviceError> {
        use Argument::{Buffer, Number};
        let (count, hop) = (oscillators.len(), self.samples.len());
        assert!(count <= self.most_oscillators);
        let start = Instant::now();
        let words = bytemuck::cast_slice(oscillators);
        let [oscillators, phases, samples] = &mut self.buffers;
        self.samples.fill(0);
        self.queue.write_now(oscillators, words)?;
        self.queue.write_now(samples, &self.samples)?;
        // SAFETY: the arguments are in the kernels' order, and the count has been checked.
        unsafe {
            let arguments = [
                Buffer(oscillators),
                Buffer(phases),
                Buffer(samples),
                Number(hop),
            ];
            (self.queue).run(&self.add_sines, &arguments, count * hop, None)?;
            let arguments = [Buffer(oscillators), Buffer(phases), Number(hop)];
            (self.queue).run(&self.advance_phases, &arguments, count, None)?;
        }
        self.queue.read_now(samples, &mut self.samples)?;
        let time = start.elapsed();
        Ok((bytemuck::cast_slice(&self.samples).to_vec(), time))
    }
}

//! One stream's kernels that expand copies: the plain one, and one for each recent user's kernel.
#![allow(unsafe_code)]

use super::buffers::{Argument, Queue, QuietDrop, Words, device_buffer};
use super::error::During;
use super::launch_lock::LaunchLock;
use super::program::{BankProgram, EXPAND_COPIES};
use super::thread::spawn;
use crate::ipc::KernelState;
use opencl3::event::Event;
use opencl3::kernel::Kernel;
use sinebank_bank::{DeviceError, ExpansionJob};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// More than one launch can hold, however fast kernels change.
const KEPT_KERNELS: usize = 16;
/// Covers an `ExpansionHeader` and a `VoiceCopy`.
const WARM_UP_WORDS: usize = 64;

/// The buffers of `expand_copies`, in its order: words, past, next, unlocked and records.
pub type ExpansionBuffers<'a> = [&'a Words; 5];

pub struct Expander {
    kernel: QuietDrop<Kernel>,
    group_items: usize,
}

impl Expander {
    /// Builds, and launches once with nothing to do, since some drivers compile again then.
    fn build(program: &BankProgram, user_source: &str) -> Result<Self, DeviceError> {
        let (kernel, group_items) = program.build_expansion(user_source)?;
        let queue = Queue::new(&program.context)?;
        let expander = Self {
            kernel,
            group_items,
        };
        let mut zeros = device_buffer(&program.context, WARM_UP_WORDS)?;
        queue.write_now(&mut zeros, &[0; WARM_UP_WORDS])?;
        let nothing = ExpansionJob {
            header_at: 0,
            copies: 1,
            kernels: Vec::new(),
        };
        let _lock = LaunchLock::take(&program.device);
        // SAFETY: a header of zeros has no regions, so the kernel only reads that and one copy.
        unsafe { expander.run(&queue, [&zeros; 5], &nothing, 0, [1, 0]) }?;
        queue.finish().during("clFinish")?;
        Ok(expander)
    }

    /// Expands the copies that have this `kernel_index`.
    ///
    /// # Safety
    /// The buffers must hold all that the expansion's header points to.
    pub unsafe fn run(
        &self,
        queue: &Queue,
        buffers: ExpansionBuffers,
        expansion: &ExpansionJob,
        kernel_index: usize,
        [channels, span]: [usize; 2],
    ) -> Result<QuietDrop<Event>, DeviceError> {
        let numbers = [expansion.header_at, kernel_index, channels, span];
        let arguments = Vec::from_iter(
            (buffers.into_iter().map(Argument::Buffer)).chain(numbers.map(Argument::Number)),
        );
        let items = expansion.copies * self.group_items;
        // SAFETY: the caller's promise, and the arguments are in the kernel's order.
        unsafe { queue.run(&self.kernel, &arguments, items, Some(self.group_items)) }
    }
}

pub struct Expanders {
    program: Arc<BankProgram>,
    plain: Expander,
    /// By the id of the user's kernel, the most recently wanted first.
    built: VecDeque<(u64, Result<Expander, DeviceError>)>,
    building: Option<(u64, Receiver<Result<Expander, DeviceError>>)>,
}

impl Expanders {
    pub fn new(program: &Arc<BankProgram>) -> Result<Self, DeviceError> {
        Ok(Self {
            program: program.clone(),
            plain: Expander {
                kernel: program.kernel(EXPAND_COPIES)?,
                group_items: program.expand_group_items,
            },
            built: VecDeque::new(),
            building: None,
        })
    }

    pub fn get(&self, kernel_id: Option<u64>) -> Result<&Expander, DeviceError> {
        let Some(kernel_id) = kernel_id else {
            return Ok(&self.plain);
        };
        match self.built.iter().find(|(id, _)| *id == kernel_id) {
            Some((_, outcome)) => outcome.as_ref().map_err(Clone::clone),
            None => Err(DeviceError::Internal("a kernel was not built".into())),
        }
    }

    /// Builds a user's kernel on a thread of its own, after any other, until `get` has it.
    pub fn prepare(
        &mut self,
        kernel_id: u64,
        source: Option<String>,
    ) -> Result<KernelState, DeviceError> {
        self.collect_build();
        let place = self.built.iter().position(|(id, _)| *id == kernel_id);
        if let Some(entry) = place.and_then(|place| self.built.remove(place)) {
            self.built.push_front(entry);
            return self.get(Some(kernel_id)).map(|_| KernelState::Built);
        }
        if self.building.is_none() {
            let Some(source) = source else {
                return Ok(KernelState::NeedsSource);
            };
            let (program, (sender, receiver)) = (self.program.clone(), channel());
            let build = move || DeviceError::catch_panic(|| Expander::build(&program, &source));
            spawn(move || drop(sender.send(build())))
                .map_err(|error| DeviceError::Internal(error.to_string()))?;
            self.building = Some((kernel_id, receiver));
        }
        Ok(KernelState::Building)
    }

    fn collect_build(&mut self) {
        let Some((id, receiver)) = &self.building else {
            return;
        };
        match receiver.try_recv() {
            Err(TryRecvError::Empty) => return,
            Err(TryRecvError::Disconnected) => {}
            Ok(outcome) => self.built.push_front((*id, outcome)),
        }
        self.built.truncate(KEPT_KERNELS);
        self.building = None;
    }
}

//! The driver's objects, and a queue that names its errors.
#![allow(unsafe_code)]

use super::error::During;
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::kernel::Kernel;
use opencl3::memory::{
    Buffer, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE, ClMem,
};
use opencl3::types::CL_BLOCKING;
use sinebank_bank::DeviceError;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};
use std::rc::Rc;

/// Swallows a panic in a drop. opencl3 panics when a release fails, and two such panics at once
/// would abort the helper.
pub struct QuietDrop<T>(ManuallyDrop<T>);

impl<T> Deref for QuietDrop<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for QuietDrop<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T> Drop for QuietDrop<T> {
    fn drop(&mut self) {
        // SAFETY: the object is not touched again.
        let release = || unsafe { ManuallyDrop::drop(&mut self.0) };
        drop(catch_unwind(AssertUnwindSafe(release)));
    }
}

/// Takes charge of the object that an OpenCL `call` made.
pub fn made_by<T>(call: &str, object: Result<T, ClError>) -> Result<QuietDrop<T>, DeviceError> {
    Ok(QuietDrop(ManuallyDrop::new(object.during(call)?)))
}

/// Floats are stored as their bits.
pub type Words = QuietDrop<Buffer<u32>>;

pub enum Argument<'a> {
    Buffer(&'a Words),
    Number(usize),
}

pub fn device_buffer(context: &Context, words: usize) -> Result<Words, DeviceError> {
    create_buffer(context, CL_MEM_READ_WRITE, words)
}

fn create_buffer(context: &Context, flags: u64, words: usize) -> Result<Words, DeviceError> {
    // SAFETY: no host memory is handed over.
    let buffer = unsafe { Buffer::create(context, flags, words.max(1), null_mut()) };
    made_by("clCreateBuffer", buffer)
}

/// Runs its commands in order.
#[derive(Clone)]
pub struct Queue(Rc<QuietDrop<CommandQueue>>);

impl Deref for Queue {
    type Target = CommandQueue;
    fn deref(&self) -> &CommandQueue {
        &self.0
    }
}

impl Queue {
    pub fn new(context: &Context) -> Result<Self, DeviceError> {
        let queue = CommandQueue::create_default(context, CL_QUEUE_PROFILING_ENABLE);
        Ok(Self(Rc::new(made_by("clCreateCommandQueue", queue)?)))
    }

    pub fn write_now(&self, buffer: &mut Words, words: &[u32]) -> Result<(), DeviceError> {
        // SAFETY: the call blocks until it is done with `words`.
        let event = unsafe { self.enqueue_write_buffer(buffer, CL_BLOCKING, 0, words, &[]) };
        made_by("clEnqueueWriteBuffer", event).map(drop)
    }

    pub fn read_now(&self, buffer: &Words, words: &mut [u32]) -> Result<(), DeviceError> {
        // SAFETY: the call blocks until it is done with `words`.
        let event = unsafe { self.enqueue_read_buffer(buffer, CL_BLOCKING, 0, words, &[]) };
        made_by("clEnqueueReadBuffer", event).map(drop)
    }

    /// `items` is a multiple of `group_items`; without that, the driver chooses the groups.
    ///
    /// # Safety
    /// The arguments must be the kernel's, with buffers that hold all that it reaches for.
    pub unsafe fn run(
        &self,
        kernel: &Kernel,
        arguments: &[Argument],
        items: usize,
        group_items: Option<usize>,
    ) -> Result<QuietDrop<Event>, DeviceError> {
        for (index, argument) in (0..).zip(arguments) {
            // SAFETY: the caller's promise.
            let set = unsafe {
                match argument {
                    Argument::Buffer(buffer) => kernel.set_arg(index, &buffer.get()),
                    Argument::Number(number) => kernel.set_arg(index, &(*number as u32)),
                }
            };
            set.during("clSetKernelArg")?;
        }
        let group = group_items.as_ref().map_or(null(), std::ptr::from_ref);
        // SAFETY: the caller's promise; there is one size for the one dimension.
        let event =
            unsafe { self.enqueue_nd_range_kernel(kernel.get(), 1, null(), &items, group, &[]) };
        made_by("clEnqueueNDRangeKernel", event)
    }
}

/// A buffer on the device, and pinned memory on the host that it is copied to or from.
pub struct Staged {
    pub device: Words,
    /// Stays mapped, and so is never given to a command itself.
    pinned: Words,
    host: *mut u32,
    words: usize,
    queue: Queue,
}

impl Staged {
    pub fn new(context: &Context, queue: &Queue, words: usize) -> Result<Self, DeviceError> {
        let device = device_buffer(context, words)?;
        let pinned = create_buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, words)?;
        let (mut host, access, bytes) = (null_mut(), CL_MAP_READ | CL_MAP_WRITE, 4 * words);
        // SAFETY: maps the whole buffer, and blocks until the memory is there to be cleared.
        unsafe {
            let mapped =
                queue.enqueue_map_buffer(&pinned, CL_BLOCKING, access, 0, bytes, &mut host, &[]);
            made_by("clEnqueueMapBuffer", mapped)?;
            host.cast::<u32>().write_bytes(0, words);
        }
        Ok(Self {
            device,
            pinned,
            host: host.cast(),
            words,
            queue: queue.clone(),
        })
    }

    pub fn host(&mut self) -> &mut [u32] {
        // SAFETY: mapped until the drop; the caller of a copy does not use it until that ends.
        unsafe { std::slice::from_raw_parts_mut(self.host, self.words) }
    }

    /// # Safety
    /// Until the copy has ended, `self` must be neither used nor dropped.
    pub unsafe fn start_upload(&mut self, words: usize) -> Result<QuietDrop<Event>, DeviceError> {
        // SAFETY: as in `host`, and the caller's promise.
        let event = unsafe {
            let host = std::slice::from_raw_parts(self.host, self.words);
            (self.queue).enqueue_write_buffer(&mut self.device, 0, 0, &host[..words], &[])
        };
        made_by("clEnqueueWriteBuffer", event)
    }

    /// On any queue of the context, once `after` has ended.
    ///
    /// # Safety
    /// Until the copy has ended, `self` must be neither used nor dropped.
    pub unsafe fn start_download(
        &mut self,
        words: usize,
        queue: &Queue,
        after: &Event,
    ) -> Result<QuietDrop<Event>, DeviceError> {
        // SAFETY: as in `host`, and the caller's promise.
        let event = unsafe {
            let host = std::slice::from_raw_parts_mut(self.host, self.words);
            queue.enqueue_read_buffer(&self.device, 0, 0, &mut host[..words], &[after.get()])
        };
        made_by("clEnqueueReadBuffer", event)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        let (memory, host) = (self.pinned.get(), self.host.cast());
        // SAFETY: this is the pointer that was mapped, and it is not used again.
        let event = unsafe { self.queue.enqueue_unmap_mem_object(memory, host, &[]) };
        drop(made_by("clEnqueueUnmapMemObject", event));
    }
}

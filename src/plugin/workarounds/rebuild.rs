//! Replaces the processor without the host's help.
//!
//! VST3 has no restart request, only "my latency changed", and many hosts (Ardour 7.3, and those
//! built on JUCE) answer that by reading the latency again. So the framework's background thread
//! builds a new processor while the old one plays on, and then drops the old one.
//!
//! nice-plug 0.4.2 discards a job when its queue is full. So a job owns nothing: it only asks the
//! thread to look at the `Mailbox`, and is posted again until that has happened.

use crate::plugin::containment::contained;
use crate::plugin::processor::Processor;
use crossbeam_channel::{Receiver, Sender, bounded};
use parking_lot::Mutex;
use sinebank_engine::StreamFormat;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

/// A host may deactivate the plugin from the background thread itself, where waiting cannot end.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(250);
/// Of audio, before a lost job or a failed build is tried again. It doubles with each failure.
const RETRY_SECONDS: f32 = 0.25;
const MOST_DOUBLINGS: u32 = 5;
const MOST_RETIRED: usize = 4;

type Channel<T> = (Sender<T>, Receiver<T>);

/// What the audio thread and the background thread share for one activation.
struct Mailbox {
    /// Locked during a build. `None` after deactivation, when the links belong to another shifter.
    format: Mutex<Option<StreamFormat>>,
    is_wanted: AtomicBool,
    /// `None` for a build that failed.
    built: Channel<Option<Box<Processor>>>,
    retired: Channel<Box<Processor>>,
}

impl Mailbox {
    fn build_if_wanted(&self, build: impl Build) {
        let format = self.format.lock();
        if let Some(format) = format.filter(|_| self.is_wanted.swap(false, SeqCst)) {
            _ = self.built.0.try_send(contained(|| build(format)).flatten());
        }
    }

    fn drop_retired(&self) {
        for processor in self.retired.1.try_iter() {
            contained(|| drop(processor));
        }
    }
}

pub(in crate::plugin) trait Build:
    FnOnce(StreamFormat) -> Option<Box<Processor>>
{
}

impl<F: FnOnce(StreamFormat) -> Option<Box<Processor>>> Build for F {}

pub struct BackgroundJob(JobKind);

enum JobKind {
    CheckMailbox(Arc<Mailbox>),
    Ping(Sender<()>),
}

impl BackgroundJob {
    pub(in crate::plugin) fn run(self, build: impl Build) {
        match self.0 {
            JobKind::CheckMailbox(mailbox) => {
                mailbox.drop_retired();
                mailbox.build_if_wanted(build);
            }
            JobKind::Ping(reply) => _ = reply.try_send(()),
        }
    }
}

/// The audio thread's end. Only `build_here` and dropping it allocate or wait.
pub(in crate::plugin) struct Rebuilder {
    mailbox: Arc<Mailbox>,
    sample_rate_hz: f32,
    /// From a request until its answer has been taken.
    is_waiting: bool,
    failures: u32,
    samples_until_post: usize,
}

impl Rebuilder {
    pub fn new(format: StreamFormat) -> Self {
        Self {
            mailbox: Arc::new(Mailbox {
                format: Mutex::new(Some(format)),
                is_wanted: false.into(),
                built: bounded(1),
                retired: bounded(MOST_RETIRED),
            }),
            sample_rate_hz: format.sample_rate_hz as f32,
            is_waiting: false,
            failures: 0,
            samples_until_post: 0,
        }
    }

    /// Asks for one new processor, unless one is on its way.
    pub fn request(&mut self) {
        let is_backing_off = self.failures > 0 && self.samples_until_post > 0;
        if !self.is_waiting && !is_backing_off && !self.mailbox.retired.0.is_full() {
            self.mailbox.is_wanted.store(true, SeqCst);
            (self.is_waiting, self.samples_until_post) = (true, 0);
        }
    }

    /// Answers the request on the calling thread.
    pub fn build_here(&self, build: impl Build) {
        self.mailbox.build_if_wanted(build);
    }

    /// Swaps a new processor in if one has come, and says whether one had.
    pub fn deliver(&mut self, playing: &mut Box<Processor>) -> bool {
        let Ok(built) = self.mailbox.built.1.try_recv() else {
            return false;
        };
        self.is_waiting = false;
        let Some(new) = built else {
            self.samples_until_post = self.retry_samples() << self.failures.min(MOST_DOUBLINGS);
            self.failures = self.failures.saturating_add(1);
            return false;
        };
        // `request` made sure of the room.
        _ = (self.mailbox.retired.0).try_send(std::mem::replace(playing, new));
        (self.failures, self.samples_until_post) = (0, 0);
        true
    }

    /// Call with each block. Returns a job for the background thread, if there is work for it.
    pub fn advance(&mut self, block_samples: usize) -> Option<BackgroundJob> {
        self.samples_until_post = self.samples_until_post.saturating_sub(block_samples);
        let has_work = self.mailbox.is_wanted.load(SeqCst) || !self.mailbox.retired.0.is_empty();
        (has_work && self.samples_until_post == 0).then(|| {
            self.samples_until_post = self.retry_samples();
            BackgroundJob(JobKind::CheckMailbox(self.mailbox.clone()))
        })
    }

    fn retry_samples(&self) -> usize {
        (RETRY_SECONDS * self.sample_rate_hz) as usize
    }
}

/// Waits for a build that is under way, and cancels one that is not.
impl Drop for Rebuilder {
    fn drop(&mut self) {
        *self.mailbox.format.lock() = None;
        self.mailbox.drop_retired();
        contained(|| drop(self.mailbox.built.1.try_recv()));
    }
}

/// Waits until the background thread has done what was queued.
///
/// The framework also queues a task there for each automation point in VST3. One left over from a
/// removed instance would end the thread, and removing the last instance would then abort the host.
pub(in crate::plugin) fn drain(queue: impl FnOnce(BackgroundJob)) {
    let (reply, answer) = bounded(1);
    queue(BackgroundJob(JobKind::Ping(reply)));
    _ = answer.recv_timeout(DRAIN_TIMEOUT);
}

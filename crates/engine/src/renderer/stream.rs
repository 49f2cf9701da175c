//! The audio thread's side: each frame goes in, and its samples come out a fixed delay later.
//!
//! A frame that the device has not answered when it is due is a race. The CPU renders it in slices
//! and looks for the answer between them, and whichever is whole first is played.

use super::choice::DeviceChoice;
use super::demand::LoadMeter;
use super::exchange::Exchange;
use super::fallback::Fallback;
use super::handover::FramePhases;
use super::link::{DeviceLink, WorkerWaker};
use super::log::StatusLog;
use super::timing::{Pacing, RenderTiming};
use sinebank_bank::{CopyPass, Frame, FrameLayout, resident};
use sinebank_kernel::Kernel;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

/// Offline, the worker is woken this many times in each delay, so that it has frames to batch.
const OFFLINE_BATCHES: usize = 4;
/// Offline, `auto` waits for a GPU to start from this many oscillators, rather than go on slowly.
const WORTH_WAITING_OSCILLATORS: usize = 250_000;

/// Where a frame that is under way has been left. All are rendered in order, when they are due,
/// since copies need the phases of the frame before.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Silent,
    /// With the renderer, for the CPU.
    Held,
    /// In the exchange, for the device.
    Offered,
}

struct PendingFrame {
    route: Route,
    held: Frame,
}

/// In real time, only making and dropping one allocates or waits.
pub struct Renderer {
    frame: Frame,
    /// The number of the newest frame.
    number: u64,
    /// One for each frame under way, by its number.
    pending_frames: Vec<PendingFrame>,
    samples: Vec<f32>,
    /// Of the last copies that the CPU rendered, and room for the next.
    phases: [FramePhases; 2],
    announced_kernel: Option<u64>,
    pacing: Pacing,
    meter: LoadMeter,
    fallback: Fallback,
    exchange: Arc<Exchange>,
    waker: triple_buffer::Output<WorkerWaker>,
    link: DeviceLink,
    log: Option<StatusLog>,
}

impl Renderer {
    pub fn new(layout: FrameLayout, timing: RenderTiming, link: &DeviceLink) -> Self {
        let allowance = timing.allowance_frames(&link.choice());
        let pending = |_| PendingFrame {
            route: Route::Silent,
            held: Frame::new(&layout),
        };
        let slots = allowance.map_or(0, |frames| frames + 1);
        let exchange = Arc::new(Exchange::new(layout.clone(), slots));
        let meter = LoadMeter::new(&layout, timing.pacing);
        exchange.publish(meter.demand);
        Self {
            frame: Frame::new(&layout),
            number: 0,
            pending_frames: (0..=allowance.unwrap_or(0)).map(pending).collect(),
            samples: resident(layout.max_samples()),
            phases: [(); 2].map(|()| FramePhases::new(layout.max_phases())),
            announced_kernel: None,
            pacing: timing.pacing,
            meter,
            fallback: Fallback::new(&layout, timing),
            waker: link.attach(&exchange, timing, allowance),
            log: StatusLog::start({
                let (link, exchange) = (link.clone(), exchange.clone());
                move || link.status_of(&exchange)
            }),
            exchange,
            link: link.clone(),
        }
    }

    /// How many submissions lie between a frame's own and the `collect` that returns it.
    pub fn delay_frames(&self) -> usize {
        self.pending_frames.len() - 1
    }

    /// Whether the choice of device now calls for another delay.
    pub fn is_outdated(&self) -> bool {
        self.exchange.outdated.load(Relaxed)
    }

    /// Has the device build a user's kernel. True once frames with it would not hold the device up.
    pub fn prepare_kernel(&mut self, kernel: Option<&Arc<Kernel>>) -> bool {
        let (id, waker) = (kernel.map(|kernel| kernel.id()), self.waker.read().as_ref());
        if id != self.announced_kernel
            && let Some(mut upcoming) = self.exchange.upcoming_kernel.try_lock()
        {
            (*upcoming, self.announced_kernel) = (kernel.cloned(), id);
            waker.inspect(|(_, thread)| thread.unpark());
        }
        let is_building = waker.zip(id).is_some_and(|((worker, _), id)| {
            worker.serving.load(Acquire) && self.exchange.built_kernel.load(Acquire) != id
        });
        self.pacing == Pacing::Offline || !is_building
    }

    /// The frame to fill: the same one until `submit`, with stale contents at first.
    pub fn frame_mut(&mut self) -> &mut Frame {
        &mut self.frame
    }

    pub fn submit(&mut self) {
        debug_assert_eq!(self.frame.check(&self.exchange.layout), Ok(()));
        self.number += 1;
        let index = self.pending_index(self.number);
        let oscillators = self.frame.oscillator_count();
        (self.exchange.counters.oscillators).store(oscillators, Relaxed);
        self.pending_frames[index].route = if oscillators == 0 {
            Route::Silent
        } else if self.exchange.has_slots() && self.offer() {
            Route::Offered
        } else {
            std::mem::swap(&mut self.frame, &mut self.pending_frames[index].held);
            Route::Held
        };
    }

    /// Follows each `submit`. The frame's blocks, or `None` for silence.
    pub fn collect(&mut self, may_shed: bool) -> Option<&[f32]> {
        let due = self.number.checked_sub(self.delay_frames() as u64)?;
        let may_shed = may_shed && self.pacing == Pacing::RealTime;
        let length = self.resolve(due, may_shed);
        self.exchange.pass(due);
        self.fallback.tick(may_shed, &self.exchange.counters);
        Some(&self.samples[..length?])
    }

    /// Puts the blocks of the frame that is due into `samples`, and returns their length.
    fn resolve(&mut self, due: u64, may_shed: bool) -> Option<usize> {
        let index = self.pending_index(due);
        let (exchange, pending) = (&*self.exchange, &mut self.pending_frames[index]);
        let posted = match std::mem::replace(&mut pending.route, Route::Silent) {
            Route::Silent => return None,
            Route::Held => None,
            Route::Offered => Some(exchange.offered(due)?),
        };
        let is_offered = posted.is_some();
        let frame = posted.as_ref().map_or(&pending.held, |it| &it.frame);
        let length = frame.block_count() * exchange.layout.block_samples();
        let mut answer = is_offered.then(|| exchange.answer_to(due)).flatten();
        if answer.is_none() {
            let [own, next] = &mut self.phases;
            let from_device = (own.number != due - 1)
                .then(|| exchange.phases.left_by(due - 1))
                .flatten();
            let past = &from_device.as_deref().unwrap_or(&own.values)
                [..frame.expansion.past_phase_count()];
            let waker = self.waker.read().as_ref().filter(|_| is_offered);
            let mut has_answer = || {
                let Some((_, thread)) = waker else {
                    return false;
                };
                if exchange.phases.answer(due, past) {
                    thread.unpark();
                }
                answer = exchange.answer_to(due);
                answer.is_some()
            };
            let waited = self.pacing == Pacing::Offline
                && waker.is_some_and(|(worker, thread)| {
                    thread.unpark();
                    worker.wait_while_serving(&mut has_answer)
                });
            let pass = CopyPass::whole(past, &mut next.values);
            let (samples, counters) = (&mut self.samples[..length], &exchange.counters);
            if !waited
                && (self.fallback).render(frame, may_shed, pass, samples, &mut has_answer, counters)
            {
                counters.late.fetch_add(is_offered.into(), Relaxed);
                next.number = due;
                std::mem::swap(own, next);
            }
        }
        if let Some(mut answer) = answer {
            std::mem::swap(&mut *answer, &mut self.samples);
            exchange.counters.device.fetch_add(1, Relaxed);
        }
        Some(length)
    }

    /// Forgets the frames under way.
    pub fn reset(&mut self) {
        self.exchange.pass(self.number);
        self.fallback.reset();
        for pending in &mut self.pending_frames {
            pending.route = Route::Silent;
        }
    }

    fn pending_index(&self, number: u64) -> usize {
        (number % self.pending_frames.len() as u64) as usize
    }

    /// Gives the newest frame to the device, if that is serving and the load calls for it.
    fn offer(&mut self) -> bool {
        let demand_changed = self.meter.measure(&self.frame);
        self.exchange.publish(self.meter.demand);
        let offline = self.pacing == Pacing::Offline;
        let batch_frames = match self.pacing {
            Pacing::Offline => (self.delay_frames() / OFFLINE_BATCHES).max(1),
            Pacing::RealTime => 1,
        };
        let Some((worker, thread)) = self.waker.read() else {
            return false;
        };
        if demand_changed {
            thread.unpark();
        }
        let is_chosen = worker.choice != DeviceChoice::Auto;
        let is_worth_waiting =
            is_chosen || self.frame.oscillator_count() >= WORTH_WAITING_OSCILLATORS;
        if offline && is_worth_waiting && !worker.serving.load(Acquire) {
            // The status reports a failure; the CPU then carries on.
            drop(worker.wait_until_started());
        }
        let is_offered = worker.serving.load(Acquire)
            && (is_chosen || self.meter.demand.heavy)
            && self.exchange.post(self.number, &mut self.frame);
        if is_offered && self.number.is_multiple_of(batch_frames as u64) {
            // An atomic swap, and a futex or semaphore if the worker sleeps: no lock.
            thread.unpark();
        }
        is_offered
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        if let Some(log) = self.log.take() {
            log.finish(self.link.status_of(&self.exchange));
        }
        self.link.detach(&self.exchange);
    }
}

//! The audio thread's side: each frame goes in, and its samples come out a fixed delay later.
//!
//! A frame that the device or the pool has not answered when it is due is a race. The audio thread
//! renders it in slices and looks for the answer between them, and whichever is whole first is played.

use super::demand::LoadMeter;
use super::dispatch::Dispatcher;
use super::exchange::{Exchange, Server};
use super::fallback::{Fallback, Rendered};
use super::handover::FramePhases;
use super::link::DeviceLink;
use super::log::StatusLog;
use super::shedding::LATE_SHARE;
use super::tally::Tally;
use super::timing::{Pacing, RenderTiming};
use sinebank_bank::{CopyPass, Frame, FrameLayout, resident};
use sinebank_kernel::Kernel;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

/// Offline, a server is woken this many times in each delay, so that it has frames to batch.
const OFFLINE_BATCHES: usize = 4;

/// Where a frame that is under way has been left. All are rendered in order, when they are due,
/// since copies need the phases of the frame before.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Silent,
    /// With the renderer, for the audio thread.
    Held,
    /// In the exchange.
    Offered(Server),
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
    /// Of the last copies that the audio thread rendered, and room for the next.
    phases: [FramePhases; 2],
    announced_kernel: Option<u64>,
    pacing: Pacing,
    dispatcher: Dispatcher,
    fallback: Fallback,
    exchange: Arc<Exchange>,
    tally: Tally,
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
        let (has_allowance, is_large_swarm) = (allowance.is_some(), !timing.auto_means_cpu);
        let slots = allowance.map_or(is_large_swarm.into(), |frames| frames + 1);
        let exchange = Arc::new(Exchange::new(layout.clone(), slots));
        let meter = LoadMeter::new(&layout, timing.pacing);
        exchange.publish(meter.demand);
        let pool = (is_large_swarm && layout.max_copies > 0)
            .then(|| link.attach_to_pool(&exchange, timing.pacing))
            .flatten();
        let threads = pool.as_ref().map_or(0, |pool| pool.threads);
        let pool_seconds = threads as f32 * timing.seconds(timing.hop_samples);
        let most_frame_seconds = LATE_SHARE * pool_seconds.max(timing.deadline_seconds());
        let is_stand_in = has_allowance && is_large_swarm && timing.pacing == Pacing::RealTime;
        let worker = link.attach(&exchange, timing, allowance);
        Self {
            frame: Frame::new(&layout),
            number: 0,
            pending_frames: (0..=allowance.unwrap_or(0)).map(pending).collect(),
            samples: resident(layout.max_samples()),
            phases: [(); 2].map(|()| FramePhases::new(layout.max_phases())),
            announced_kernel: None,
            pacing: timing.pacing,
            dispatcher: Dispatcher::new(worker, pool, meter, timing, has_allowance),
            fallback: Fallback::new(&layout, timing, is_stand_in),
            tally: Tally::new(timing.frames_per_second(), threads, most_frame_seconds),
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
        let (id, waker) = (
            kernel.map(|kernel| kernel.id()),
            self.dispatcher.worker.read().as_ref(),
        );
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
        } else if let Some(server) = self.offer() {
            Route::Offered(server)
        } else {
            std::mem::swap(&mut self.frame, &mut self.pending_frames[index].held);
            Route::Held
        };
        if self.delay_frames() == 0 {
            self.hand_over_phases(self.number, self.route(self.number));
        }
    }

    /// Follows each `submit`. The frame's blocks, or `None` for silence.
    pub fn collect(&mut self, may_shed: bool) -> Option<&[f32]> {
        let due = self.number.checked_sub(self.delay_frames() as u64)?;
        let may_shed = may_shed && self.pacing == Pacing::RealTime;
        let route = self.route(due);
        let length = self.resolve(due, may_shed);
        self.exchange.pass(due);
        self.hand_over_phases(due + 1, route);
        self.fallback.tick(may_shed);
        self.dispatcher.tick(may_shed);
        self.tally.tick(&self.exchange.counters);
        Some(&self.samples[..length?])
    }

    /// Puts the blocks of the frame that is due into `samples`, and returns their length.
    fn resolve(&mut self, due: u64, may_shed: bool) -> Option<usize> {
        let index = self.pending_index(due);
        let (exchange, pending) = (&*self.exchange, &mut self.pending_frames[index]);
        let (server, posted) = match std::mem::replace(&mut pending.route, Route::Silent) {
            Route::Silent => return None,
            Route::Held => (None, None),
            Route::Offered(server) => (Some(server), Some(exchange.offered(due)?)),
        };
        let frame = posted.as_ref().map_or(&pending.held, |it| &it.frame);
        let length = frame.block_count() * exchange.layout.block_samples();
        let (mut answer, mut rendered) = (server.and_then(|_| exchange.answer_to(due)), None);
        if answer.is_none() {
            let ([own, next], dispatcher) = (&mut self.phases, &self.dispatcher);
            let from_server = (own.number != due - 1)
                .then(|| exchange.phases.left_by(due - 1))
                .flatten();
            let past = &from_server.as_deref().unwrap_or(&own.values)
                [..frame.expansion.past_phase_count()];
            let mut has_answer = || {
                let Some(server) = server else {
                    return false;
                };
                if exchange.phases.answer(server, due, past) {
                    dispatcher.wake(server);
                }
                answer = exchange.answer_to(due);
                answer.is_some()
            };
            if !server.is_some_and(|server| dispatcher.wait(server, &mut has_answer)) {
                let pass = CopyPass::whole(past, next.room_for(frame.expansion.phase_count()));
                let samples = &mut self.samples[..length];
                rendered = (self.fallback).render(frame, may_shed, pass, samples, &mut has_answer);
            }
            if rendered.is_some() {
                next.number = due;
                std::mem::swap(own, next);
            }
        }
        if let Some(mut answer) = answer {
            std::mem::swap(&mut *answer, &mut self.samples);
        }
        let (tally, counters) = (&mut self.tally, &exchange.counters);
        match (rendered, server, &self.dispatcher.pool) {
            (Some(rendered), ..) => tally.count_cpu(frame, rendered, server, counters),
            (_, Some(Server::Pool), Some(pool)) => {
                tally.count_pool(frame, pool.frame_seconds(), counters);
            }
            _ => tally.count_device(counters),
        }
        if let Some(server) = server {
            (self.dispatcher).record(server, rendered == Some(Rendered::Shed));
        }
        Some(length)
    }

    /// Tells the server of the `next` frame that its past is there, if that came from elsewhere.
    fn hand_over_phases(&mut self, next: u64, route_before: Route) {
        let Route::Offered(server) = self.route(next) else {
            return;
        };
        let is_own = self.phases[0].number + 1 == next;
        if is_own {
            self.exchange.phases.swap_in(&mut self.phases[0]);
        }
        if is_own || route_before != Route::Offered(server) {
            self.dispatcher.wake(server);
        }
    }

    /// Forgets the frames under way.
    pub fn reset(&mut self) {
        self.exchange.pass(self.number);
        self.fallback.reset();
        for pending in &mut self.pending_frames {
            pending.route = Route::Silent;
        }
    }

    fn route(&self, number: u64) -> Route {
        self.pending_frames[self.pending_index(number)].route
    }

    fn pending_index(&self, number: u64) -> usize {
        (number % self.pending_frames.len() as u64) as usize
    }

    /// Posts the newest frame for a server, if one should have it.
    fn offer(&mut self) -> Option<Server> {
        let server = self.dispatcher.choose(&self.frame, &self.exchange)?;
        let is_posted = self.exchange.post(self.number, server, &mut self.frame);
        let batch_frames = match self.pacing {
            Pacing::Offline => (self.delay_frames() / OFFLINE_BATCHES).max(1),
            Pacing::RealTime => 1,
        };
        if is_posted && self.number.is_multiple_of(batch_frames as u64) {
            self.dispatcher.wake(server);
        }
        is_posted.then_some(server)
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

//! Who is given each frame: the device if it serves and keeps up, else the pool, else no one.

use super::backoff::Backoff;
use super::choice::DeviceChoice;
use super::demand::LoadMeter;
use super::exchange::{Exchange, Server};
use super::link::WorkerWaker;
use super::pool::PoolClient;
use super::timing::{Pacing, RenderTiming};
use sinebank_bank::Frame;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

/// Offline, `auto` waits for a GPU to start from this many oscillators, rather than go on slowly.
const WORTH_WAITING_OSCILLATORS: usize = 250_000;

pub struct Dispatcher {
    pub worker: triple_buffer::Output<WorkerWaker>,
    pub pool: Option<PoolClient>,
    pacing: Pacing,
    has_allowance: bool,
    /// As it was in the last hop.
    may_shed: bool,
    meter: LoadMeter,
    /// By `Server`.
    backoffs: [Backoff; 2],
}

impl Dispatcher {
    pub fn new(
        worker: triple_buffer::Output<WorkerWaker>,
        pool: Option<PoolClient>,
        meter: LoadMeter,
        timing: RenderTiming,
        has_allowance: bool,
    ) -> Self {
        Self {
            worker,
            pool,
            pacing: timing.pacing,
            has_allowance,
            may_shed: false,
            meter,
            backoffs: [(); 2].map(|()| Backoff::new(timing.frames_per_second())),
        }
    }

    /// `None` leaves the frame to the audio thread.
    pub fn choose(&mut self, frame: &Frame, exchange: &Exchange) -> Option<Server> {
        let has_device = self.has_allowance && self.is_for_device(frame, exchange);
        let [is_device_paused, is_pool_paused] = self.backoffs.each_ref().map(Backoff::is_paused);
        // With no time to answer in, the pool would race a shed frame, and win only now and then.
        let has_pool = self.pool.as_ref().is_some_and(PoolClient::is_serving)
            && frame.expansion.is_active()
            && (self.has_allowance || !self.may_shed)
            && !is_pool_paused;
        let is_passed_over = has_device && is_device_paused && has_pool;
        (exchange.counters.is_device_paused).store(is_passed_over, Relaxed);
        match has_device && !is_passed_over {
            true => Some(Server::Device),
            false => has_pool.then_some(Server::Pool),
        }
    }

    /// Whether the device is serving, and the load calls for it.
    fn is_for_device(&mut self, frame: &Frame, exchange: &Exchange) -> bool {
        let demand_changed = self.meter.measure(frame);
        exchange.publish(self.meter.demand);
        let Some((worker, thread)) = self.worker.read() else {
            return false;
        };
        if demand_changed {
            thread.unpark();
        }
        let is_chosen = worker.choice != DeviceChoice::Auto;
        let is_worth_waiting = is_chosen || frame.oscillator_count() >= WORTH_WAITING_OSCILLATORS;
        if self.pacing == Pacing::Offline && is_worth_waiting && !worker.serving.load(Acquire) {
            // The status reports a failure; the CPU then carries on.
            drop(worker.wait_until_started());
        }
        worker.serving.load(Acquire) && (is_chosen || self.meter.demand.heavy)
    }

    /// An atomic swap, and a futex or semaphore if the thread sleeps: no lock.
    pub fn wake(&self, server: Server) {
        match (server, self.worker.output_buffer(), &self.pool) {
            (Server::Device, Some((_, thread)), _) => thread.unpark(),
            (Server::Pool, _, Some(pool)) => pool.wake(),
            _ => {}
        }
    }

    /// Offline, waits until `done`. False in real time, or if the server fails.
    pub fn wait(&self, server: Server, done: &mut dyn FnMut() -> bool) -> bool {
        if self.pacing == Pacing::RealTime {
            return false;
        }
        self.wake(server);
        match (server, self.worker.output_buffer(), &self.pool) {
            (Server::Device, Some((worker, _)), _) => worker.wait_while_serving(done),
            (Server::Pool, _, Some(pool)) => pool.wait(done),
            _ => false,
        }
    }

    /// Says whether a frame that this server was given has been shed.
    pub fn record(&mut self, server: Server, is_shed: bool) {
        self.backoffs[server as usize].record(is_shed);
    }

    /// Once a hop.
    pub fn tick(&mut self, may_shed: bool) {
        self.may_shed = may_shed;
        self.pool.iter().for_each(|pool| pool.set_urgent(may_shed));
        let step = match may_shed {
            true => Backoff::tick,
            false => Backoff::reset,
        };
        self.backoffs.iter_mut().for_each(step);
    }
}

//! Moves frames from the exchange to a device, and their blocks back.

use super::exchange::{Exchange, Server, persist};
use sinebank_bank::{Deferral, DeviceEngine, DeviceError, LaunchTimes, Rendered, Wait};
use std::sync::atomic::Ordering::Release;

pub struct FrameServer<'a> {
    engine: DeviceEngine,
    exchange: &'a Exchange,
    /// The last frame that was added or skipped.
    last: u64,
    /// The frame whose copies' phases the device will have after this launch.
    phases_of: Option<u64>,
    /// The frames of this launch.
    numbers: Vec<u64>,
    /// Why the frame after them was left out.
    deferral: Option<Deferral>,
}

/// What `gather` found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gathered {
    Nothing,
    /// The next frame needs the audio thread's phases, which have been asked for.
    Blocked,
    /// Frames, or a frame that the engine must first make room for.
    Work,
}

impl<'a> FrameServer<'a> {
    pub fn new(engine: DeviceEngine, exchange: &'a Exchange) -> Self {
        Self {
            engine,
            exchange,
            last: 0,
            phases_of: None,
            numbers: Vec::new(),
            deferral: None,
        }
    }

    /// Has the upcoming kernel built in the background. True once there is none left to build.
    pub fn prepare_kernel(&mut self) -> Result<bool, DeviceError> {
        let upcoming = self.exchange.upcoming_kernel.try_lock();
        let Some(upcoming) = upcoming.map(|kernel| kernel.clone()) else {
            return Ok(false);
        };
        let Some(kernel) = upcoming else {
            return Ok(true);
        };
        let is_built = self.engine.prepare_kernel(&kernel)?;
        if is_built {
            self.exchange.built_kernel.store(kernel.id(), Release);
        }
        Ok(is_built)
    }

    /// Adds the frames that are waiting to the next launch.
    pub fn gather(&mut self) -> Gathered {
        self.numbers.clear();
        for number in self.exchange.waiting_after(self.last) {
            match self.add(number) {
                Ok(()) => self.last = number,
                Err(stop) if self.numbers.is_empty() => return stop,
                Err(_) => break,
            }
        }
        if self.numbers.is_empty() {
            Gathered::Nothing
        } else {
            Gathered::Work
        }
    }

    /// Adds a frame or skips it, or says why the launch must go without it.
    fn add(&mut self, number: u64) -> Result<(), Gathered> {
        let exchange = self.exchange;
        let Some(posted) = exchange
            .offered(number)
            .filter(|it| it.server == Server::Device)
        else {
            return Ok(());
        };
        let (expansion, is_passed) = (&posted.frame.expansion, exchange.is_passed(number));
        let needs_seed = expansion.past_phase_count() > 0 && self.phases_of != Some(number - 1);
        let seed = needs_seed
            .then(|| exchange.phases.left_by(number - 1))
            .flatten();
        let lacks_past = needs_seed && seed.is_none();
        // Copies that are too late are still rendered, for the phases that the next frame needs.
        if is_passed && (lacks_past || !expansion.is_active()) {
            return Ok(());
        }
        if lacks_past {
            exchange.phases.ask_for_past_of(Server::Device, number);
            return Err(Gathered::Blocked);
        }
        self.deferral = self.engine.add(&posted.frame, seed.as_deref()).err();
        if self.deferral.is_some() {
            return Err(Gathered::Work);
        }
        self.numbers.push(number);
        if expansion.is_active() {
            self.phases_of = Some(number);
        }
        Ok(())
    }

    /// Returns how many frames it answered.
    pub fn launch(
        &mut self,
        wait: Wait,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<(LaunchTimes, usize), DeviceError> {
        let times = self.engine.launch(wait, |frame: Rendered| {
            let number = self.numbers[frame.index];
            if let Some(phases) = frame.phases {
                persist(|| self.exchange.phases.leave(number, [phases]), is_wanted);
            }
            persist(|| self.exchange.answer(number, [frame.samples]), is_wanted);
        })?;
        if let Some(deferral) = self.deferral.take() {
            self.engine.make_ready(deferral)?;
        }
        Ok((times, self.numbers.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sinebank_bank::{CopyPass, CpuEngine, FakeBackend, Load, error_db};

    const LOAD: Load = Load {
        channels: 2,
        span_samples: 64,
        layers: 2,
        bins: 90,
        voices: 2,
    };

    fn server(exchange: &Exchange) -> FrameServer<'_> {
        let backend = Box::new(FakeBackend::new(&LOAD.swarm_layout(64), |_| Ok(())));
        FrameServer::new(
            DeviceEngine::new(backend, &exchange.layout).unwrap(),
            exchange,
        )
    }

    fn serve_all(server: &mut FrameServer) -> Gathered {
        loop {
            match server.gather() {
                Gathered::Work => _ = server.launch(Wait::Blocking, &|| true).unwrap(),
                other => return other,
            }
        }
    }

    #[test]
    fn answers_the_frames_that_are_offered_and_still_wanted() {
        let exchange = Exchange::new(LOAD.layout(), 5);
        for number in [1, 2, 4] {
            assert!(exchange.post(number, Server::Device, &mut LOAD.frame(number)));
        }
        exchange.pass(1);
        assert_eq!(serve_all(&mut server(&exchange)), Gathered::Nothing);
        let answered = [1, 2, 3, 4].map(|number| exchange.answer_to(number).is_some());
        assert_eq!(answered, [false, true, false, true]);
        let mut expected = vec![0.0; 128];
        CpuEngine::new(&exchange.layout).render(&LOAD.frame(4), &mut expected);
        assert!(error_db(&exchange.answer_to(4).unwrap(), &expected) < -90.0);
    }

    #[test]
    fn takes_over_a_swarm_from_the_cpu_and_leaves_its_phases() {
        let exchange = Exchange::new(LOAD.swarm_layout(4), 5);
        let frame = |number| LOAD.swarm_frame(number, 4, number > 1);
        let (mut cpu, mut samples) = (CpuEngine::new(&exchange.layout), vec![0.0; 4 * 128]);
        let mut phases = vec![vec![0; frame(1).expansion.phase_count()]; 4];
        for number in 1..=3 {
            let [past, next] = phases.get_disjoint_mut([number - 1, number]).unwrap();
            let pass = CopyPass {
                past,
                next,
                kept_copies: 2,
            };
            cpu.render_copies(&frame(number as u64), pass, &mut samples, &mut || false);
        }
        assert!((2..=3).all(|it| exchange.post(it, Server::Device, &mut frame(it))));
        let mut server = server(&exchange);
        assert_eq!(serve_all(&mut server), Gathered::Blocked);
        let answer =
            |it: usize| (exchange.phases).answer(Server::Device, it as u64, &phases[it - 1]);
        assert!(!answer(3) && answer(2));
        assert_eq!(serve_all(&mut server), Gathered::Nothing);
        assert!(error_db(&exchange.answer_to(3).unwrap(), &samples) < -90.0);
        assert!(exchange.phases.left_by(3).unwrap().starts_with(&phases[3]));
    }
}

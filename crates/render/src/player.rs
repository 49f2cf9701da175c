//! Runs a stretcher through an input, with automation and notes at their moments of the input.

use crate::block::{BLOCK_SAMPLES, Block, peak};
use crate::midi::TimedNote;
use crate::plan::Plan;
use crate::settings::Settings;
use crate::{looping, tail};
use anyhow::Result;
use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::{Links, NoteEvent, Stretcher};

/// A gliding control is set at each multiple of this, counted from the start of the output.
const AUTOMATION_STEP_SAMPLES: u64 = 16;
const ALL_NOTES_OFF: u8 = 123;
const SUSTAIN_PEDAL: u8 = 64;

pub struct Player<'a> {
    stretcher: Stretcher,
    pub plan: &'a Plan,
    pub settings: &'a Settings,
    /// As they are now.
    pub controls: Controls,
    /// Of the output so far.
    pub peak: f32,
    /// For each lane, how many of its points lie behind.
    points_passed: Vec<usize>,
    /// Those still to come.
    notes: &'a [TimedNote],
    /// The stretcher's position when this cycle of a loop began. Others count from it.
    cycle_start: u64,
    next_change: u64,
    has_input_ended: bool,
}

impl<'a> Player<'a> {
    /// `links` are those of `settings`. It waits for a device that was asked for.
    pub fn new(plan: &'a Plan, settings: &'a Settings, links: &Links) -> Result<Self> {
        let (controls, map) = (&settings.controls, plan.map.clone());
        let moving = Vec::from_iter(settings.lanes().iter().map(|lane| lane.control));
        links.edits.set(plan.edits.clone())?;
        let mut stretcher = Stretcher::linked(plan.format, controls, &moving, map, links)?;
        links.device.wait_until_ready()?;
        (stretcher.stream()).set_transport(settings.transport_at(0.0));
        Ok(Self {
            stretcher,
            plan,
            settings,
            points_passed: vec![0; settings.lanes().len()],
            notes: settings.midi(),
            controls: settings.controls,
            peak: 0.0,
            cycle_start: 0,
            next_change: 0,
            has_input_ended: false,
        })
    }

    /// Spreads the analysis over several cores, unless controls move. Call it before any input.
    pub fn use_threads(&mut self) {
        if self.settings.lanes().is_empty() {
            self.automate();
            self.stretcher.use_threads();
        }
    }

    /// Emits the whole output, or stops when `emit` returns false. Returns any warning about the tail.
    pub fn play_all(
        &mut self,
        mut input: impl Iterator<Item = Block>,
        mut emit: impl FnMut(Block) -> bool,
    ) -> Option<String> {
        if let Some(cycle_samples) = self.plan.cycle_samples {
            looping::play_one_cycle(self, &Vec::from_iter(input), cycle_samples as usize, emit);
            return None;
        }
        let is_whole = std::iter::from_fn(|| self.next_block(&mut input)).all(&mut emit);
        let keeps_endless = self.settings.options.tail;
        (is_whole && self.plan.has_tail).then(|| tail::ring_out(self, keeps_endless, emit))?
    }

    /// Takes as much of `input` as it needs. `None` at the end of the output.
    pub fn next_block(&mut self, input: &mut impl Iterator<Item = Block>) -> Option<Block> {
        while self.stretcher.ready_samples() == 0 && !self.has_input_ended {
            match input.next() {
                Some(block) => self.stretcher.push(&block),
                None => {
                    self.stretcher.end_input();
                    self.has_input_ended = true;
                }
            }
        }
        let samples = self.stretcher.ready_samples().min(BLOCK_SAMPLES as u64);
        (samples > 0).then(|| self.play(samples))
    }

    /// How long sound can go on after its input, with the controls as they are; `None` for ever.
    pub fn tail_samples(&mut self) -> Option<usize> {
        self.stretcher.stream().tail_samples()
    }

    /// What follows the end of the output.
    pub fn play_on(&mut self, samples: usize) -> Block {
        self.stretcher.extend(samples as u64);
        self.play(samples as u64)
    }

    fn play(&mut self, mut samples: u64) -> Block {
        let mut block = vec![Vec::new(); self.plan.format.output_channels];
        while samples > 0 {
            if Some(self.position()) == self.plan.cycle_samples {
                self.begin_cycle();
            }
            if self.position() == self.next_change {
                self.next_change = (self.automate().min(self.play_notes())).min(self.follow_loop());
            }
            let run = samples.min(self.next_change - self.position());
            self.stretcher.advance(run, &mut block);
            samples -= run;
        }
        self.peak = self.peak.max(peak(&block));
        block
    }

    fn position(&self) -> u64 {
        self.stretcher.position() - self.cycle_start
    }

    fn begin_cycle(&mut self) {
        (self.cycle_start, self.next_change) = (self.stretcher.position(), 0);
        self.points_passed.fill(0);
        self.notes = self.settings.midi();
        // A note whose end lies past the loop's would hang.
        for channel in (0..16).filter(|_| !self.notes.is_empty()) {
            for number in [SUSTAIN_PEDAL, ALL_NOTES_OFF] {
                self.stretcher.stream().play_note(NoteEvent::Controller {
                    channel,
                    number,
                    value: 0,
                });
            }
        }
    }

    /// Turns the kernel's clock back once the frames have reached this cycle, and returns where the
    /// loop next needs attention.
    fn follow_loop(&mut self) -> u64 {
        let Some(cycle_samples) = self.plan.cycle_samples else {
            return u64::MAX;
        };
        let (now, arrival) = (self.position(), self.stretcher.look_ahead_samples());
        if now == arrival % cycle_samples {
            let seconds = arrival as f64 / f64::from(self.plan.format.sample_rate_hz);
            let transport = self.settings.transport_at(seconds);
            self.stretcher.stream().set_transport(transport);
        }
        Some(arrival % cycle_samples)
            .filter(|&position| position > now)
            .unwrap_or(cycle_samples)
    }

    /// Sets the controls, and returns the position at which they next change.
    fn automate(&mut self) -> u64 {
        let (now, mut controls) = (self.position(), self.settings.controls);
        let mut next_change = u64::MAX;
        let lanes = self.settings.lanes();
        for (lane, passed) in lanes.iter().zip(&mut self.points_passed) {
            for point in &lane.points[*passed..] {
                let position = self.plan.position_at(point.seconds);
                if position > now {
                    next_change = next_change.min(position);
                    break;
                }
                *passed += 1;
            }
            let (value, gliding) = lane.value_after(*passed, self.plan.seconds_at(now));
            controls.set(lane.control, value);
            if gliding {
                next_change = next_change.min((now + 1).next_multiple_of(AUTOMATION_STEP_SAMPLES));
            }
        }
        let pitch = controls.get(Control::PITCH) + self.plan.semitones;
        controls.set(Control::PITCH, pitch);
        self.stretcher.stream().set_controls(&controls);
        self.controls = controls;
        next_change
    }

    /// Plays the notes that are due, and returns the position of the next.
    fn play_notes(&mut self) -> u64 {
        let now = self.position();
        while let [note, later @ ..] = self.notes {
            let position = self.plan.position_at(note.seconds);
            if position > now {
                return position;
            }
            self.stretcher.stream().play_note(note.event);
            self.notes = later;
        }
        u64::MAX
    }
}

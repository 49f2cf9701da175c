//! Runs a stretcher through a file, with automation and notes at their moments of the input.

use super::performance::Performance;
use super::take::Take;
use crate::audio::{BLOCK_SAMPLES, Block};
use crate::midi::Notes;
use sinebank_engine::controls::Control;
use sinebank_engine::{NoteEvent, Stretcher};
use std::iter::Peekable;

/// A gliding control is set at each multiple of this, counted from the start of the output.
const AUTOMATION_STEP_SAMPLES: u64 = 16;
const ALL_NOTES_OFF: u8 = 123;
const SUSTAIN_PEDAL: u8 = 64;

pub struct Player<'a> {
    stretcher: Stretcher,
    take: &'a Take,
    performance: &'a Performance,
    /// For each lane, how many of its points lie behind.
    points_passed: Vec<usize>,
    notes: Option<Peekable<Notes<'a>>>,
    /// The stretcher's position when this turn of a loop began. Others count from it.
    turn_start: u64,
    next_change: u64,
    has_input_ended: bool,
}

impl<'a> Player<'a> {
    pub fn new(mut stretcher: Stretcher, take: &'a Take, performance: &'a Performance) -> Self {
        (stretcher.stream()).set_transport(performance.transport_at(0.0));
        Self {
            stretcher,
            take,
            performance,
            points_passed: vec![0; performance.lanes.len()],
            notes: performance.notes(),
            turn_start: 0,
            next_change: 0,
            has_input_ended: false,
        }
    }

    /// Spreads the analysis over several cores, unless controls move. Call it before any input.
    pub fn use_threads(&mut self) {
        if self.performance.lanes.is_empty() {
            self.automate();
            self.stretcher.use_threads();
        }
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
        let mut block = vec![Vec::new(); self.take.format.output_channels];
        while samples > 0 {
            if Some(self.position()) == self.take.turn_samples {
                self.begin_turn();
            }
            if self.position() == self.next_change {
                self.next_change = (self.automate().min(self.play_notes())).min(self.follow_loop());
            }
            let run = samples.min(self.next_change - self.position());
            self.stretcher.advance(run, &mut block);
            samples -= run;
        }
        block
    }

    fn position(&self) -> u64 {
        self.stretcher.position() - self.turn_start
    }

    fn begin_turn(&mut self) {
        (self.turn_start, self.next_change) = (self.stretcher.position(), 0);
        self.points_passed.fill(0);
        self.notes = self.performance.notes();
        // A note whose end lies past the loop's would hang.
        for channel in (0..16).filter(|_| self.notes.is_some()) {
            for number in [SUSTAIN_PEDAL, ALL_NOTES_OFF] {
                self.stretcher.stream().play_note(NoteEvent::Controller {
                    channel,
                    number,
                    value: 0,
                });
            }
        }
    }

    /// Turns the kernel's clock back once the frames have reached this turn, and returns where the
    /// loop next needs attention.
    fn follow_loop(&mut self) -> u64 {
        let Some(turn_samples) = self.take.turn_samples else {
            return u64::MAX;
        };
        let (now, arrival) = (self.position(), self.stretcher.look_ahead_samples());
        if now == arrival % turn_samples {
            let seconds = arrival as f64 / f64::from(self.take.format.sample_rate_hz);
            let transport = self.performance.transport_at(seconds);
            self.stretcher.stream().set_transport(transport);
        }
        Some(arrival % turn_samples)
            .filter(|&position| position > now)
            .unwrap_or(turn_samples)
    }

    /// Sets the controls, and returns the position at which they next change.
    fn automate(&mut self) -> u64 {
        let (now, mut controls) = (self.position(), self.performance.controls);
        let mut next_change = u64::MAX;
        for (lane, passed) in self.performance.lanes.iter().zip(&mut self.points_passed) {
            let mut positions = lane.points[*passed..]
                .iter()
                .map(|point| self.take.position_at(point.seconds));
            let next_point = positions.find(|&position| {
                *passed += usize::from(position <= now);
                position > now
            });
            let (value, gliding) = lane.value_after(*passed, self.take.seconds_at(now));
            controls.set(lane.control, value);
            let next_step = gliding.then(|| (now + 1).next_multiple_of(AUTOMATION_STEP_SAMPLES));
            next_change = next_point
                .into_iter()
                .chain(next_step)
                .fold(next_change, u64::min);
        }
        controls.set(
            Control::PITCH,
            controls.get(Control::PITCH) + self.take.semitones,
        );
        self.stretcher.stream().set_controls(&controls);
        next_change
    }

    /// Plays the notes that are due, and returns the position of the next.
    fn play_notes(&mut self) -> u64 {
        let now = self.position();
        while let Some(notes) = &mut self.notes
            && let Some(note) = notes.peek()
        {
            let position = self.take.position_at(note.seconds);
            if position > now {
                return position;
            }
            self.stretcher.stream().play_note(note.event);
            notes.next();
        }
        u64::MAX
    }
}

//! The frame's sum on the CPU: its voices, or its copies bus by bus.

mod block;
mod expand;
mod instructions;
mod lanes;
mod slice;
mod spread;
mod taps;
mod timbre;
mod transform;

pub use expand::CopyExpander;
pub use instructions::InstructionSet;

use crate::reduction::{MOST_PEAKS, WHOLE_COPIES};
use crate::resident::LEAST_BINS_PER_REGION;
use crate::{Frame, FrameLayout};
use block::VoiceRows;
use slice::{CopySlice, SLICE_COPIES};
use transform::Transform;

/// Polled between slices of a frame's work. True abandons the frame.
pub type Interrupt<'a> = &'a mut dyn FnMut() -> bool;

/// What the CPU needs to render an expansion, beside the frame.
pub struct CopyPass<'a> {
    /// The phases that the frame before left, and room for this one's.
    pub past: &'a [u32],
    pub next: &'a mut [u32],
    /// Only this many copies of each voice sound, louder to make up for the rest. At least 1.
    /// The rest leave `next` as it is, since writing it would take longer than those that sound.
    pub kept_copies: usize,
}

impl<'a> CopyPass<'a> {
    /// Keeps every copy.
    pub fn whole(past: &'a [u32], next: &'a mut [u32]) -> Self {
        Self {
            past,
            next,
            kept_copies: usize::MAX,
        }
    }

    /// For the copies that play the whole frame, and for those that play its peaks: the index below
    /// which they are kept, and their gain. Both kinds give up the same share.
    fn kept(&self, frame: &Frame) -> [(usize, f32); 2] {
        let all = frame.expansion.uniforms.copies as usize;
        let whole = if frame.expansion.peaks.copies > 0 {
            WHOLE_COPIES
        } else {
            all
        };
        [0..whole, whole..all].map(|indices| {
            let kept = (indices.len() * self.kept_copies.min(all)).div_ceil(all.max(1));
            (
                indices.start + kept,
                (indices.len() as f32 / kept as f32).sqrt(),
            )
        })
    }
}

/// Renders frames of one layout. Only making one allocates.
pub struct CpuEngine {
    transform: Transform,
    expander: CopyExpander,
    /// Of copies that play the whole frame, and of those that play its peaks.
    slices: [CopySlice; 2],
}

impl CpuEngine {
    pub fn new(layout: &FrameLayout) -> Self {
        Self::with_instructions(layout, InstructionSet::best())
    }

    pub fn with_instructions(layout: &FrameLayout, instructions: InstructionSet) -> Self {
        Self {
            transform: Transform::new(layout, instructions),
            expander: CopyExpander::new(layout),
            slices: [layout.max_regions, LEAST_BINS_PER_REGION * MOST_PEAKS]
                .map(|regions| CopySlice::new(layout, regions)),
        }
    }

    /// Fills `samples` with one block of the frame's voices. It leaves the expansion out.
    pub fn render(&mut self, frame: &Frame, samples: &mut [f32]) {
        self.render_voices(frame, samples, &mut || false);
    }

    fn render_voices(&mut self, frame: &Frame, samples: &mut [f32], interrupt: Interrupt) -> bool {
        let rows = VoiceRows {
            first_region: 0,
            regions: frame.region_count,
            voices: &frame.voices,
            shifts: &frame.region_shift,
            rotors: &frame.region_rotor,
            channel_gains: &[],
        };
        samples.fill(0.0);
        (self.transform).add(frame, [rows, VoiceRows::default()], samples, interrupt)
    }

    /// Fills `samples` with a block for each bus, or without copies one for the voices. It works in
    /// slices. False if it was interrupted, which leaves `samples` unfinished.
    pub fn render_copies(
        &mut self,
        frame: &Frame,
        pass: CopyPass,
        samples: &mut [f32],
        interrupt: Interrupt,
    ) -> bool {
        let expansion = &frame.expansion;
        if !expansion.is_active() {
            return self.render_voices(frame, samples, interrupt);
        }
        let block_samples = self.transform.block_samples();
        let mut blocks = (0..expansion.buses.len()).zip(samples.chunks_mut(block_samples));
        blocks.all(|(bus, block)| {
            let next = &mut pass.next[expansion.bus_phases(bus)];
            self.render_bus(frame, bus, CopyPass { next, ..pass }, block, interrupt)
        })
    }

    /// One bus of `render_copies`, with only its own phases in `pass.next`. No bus depends on
    /// another, so threads can share them out.
    pub fn render_bus(
        &mut self,
        frame: &Frame,
        bus: usize,
        pass: CopyPass,
        block: &mut [f32],
        interrupt: Interrupt,
    ) -> bool {
        let expansion = &frame.expansion;
        let (first_phase, bus) = (expansion.bus_phases(bus).start, &expansion.buses[bus]);
        let (tiers, kept) = (expansion.tiers(bus.copies.clone()), pass.kept(frame));
        block.fill(0.0);
        for skipped in (0..tiers[0].len().max(tiers[1].len())).step_by(SLICE_COPIES) {
            for ((places, slice), (kept_below, make_up)) in
                tiers.iter().zip(&mut self.slices).zip(kept)
            {
                slice.clear();
                for place in places.clone().skip(skipped).take(SLICE_COPIES) {
                    let (mut copy, row) = (expansion.copies[place], expansion.rows[place]);
                    if copy.index as usize >= kept_below {
                        continue;
                    } else if interrupt() {
                        return false;
                    }
                    copy.gain *= make_up;
                    let past = pass.past.get(row.past_phases()).unwrap_or(&[]);
                    let next =
                        &mut pass.next[row.phases().start - first_phase..][..row.phases().len()];
                    slice.regions = row.regions();
                    (self.expander).append(frame, &copy, bus.nyquist_fade, (past, next), slice);
                }
            }
            let rows = self.slices.each_ref().map(CopySlice::rows);
            if !(self.transform).add(frame, rows, block, interrupt) {
                return false;
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Load, error_db, render_exactly};

    #[test]
    fn matches_the_exact_sum_and_keeps_nothing_between_frames() {
        let load = Load::studio(512, 3);
        let layout = load.layout();
        let length = layout.block_samples();
        let (mut samples, mut exact) = (vec![f32::NAN; length], vec![0.0; length]);
        for instructions in InstructionSet::available() {
            let mut engine = CpuEngine::with_instructions(&layout, instructions);
            for frame in [1, 2].map(|seed| load.frame(seed)) {
                engine.render(&frame, &mut samples);
                render_exactly(&layout, &frame, &mut exact);
                assert!(exact.iter().any(|sample| sample.abs() > 0.01));
                assert!(error_db(&samples, &exact) < -90.0, "{instructions:?}");
            }
            engine.render(&Frame::new(&layout), &mut samples);
            assert!(samples.iter().all(|&sample| sample == 0.0));
        }
    }

    /// The sum of the buses, or `None` if it stopped after this many slices.
    fn render_copies(engine: &mut CpuEngine, frame: &Frame, mut slices: usize) -> Option<Vec<f32>> {
        let mut blocks = vec![f32::NAN; 1024 * frame.block_count()];
        let pass = CopyPass {
            past: &[],
            next: &mut vec![0; frame.expansion.phase_count()],
            kept_copies: usize::MAX,
        };
        let interrupt = &mut || {
            slices -= 1;
            slices == 0
        };
        let is_whole = engine.render_copies(frame, pass, &mut blocks, interrupt);
        let sum = |sample| blocks[sample..].iter().step_by(1024).sum();
        is_whole.then(|| (0..1024).map(sum).collect())
    }

    #[test]
    fn a_copy_that_changes_nothing_is_its_voice() {
        let load = Load::studio(512, 3);
        let mut engine = CpuEngine::new(&load.swarm_layout(3));
        let mut frame = load.swarm_frame(1, 3, false);
        for copy in &mut frame.expansion.copies {
            let (voice, gain) = (copy.voice, 1.0);
            *copy = crate::VoiceCopy {
                voice,
                gain,
                ..Default::default()
            };
            frame.voices[voice as usize].channel_gains = [gain; 2];
            frame.voices[voice as usize].nyquist_fade = crate::NyquistFade::CLOSED;
        }
        let mut voices = vec![0.0; 1024];
        engine.render(&frame, &mut voices);
        assert!(
            error_db(
                &render_copies(&mut engine, &frame, usize::MAX).unwrap(),
                &voices
            ) < -120.0
        );
    }

    #[test]
    fn an_interrupted_frame_leaves_nothing_behind() {
        let load = Load::studio(512, 2);
        let mut engine = CpuEngine::new(&load.swarm_layout(70));
        let frame = load.swarm_frame(1, 70, false);
        let whole = render_copies(&mut engine, &frame, usize::MAX);
        for slices in [1, 2, 4, 5, 99] {
            assert_eq!(render_copies(&mut engine, &frame, slices), None);
            assert!(whole.is_some() && render_copies(&mut engine, &frame, usize::MAX) == whole);
        }
    }
}

//! Gives each of the close partials a region of its own, with one plain oscillator.

use super::frame::AnalysisFrame;
use super::peak_region::PeakRegion;
use super::sinusoid::Sinusoid;

/// `sinusoids` ascend, and have been taken out of the frame's bins. `past` finds the region of the last
/// frame that held a frequency. Each region claims `reach` either side, so that what is left of its
/// partial, and the partial itself once it rejoins the spectrum, go on from its phase.
pub fn insert(
    analysis: &mut AnalysisFrame,
    sinusoids: &[Sinusoid],
    reach: f32,
    past: impl Fn(f32) -> u32,
) {
    for sinusoid in sinusoids {
        let frequency = sinusoid.frequency;
        let mut index = (analysis.regions).partition_point(|it| it.lower_edge <= frequency - reach);
        // The region that it lies in keeps the side where its own peak is.
        let is_above = |region: &PeakRegion| region.frequency > frequency + reach;
        index -= usize::from(analysis.regions[..index].last().is_some_and(is_above));
        for region in &mut analysis.regions[index..] {
            if region.lower_edge >= frequency + reach {
                break;
            }
            region.lower_edge = frequency + reach;
        }
        let region = PeakRegion {
            frequency,
            lower_edge: (frequency - reach).max(0.0),
            power: sinusoid.power(),
            past: past(frequency),
        };
        analysis.regions.insert(index, region);
        let renumber = |region: &mut u32| *region += u32::from(*region >= index as u32);
        analysis.bin_region.iter_mut().for_each(renumber);
        analysis.restarts.iter_mut().for_each(renumber);
        for lock in &mut analysis.locks {
            [&mut lock.region, &mut lock.leader]
                .into_iter()
                .for_each(renumber);
        }
        analysis.bin_frequency.push(frequency);
        analysis.bin_region.push(index as u32);
        (analysis.bin_phasors).extend(&sinusoid.phasors[..analysis.channels]);
    }
    if !sinusoids.is_empty() {
        analysis.end_layer();
    }
}

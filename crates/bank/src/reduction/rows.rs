//! Gives each copy its regions, and its place among the phases.

use super::WHOLE_COPIES;
use crate::resident::resident_room;
use crate::{CopyRow, Expansion, KERNELS_AT_ONCE};

pub struct RowLayout {
    past_rows: Vec<CopyRow>,
}

impl RowLayout {
    pub fn new(max_copies: usize) -> Self {
        Self {
            past_rows: resident_room(KERNELS_AT_ONCE * max_copies),
        }
    }

    pub fn lay_out(&mut self, expansion: &mut Expansion, whole_regions: usize) {
        let (peaks, mut phases, mut has_past) = (expansion.peaks, 0, false);
        expansion.rows.clear();
        expansion.rows.extend(expansion.copies.iter().map(|copy| {
            let plays_peaks = peaks.copies > 0 && copy.index as usize >= WHOLE_COPIES;
            let (first_region, regions) = match plays_peaks {
                true => (whole_regions as u32, peaks.regions as u32),
                false => (0, whole_regions as u32),
            };
            // A row of the other kind counts its regions in another way.
            let past = (self.past_rows.get(copy.past as usize))
                .filter(|past| (past.first_region > 0) == plays_peaks);
            has_past |= past.is_some();
            phases += regions;
            CopyRow {
                first_region,
                regions,
                first_phase: phases - regions,
                first_past_phase: past.map_or(0, |past| past.first_phase),
                past_regions: past.map_or(0, |past| past.regions),
            }
        }));
        let last_row = self.past_rows.last().filter(|_| has_past);
        expansion.past_phases = last_row.map_or(0, |row| row.phases().end);
        self.past_rows.clone_from(&expansion.rows);
    }
}

//! The third step of the analysis: chooses among a frame's spectra, cuts them into peak regions, and
//! links those to the frame before.

use super::band_choice::BandChoice;
use super::frame::AnalysisFrame;
use super::own_regions;
use super::peak_tracking::PeakTracker;
use super::phase_vocoder::PhaseVocoder;
use super::spectra::Spectra;
use super::voicing::Voicing;
use crate::plan::{Grouping, Plan};

/// Half the width of a close partial's region.
const CLOSE_REACH_HZ: f32 = 4.0;

pub struct RegionFinder {
    main_window: usize,
    /// With a short look-ahead the framer decides instead.
    voicing: Option<Voicing>,
    band_choice: BandChoice,
    peak_tracker: PeakTracker,
    phase_vocoder: Option<PhaseVocoder>,
    close_reach: f32,
    is_silent: bool,
}

impl RegionFinder {
    pub fn new(plan: &Plan, spectra: &Spectra, channels: usize) -> Self {
        Self {
            main_window: plan.main_window,
            voicing: (!plan.has_short_look_ahead).then(|| Voicing::new(plan, 0)),
            band_choice: BandChoice::new(plan, spectra),
            peak_tracker: PeakTracker::new(plan, &spectra.all, channels),
            phase_vocoder: (plan.grouping == Grouping::SingleBins)
                .then(|| PhaseVocoder::new(plan, channels)),
            close_reach: plan.cycles_per_sample(CLOSE_REACH_HZ),
            is_silent: true,
        }
    }

    pub fn reset(&mut self) {
        self.voicing.iter_mut().for_each(Voicing::reset);
        self.band_choice.reset();
        self.peak_tracker.reset();
        self.phase_vocoder.iter_mut().for_each(PhaseVocoder::reset);
    }

    /// Replaces all that `analysis` holds.
    pub fn find(&mut self, spectra: &mut Spectra, analysis: &mut AnalysisFrame) {
        let (header, main) = (spectra.header, &spectra.all[self.main_window]);
        analysis.clear();
        (analysis.hop_samples, analysis.pitch) = (header.hop_samples, header.pitch);
        analysis.input_peak = header.input_peak;
        if !std::mem::replace(&mut self.is_silent, header.is_silent) && header.is_silent {
            self.reset();
        }
        if header.is_silent {
            return analysis.main_power.fill(0.0);
        }
        self.write_main_power(spectra, &mut analysis.main_power);
        analysis.voiced = match &mut self.voicing {
            Some(voicing) => voicing.decide(
                header.needs.grouping,
                header.pitch,
                || main,
                header.onset_age_samples,
            ),
            None => header.pitch.filter(|_| header.is_voiced),
        };
        if let Some(pitch) = analysis.voiced.filter(|_| header.needs.formants) {
            let windows = &spectra.windows()[self.main_window..];
            analysis.short_term_power.take(windows, pitch);
        }

        if let Some(phase_vocoder) = &mut self.phase_vocoder {
            return phase_vocoder.analyse(main, analysis);
        }
        self.band_choice.follow(spectra);
        if header.needs.is_exact {
            self.band_choice.choose_main(spectra);
        } else {
            self.band_choice.choose_best(spectra, analysis.voiced);
        }
        analysis.onset_age_samples = header.onset_age_samples;
        // A voice's harmonics are never close. What looks so are the sidebands of its vibrato.
        if analysis.voiced.is_some() {
            spectra.close_partials.clear();
        }
        spectra.subtract_close_partials();
        (self.peak_tracker).track(&mut spectra.all, &self.band_choice.bands, analysis);
        let past = |frequency| self.peak_tracker.past_region(frequency);
        own_regions::insert(analysis, &spectra.close_partials, self.close_reach, past);
        self.peak_tracker.end_frame(analysis);
    }

    /// Where the main window stops short of Nyquist, each ultrasonic bin is shared among several.
    fn write_main_power(&self, spectra: &Spectra, main_power: &mut [f32]) {
        let exact = (spectra.undecimated).filter(|_| spectra.header.needs.is_exact);
        let main = &spectra.all[exact.map_or(self.main_window, |it| it.exact)];
        let (own, rest) = main_power.split_at_mut(main.power.len());
        own.copy_from_slice(&main.power);
        if let Some(undecimated) = spectra.undecimated {
            let short = &spectra.all[undecimated.ultrasonic];
            let ratio = main.window_samples() / short.window_samples();
            for (bins, power) in rest.rchunks_mut(ratio).zip(short.power.iter().rev()) {
                bins.fill(power / ratio as f32);
            }
        }
    }
}

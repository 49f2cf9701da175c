//! `formants` and `formant-shift`.

use sinebank_engine::controls::Control;
use sinebank_test_support::{measure::*, rig::*, signals::*};

#[test]
fn resonances_go_where_the_controls_put_them() {
    let source = Source::new(0);
    for mode in MODES {
        // Pitch, formants, formant shift, and where that leaves the resonances.
        for (pitch, hold, shift, moved) in [
            (7.0, 100.0, 0.0, 0.0),
            (0.0, 0.0, 5.0, 5.0),
            (8.0, 50.0, 0.0, 4.0),
            (-5.0, 100.0, 3.0, 3.0),
        ] {
            let setup = Setup::new(mode).pitch(pitch);
            let ideal = source.shifted(pitch).vowel(130.0, ratio(moved));
            let [plain, shaped] = [
                setup,
                setup
                    .with(Control::FORMANTS, hold)
                    .with(Control::FORMANT_SHIFT, shift),
            ]
            .map(|setup| {
                spectral_error_db(&setup.mono(&source.vowel(130.0, 1.0)), &ideal, 4096, RATE)
            });
            assert!(
                shaped < -9.0 && shaped < plain - 5.0,
                "{mode}, {pitch}, {hold}, {shift}: {shaped:.1} against {plain:.1} dB"
            );
        }
    }
}

#[test]
fn a_voices_own_formant_shift_sounds_as_the_shared_one() {
    let own = Control::from_id("voice1-formant-shift").unwrap();
    let high_note = Source::new(0).vowel(700.0, 1.0);
    for (mode, input) in [(STUDIO, speech()), (LIVE, high_note)] {
        let [shared, own] = [Control::FORMANT_SHIFT, own]
            .map(|control| Setup::new(mode).pitch(3.0).with(control, -4.0).mono(&input));
        assert!(peak(&shared) > 0.01 && shared == own, "{mode}");
    }
}

/// With an envelope that followed single harmonics, these would land in its gaps.
#[test]
fn a_high_voice_with_a_flat_spectrum_stays_flat() {
    for hz in [523.0, 880.0] {
        let harmonics = |hz: f64| {
            sum::<24>(std::array::from_fn(|index| {
                sine((index + 1) as f64 * hz, 1.5)
            }))
        };
        let breathy = sum([harmonics(hz), scaled(&Source::new(1).noise(), 0.3)]);
        for mode in MODES {
            let got = Setup::new(mode)
                .pitch(-4.0)
                .with(Control::FORMANTS, 100.0)
                .mono(&breathy);
            let error = spectral_error_db(&got, &harmonics(hz * ratio(-4.0)), 4096, RATE);
            assert!(error < -20.0, "{mode}, {hz} Hz: {error:.1} dB");
        }
    }
}

#[test]
fn loudness_stays_within_1_db() {
    let [choir, _] = recording("ambi_choir");
    let [drums, _] = recording("loop_amen");
    for input in [Source::new(0).vowel(200.0, 1.0), choir, drums] {
        for mode in MODES {
            for (pitch, hold, shift) in [
                (-12.0, 100.0, 0.0),
                (7.0, 100.0, 0.0),
                (0.0, 0.0, -12.0),
                (3.0, 0.0, 12.0),
            ] {
                let setup = Setup::new(mode).pitch(pitch);
                let shaped = setup
                    .with(Control::FORMANTS, hold)
                    .with(Control::FORMANT_SHIFT, shift);
                let level = relative_level_db(&shaped.mono(&input), &setup.mono(&input));
                assert!(
                    level.abs() < 1.0,
                    "{mode}, {pitch}, {hold}, {shift}: {level:.2} dB"
                );
            }
        }
    }
}

#[test]
fn a_near_silent_band_is_not_raised_into_hiss() {
    let note = sum([200.0, 400.0, 600.0, 800.0, 1000.0, 1200.0].map(|hz| sine(hz, 1.5)));
    let input = sum([note, scaled(&Source::new(1).noise(), 0.005)]);
    // An octave up, the note's resonances would cover this band, which holds only noise.
    let band_power = |samples: &[f32]| {
        let frames = spectrogram(middle(samples, RATE), 4800, 3);
        frames
            .iter()
            .flat_map(|bins| &bins[160..230])
            .map(|bin| bin * bin)
            .sum::<f64>()
    };
    for mode in MODES {
        let got = Setup::new(mode)
            .with(Control::FORMANT_SHIFT, 12.0)
            .mono(&input);
        let rise = 10.0 * (band_power(&got) / band_power(&Setup::new(mode).mono(&input))).log10();
        assert!(relative_level_db(&got, &input) > -6.0, "{mode}");
        assert!(rise < 3.0, "{mode}: {rise:.1} dB");
    }
}

#[test]
fn no_formant_setting_adds_more_than_6_db_of_peak() {
    let mut random = fastrand::Rng::with_seed(11);
    let [[triangle, _], [drums, _]] = ["elec_triangle", "loop_amen"].map(recording);
    let recordings = [triangle, drums, speech()];
    for case in 0..120 {
        let [from_hz, to_hz] = [(); 2].map(|()| 40.0 * 500_f64.powf(random.f64()));
        let gate_samples = random.usize(200..8000);
        let sweep = |n: usize| {
            let time = n as f64 / f64::from(RATE);
            0.25 * (std::f64::consts::TAU * time * (from_hz + (to_hz - from_hz) * time)).sin()
                as f32
        };
        let mut input = match case % 4 {
            0 | 1 => sine(from_hz, 0.4),
            2 => (0..samples(0.4)).map(sweep).collect(),
            _ => recordings[case / 12 % 3].clone(),
        };
        input.truncate(samples(0.4));
        if case % 4 == 0 || random.bool() {
            (input.chunks_mut(gate_samples).step_by(2)).for_each(|gap| gap.fill(0.0));
        }
        input.resize(samples(0.5), 0.0);
        let (pitch, shift) = (48.0 * random.f32() - 24.0, 24.0 * random.f32() - 12.0);
        let output = (Setup::new(MODES[case % 3]).pitch(pitch))
            .with(Control::FORMANTS, (150.0 * random.f32()).min(100.0))
            .with(Control::FORMANT_SHIFT, shift * f32::from(random.bool()))
            .mono(&input);
        assert!(peak(&output) <= 2.0 * peak(&input), "case {case}");
    }
}

//! What a swarm sounds like.

use super::{BLOCK_SAMPLES, EVERY_COPY_WHOLE, kernel, play, play_cues, play_kernel, seconds_at};
use sinebank_engine::DeviceChoice;
use sinebank_test_support::measure::{
    assert_same, cents, correlation, error_db, frequency_hz, level_db, peak, tone_level_db,
};
use sinebank_test_support::rig::{Rig, Setup, on, set};
use sinebank_test_support::signals::{Audio, RATE_HZ, music, recording, samples, sine, sum};

fn stereo_level_db(sound: &Audio, from: usize) -> f32 {
    level_db(&[&sound[0][from..], &sound[1][from..]].concat())
}

/// A steady note with twelve harmonics.
fn note(seconds: f64) -> Vec<f32> {
    sum(std::array::from_fn::<_, 12, _>(|index| {
        let harmonic = sine(196.0 * (index + 1) as f64, seconds);
        harmonic
            .iter()
            .map(|sample| sample / (index + 1) as f32)
            .collect()
    }))
}

#[test]
fn any_swarm_is_about_as_loud_as_one_voice() {
    let input = recording("guit_em9").map(|channel| channel[..30_000].to_vec());
    let alone = stereo_level_db(&play("pitch=3", &input), 6000);
    for settings in [
        "swarm=2",
        "swarm=5 drift=100",
        "swarm=32 swarm-timbre=6",
        "swarm=32 swarm-detune=1200 formants=100",
        "swarm=48 swarm-detune=0 swarm-time=0 swarm-timbre=0 swarm-width=0",
        "swarm=1024 swarm-detune=1200 drift=50 window=1024",
    ] {
        let level = stereo_level_db(&play(&format!("pitch=3 {settings}"), &input), 6000);
        assert!(
            (level - alone).abs() < 2.0,
            "{settings}: {level} dB, alone {alone} dB"
        );
    }
}

#[test]
fn attacks_do_not_pile_up() {
    let mut hit = vec![0.0; 9000];
    (hit[4000..].iter_mut().zip(note(0.1)).enumerate())
        .for_each(|(n, (out, tone))| *out = tone * (-(n as f32) / 400.0).exp());
    let input = [hit.clone(), hit];
    let alone = peak(&play("pitch=3", &input)[0]);
    for copies in [2, 7, 32, 300] {
        for time in [0, 30] {
            let output = play(&format!("pitch=3 swarm={copies} swarm-time={time}"), &input);
            let ratio = peak(&output.concat()) / alone;
            assert!(
                (0.2..1.6).contains(&ratio),
                "{copies} copies over {time} ms: {ratio}"
            );
        }
    }
}

#[test]
fn the_mono_sum_does_not_pump_and_the_sides_differ() {
    let input = [note(3.0), note(3.0)];
    for settings in ["swarm=2", "swarm=4 drift=50", "swarm=32"] {
        let output = play(settings, &input);
        let mono = sum([output[0].clone(), output[1].clone()]);
        let mut levels = Vec::from_iter(mono[9600..139_200].chunks(4800).map(level_db));
        levels.sort_by(f32::total_cmp);
        let range = levels[levels.len() - 1] - levels[0];
        assert!(range < 4.0, "{settings}: {range} dB");
        assert!(correlation(&output[0], &output[1]) < 0.9, "{settings}");
    }
}

#[test]
fn two_copies_lie_at_the_ends_of_the_detuning() {
    let output = play(
        "swarm=2 swarm-detune=100",
        &[sine(1000.0, 1.0), sine(1000.0, 1.0)],
    );
    let mut tunings =
        [0, 1].map(|side| cents(frequency_hz(&output[side][9600..43_200], RATE_HZ), 1000.0));
    tunings.sort_by(f64::total_cmp);
    assert!(
        (tunings[0] + 100.0).abs() < 0.5 && (tunings[1] - 100.0).abs() < 0.5,
        "{tunings:?}"
    );
}

#[test]
fn drift_wanders_a_little_and_leaves_nothing_behind() {
    let input = [sine(1000.0, 6.0)];
    let output = play_cues("drift=100", &input, &[(seconds_at(380), set("drift=0"))]);
    let parts = output[0][4800..192_000].chunks(4800);
    let tunings =
        Vec::from_iter(parts.map(|part| cents(frequency_hz(part, RATE_HZ), 1000.0) as f32));
    assert!((10.0..40.0).contains(&peak(&tunings)), "{tunings:?}");
    let end = samples(5.5)..samples(5.9);
    assert!(error_db(&[&output[0][end.clone()]], &[&input[0][end]]) < -80.0);
}

#[test]
fn notes_share_the_limit_evenly() {
    let oscillators = |keys: std::ops::Range<u8>| {
        let setup = Setup::new("swarm=400 midi-mode=relative mode=classic window=512");
        let mut rig = setup.rig_on(DeviceChoice::Cpu, kernel(EVERY_COPY_WHOLE));
        let notes = Vec::from_iter(keys.map(|key| (0.0, on(0, key))));
        rig.play(&sine(440.0, 0.05), &notes);
        rig.shifter.process(&mut [&mut sine(440.0, 0.02)]);
        rig.links.device.status().oscillators / 257
    };
    assert_eq!(
        [60..61, 60..62, 60..63, 60..76].map(oscillators),
        [400, 800, 1023, 1024]
    );
}

#[test]
fn the_block_size_does_not_matter_and_a_bounce_repeats() {
    let input = music(2, 20_000, RATE_HZ);
    let setup = Setup::new("swarm=6 drift=100 voice2-on=on voice2-delay=90 feedback=40");
    let sway = kernel("p->hz *= 1.0f + 0.01f * sin(9.0f * p->seconds + p->copy);");
    let mut rig = setup.channels(2).rig_on(DeviceChoice::Cpu, sway);
    let first = rig.play_channels(&input, &[]);
    for block_samples in [512, 1, 333] {
        rig.shifter.reset();
        let again = rig.play_with(&input, &[], |_, _| block_samples);
        assert_same(&again, &first, "after a reset");
    }
}

#[test]
fn a_kernel_moves_pans_and_scales_each_partial() {
    let tones = sum([sine(300.0, 1.0), sine(2000.0, 1.0)]);
    let body = "if (p->input_hz > 1000.0f) { p->hz += 500.0f; p->pan = 1.0f; p->gain = p->knob3; }";
    let output = play_kernel("pitch=12 knob3=0.25", body, &[tones.clone(), tones]);
    let level = |side: usize, hz| tone_level_db(&output[side][9600..43_200], hz);
    assert!(level(0, 600.0).abs() < 0.1 && level(1, 600.0).abs() < 0.1);
    assert!(
        (level(1, 4500.0) + 9.03).abs() < 0.1,
        "{}",
        level(1, 4500.0)
    );
    assert!(level(0, 4500.0) < -80.0 && level(1, 4000.0) < -80.0);
}

#[test]
fn a_kernel_sees_the_fundamental_the_level_and_the_age() {
    let input = [[vec![0.0; 4800], note(1.0)].concat()];
    let body = "p->gain = fabs(p->input_hz / p->fundamental - 2.0f) < 0.3f && fabs(p->level - 0.125f) < 0.02f && p->age > 0.5f;";
    let output = play_kernel("", body, &input).remove(0);
    assert!(peak(&output[..26_000]) < 1e-3);
    let old = &output[33_600..48_000];
    assert!((tone_level_db(old, 392.0) + 6.02).abs() < 0.3 && tone_level_db(old, 196.0) < -60.0);
}

#[test]
fn whatever_a_kernel_returns_a_partial_gains_at_most_24_db() {
    let input = [sine(500.0, 0.3)];
    for body in [
        "p->gain = 1e30f;",
        "p->gain = exp(p->hz); p->pan = log(-p->hz);",
        "p->hz = sqrt(-p->hz);",
        "p->hz *= 1e30f;",
        "p->hz = -p->hz;",
    ] {
        let output = play_kernel("swarm=2 swarm-detune=0 swarm-time=0", body, &input);
        let gain_db = level_db(&output[0][4800..9600]) - level_db(&input[0]);
        assert!(
            output[0].iter().all(|sample| sample.is_finite()) && gain_db < 24.1,
            "{body}: {gain_db}"
        );
    }
}

#[test]
fn kernels_change_with_a_crossfade() {
    let input = [sine(400.0, 2.0)];
    let output = Rig::mono("").play_with(&input, &[], |rig, start| {
        match start / BLOCK_SAMPLES {
            30 => rig.links.kernel.choose(kernel("p->hz *= 1.5f;")),
            60 => (rig.links.kernel).choose(kernel("p->hz *= 1.5f; p->pan = 0.5f;")),
            90 => rig.links.kernel.choose(None),
            _ => {}
        }
        BLOCK_SAMPLES
    });
    let (output, level) = (&output[0][4800..91_200], level_db(&input[0]));
    assert!(
        output
            .chunks_exact(480)
            .all(|part| (level_db(part) - level).abs() < 2.0)
    );
    let bends = Vec::from_iter(output.windows(3).map(|x| x[0] - 2.0 * x[1] + x[2]));
    assert!(peak(&bends) < 1.3 * 0.25 * (std::f32::consts::TAU * 600.0 / 48_000.0).powi(2));
    let both =
        |part: &[f32]| tone_level_db(part, 400.0) > -15.0 && tone_level_db(part, 600.0) > -15.0;
    assert!(output.chunks_exact(960).filter(|part| both(part)).count() >= 2);
}

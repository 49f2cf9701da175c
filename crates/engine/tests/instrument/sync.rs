//! `sync`, and the tempo that kernels see.

use sinebank_engine::Transport;
use sinebank_engine::kernels::KernelChoice;
use sinebank_test_support::{measure::*, rig::*, signals::*};

fn at_tempo(mut rig: Rig, input: &[f32], bpm: impl Fn(f64) -> f64) -> Vec<f32> {
    let tell = |rig: &mut Rig, start: usize| {
        let transport = Transport {
            tempo_bpm: Some(bpm(start as f64 / RATE_HZ)),
            ..Transport::default()
        };
        rig.on_audio_thread(|shifter| shifter.set_transport(transport));
        512
    };
    rig.play_with(&[input], &[], tell).swap_remove(0)
}

#[test]
fn a_delay_is_its_note_value_at_the_tempo_to_the_sample() {
    for (settings, bpm, seconds) in [
        ("sync=on voice1-delay=1/8.", 90.0, 0.5),
        ("sync=on voice1-delay=1/8t", 100.0, 0.2),
        ("sync=on voice1-delay=21", 240.0, 0.0105),
        ("sync=off voice1-delay=1/8.", 90.0, 0.375),
        ("sync=on voice1-delay=1/1", 60.0, 4.0),
        // Too long, so halved.
        ("sync=on voice1-delay=1/1", 50.0, 2.4),
    ] {
        let mut click = silence(seconds + 0.2);
        click[4800] = 0.5;
        let output = at_tempo(Rig::mono(settings), &click, |_| bpm);
        let late = loudest_index(&output) - 4800;
        assert_eq!(late, (seconds * RATE_HZ).round() as usize, "{settings}");
    }
}

#[test]
fn repeats_and_the_tail_follow_the_tempo() {
    let input = then_silence(&sine(440.0, 0.1), 1.5);
    let synced = Rig::mono("sync=on voice1-delay=1/8 feedback=60");
    let fixed = Setup::new("voice1-delay=400 feedback=60").mono(&input);
    assert!(null_db(&at_tempo(synced, &input, |_| 75.0), &fixed) < -90.0);

    let mut rig = Rig::mono("sync=on voice1-delay=1/8 feedback=60");
    rig.shifter.set_transport(Transport {
        tempo_bpm: Some(75.0),
        ..Transport::default()
    });
    let fixed = Rig::mono("voice1-delay=400 feedback=60").shifter;
    assert_eq!(rig.shifter.tail_samples(), fixed.tail_samples());
}

#[test]
fn a_change_of_tempo_glides_without_a_click_and_arrives() {
    let (input, rig) = (sine(440.0, 4.0), Rig::mono("sync=on voice1-delay=1/8"));
    let bpm = |seconds: f64| [120.0, 70.0, 150.0][(seconds as usize).min(2)];
    let output = at_tempo(rig, &input, bpm);
    // A sine's second difference is its peak times the square of its step, here at most a fifth up.
    let step = 1.5 * std::f64::consts::TAU * 440.0 / RATE_HZ;
    let bends = span(&output, 0.5, 3.9).windows(3);
    let sharpest = peak(&Vec::from_iter(bends.map(|x| x[0] - 2.0 * x[1] + x[2])));
    assert!(f64::from(sharpest) < 1.1 * TONE_PEAK * step * step);
    assert!(null_db(&output[177_600..187_200], &input[168_000..177_600]) < -60.0);
}

#[test]
fn no_tempo_takes_a_swarm_past_the_longest_delay() {
    let input = sine(440.0, 1.0);
    for bpm in [60.0, 1e-9, 0.0, -5.0, 1e30] {
        let rig = Rig::mono("sync=on voice1-delay=1/1 swarm=4 swarm-time=2000 drift=100");
        let output = at_tempo(rig, &input, |_| bpm);
        assert!(peak(&output) < 4.0 * peak(&input), "{bpm}");
        // What overran the delay's memory would come round early.
        assert!(bpm > 60.0 || is_silent(&output), "{bpm}");
    }
}

#[test]
fn a_kernel_reads_the_tempo() {
    let kernel = KernelChoice::from_source("void k(Partial *p) { p->hz = 5 * p->bpm; }", "");
    let rig = Setup::new("").rig_with_kernel(kernel.unwrap());
    let bpm = |seconds| if seconds < 0.5 { 100.0 } else { 140.0 };
    let output = at_tempo(rig, &sine(440.0, 1.2), bpm);
    for (from, hz) in [(0.2, 500.0), (0.8, 700.0)] {
        let found_hz = frequency_hz(span(&output, from, from + 0.2), RATE_HZ);
        assert!(cents(found_hz, hz).abs() < 5.0, "{found_hz}");
    }
}

//! Eight instances in real time, while another process loads the device.
//!
//! It prints the share of frames that fell back, and the audio threads' time for a block.

use sinebank_bank::error_db;
use sinebank_engine::{DeviceChoice, DeviceLink, FrameCounts, Shifter};
use sinebank_test_support::rig::Setup;
use sinebank_test_support::short_or_long;
use sinebank_test_support::signals::{RATE_HZ, music};
use std::collections::VecDeque;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

const INSTANCES: usize = 8;
const BLOCK_SAMPLES: usize = 64;
const BLOCKS_PER_SECOND: usize = 750;
/// Output is compared in runs this short, so that one wrong sample shows.
const RUN_SAMPLES: usize = 25 * BLOCK_SAMPLES;

fn shifter(instance: usize, choice: DeviceChoice) -> (Shifter, DeviceLink) {
    let setup = Setup::new("")
        .pitch(instance as f32 * 2.0 - 7.0)
        .channels(2);
    let rig = setup.in_blocks_of(BLOCK_SAMPLES).rig_on(choice, None);
    rig.links.device.wait_until_ready().unwrap();
    (rig.shifter, rig.links.device)
}

fn input() -> impl Iterator<Item = [[f32; BLOCK_SAMPLES]; 2]> {
    let sound = music(2, 997 * BLOCK_SAMPLES, RATE_HZ);
    (0..997)
        .cycle()
        .map(move |block| [0, 1].map(|channel| sound[channel].as_chunks().0[block]))
}

/// Compares an instance's blocks with the CPU's, off the audio thread. Returns the worst run.
fn compare(
    instance: usize,
    latency: usize,
    blocks: mpsc::Receiver<[[f32; BLOCK_SAMPLES]; 2]>,
) -> f64 {
    let (mut reference, _) = shifter(instance, DeviceChoice::Cpu);
    let mut expected = VecDeque::from(vec![0.0; 2 * (latency - reference.latency_samples())]);
    let (mut heard, mut compared, mut worst) = (Vec::new(), 0, f64::NEG_INFINITY);
    for ([left, right], [mut cpu_left, mut cpu_right]) in blocks.into_iter().zip(input()) {
        reference.process(&mut [&mut cpu_left, &mut cpu_right]);
        expected.extend(
            cpu_left
                .into_iter()
                .zip(cpu_right)
                .flat_map(<[f32; 2]>::from),
        );
        heard.extend(left.into_iter().zip(right).flat_map(<[f32; 2]>::from));
        if heard.len() == 2 * RUN_SAMPLES {
            let expected: Vec<f32> = expected.drain(..heard.len()).collect();
            compared += RUN_SAMPLES;
            if compared > latency + RUN_SAMPLES / 2 {
                assert!(expected.iter().any(|sample| sample.abs() > 0.01));
                worst = worst.max(error_db(&heard, &expected));
            }
            heard.clear();
        }
    }
    assert!(compared > latency + RUN_SAMPLES);
    worst
}

fn play(instance: usize, blocks: usize) -> (FrameCounts, Vec<Duration>, f64) {
    let (mut shifter, link) = shifter(instance, DeviceChoice::OpenCl);
    let (latency, (sender, receiver)) = (shifter.latency_samples(), mpsc::channel());
    let comparer = std::thread::spawn(move || compare(instance, latency, receiver));
    let (mut times, mut due) = (Vec::with_capacity(blocks), Instant::now());
    let give_up = due + crate::player::PATIENCE;
    for [mut left, mut right] in input() {
        // A machine too busy to play in time gets until the device has rendered something.
        if times.len() >= blocks && (link.status().frames.device > 0 || due > give_up) {
            break;
        }
        let period = Duration::from_secs(1) / BLOCKS_PER_SECOND as u32;
        due = (due + period * if times.len() < blocks { 1 } else { 16 }).max(Instant::now());
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let start = Instant::now();
        shifter.process(&mut [&mut left, &mut right]);
        times.push(start.elapsed());
        sender.send([left, right]).unwrap();
    }
    drop(sender);
    (link.status().frames, times, comparer.join().unwrap())
}

#[test]
fn soak_eight_instances_beside_another_process() {
    let blocks = short_or_long(BLOCKS_PER_SECOND / 2, 480 * BLOCKS_PER_SECOND);
    let players: Vec<_> = (0..INSTANCES)
        .map(|instance| std::thread::spawn(move || play(instance, blocks)))
        .collect();
    let is_playing = || !players.iter().all(|player| player.is_finished());
    while is_playing() {
        let mut bench = Command::new(crate::command::program());
        let mut bench = bench.arg("bench").stdout(Stdio::null()).spawn().unwrap();
        while is_playing() && bench.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(50));
        }
        assert!(
            bench
                .try_wait()
                .unwrap()
                .is_none_or(|status| status.success())
        );
        bench.kill().unwrap();
        bench.wait().unwrap();
    }

    let (mut device, mut cpu, mut times, mut worst) = (0, 0, Vec::new(), f64::NEG_INFINITY);
    for (frames, own_times, error) in players.into_iter().map(|player| player.join().unwrap()) {
        assert!(frames.device > 0, "{frames:?}");
        (device, cpu, worst) = (device + frames.device, cpu + frames.cpu, worst.max(error));
        times.extend(own_times);
    }
    times.sort();
    let [median, high, longest] =
        [0.5, 0.999, 1.0].map(|share| times[(share * (times.len() - 1) as f64) as usize]);
    println!(
        "{cpu} of {} frames fell back; the worst error was {worst:.1} dB",
        device + cpu
    );
    println!("time for a block: median {median:?}, 99.9th percentile {high:?}, worst {longest:?}");
    assert!(worst < -90.0);
}

//! Devices that fail in mid-song. `Player` checks the sound throughout.

use crate::command::sinebank;
use crate::double::{self, arm, fired, for_each_case, heal, isolated, times_fired};
use crate::helper::{assert_helper_outlives, children};
use crate::player::{LIGHT, PATIENCE, Player, wait_until};
use sinebank_bank::{Load, error_db};
use sinebank_engine::{DeviceChoice, DeviceLink, DeviceState, Pacing};
use sinebank_test_support::short_or_long;
use sinebank_test_support::signals::{RATE_HZ, music};
use std::time::{Duration, Instant};

/// One from each stage of a stream's life. The soaks take every call.
const SAMPLED_CALLS: [&str; 5] = [
    "clCreateContext",
    "clCreateBuffer",
    "clEnqueueNDRangeKernel",
    "clGetEventInfo",
    "clReleaseMemObject",
];

/// Runs `meet` for the calls that a stream makes from its start to its end. It is given a way to arm
/// an action on that call, with a second fault that has the device started anew and so reaches it.
fn at_each_call(meet: impl Fn(&mut Player, &dyn Fn(&str) -> String)) {
    isolated(|| {
        let mut player = Player::started();
        // A fault and a recovery, so that the calls that clear up are among those seen.
        arm("clFlush error -5");
        player.play_until_state(DeviceState::Failed);
        player.play_until(|_| double::calls().contains("clReleaseCommandQueue"));
        heal();
        player.play_on_device();
        let calls = double::calls();
        assert!(calls.len() > 20, "{calls:?}");
        for call in short_or_long(SAMPLED_CALLS.map(String::from).into(), calls) {
            meet(&mut player, &|action| {
                let fault = format!("{call} {action}");
                arm(&format!("{fault}\nclGetEventProfilingInfo error -30"));
                fault
            });
            heal();
            // A new choice starts the back-off again.
            player.link.choose(DeviceChoice::Index(0));
            player.link.choose(DeviceChoice::OpenCl);
            player.play_on_device();
        }
    });
}

#[test]
fn soak_an_error_from_each_call_in_turn() {
    at_each_call(|player, arm| {
        let fault = arm("error -30");
        let status = player.play_until(|status| fired(&fault) && status.state.is_fault());
        assert!(status.reason.contains("CL_INVALID_VALUE"), "{status:?}");
    });
}

#[test]
fn soak_a_hang_and_then_a_crash_in_each_call_in_turn() {
    at_each_call(|player, arm| {
        let hang = arm("hang");
        player.play_until(|_| fired(&hang));
        player.play(20);
        let crash = arm("abort");
        player.play_until(|status| fired(&crash) && status.state.is_fault());
    });
}

#[test]
fn bad_results_are_never_heard_and_the_device_comes_back() {
    let cases = [
        ("clEnqueueReadBuffer nan", "wrong results"),
        ("clEnqueueReadBuffer nudge", "wrong results"),
        ("clEnqueueReadBuffer scale", "wrong results"),
        ("clEnqueueReadBuffer stale", "wrong results"),
        ("clEnqueueWriteBuffer scale-upload", "wrong results"),
        ("clGetEventInfo status -5", "ran out of memory"),
        ("clEnqueueNDRangeKernel error -4", "ran out of memory"),
    ];
    for_each_case(&cases, |&(fault, words)| {
        let mut player = Player::started();
        arm(fault);
        let status = player.play_until_state(DeviceState::Failed);
        assert!(fired(fault) && status.reason.contains(words), "{status:?}");
        assert!(status.renderer.starts_with("CPU") && status.reason.contains("try again"));
        heal();
        player.play_on_device();
    });
}

#[test]
fn a_driver_that_lacks_the_kernels_times_is_no_fault() {
    isolated(|| {
        let fault = "clGetEventProfilingInfo error -7";
        arm(fault);
        let status = Player::new(DeviceChoice::OpenCl)
            .play_until(|status| status.frames.device > 0 || status.state == DeviceState::Failed);
        assert!(fired(fault) && status.frames.device > 0, "{status:?}");
    });
}

#[test]
fn retries_back_off() {
    for_each_case(
        &["clCreateContext error -2", "clCreateContext abort"],
        |fault| {
            arm(fault);
            let (start, mut player) = (Instant::now(), Player::new(DeviceChoice::OpenCl));
            player.play_until(|_| times_fired(fault) >= 4);
            // The pauses are 0.25, 0.5 and 1 s.
            assert!(start.elapsed() > Duration::from_millis(1750));
        },
    );
}

#[test]
fn short_stalls_only_make_blocks_late() {
    for_each_case(&[5, 200], |milliseconds| {
        let mut player = Player::started();
        let fault = format!("clFlush stall {milliseconds}");
        arm(&fault);
        let before = player.link.status().frames.late;
        player.play_until(|_| times_fired(&fault) >= 2);
        // A burst leaves the device no time at all.
        (0..20).for_each(|_| player.hop());
        heal();
        let status = player.play_on_device();
        assert!(
            status.frames.late > before && status.reason.contains("late"),
            "{status:?}"
        );
        assert!(*milliseconds < 200 || status.last_fault.unwrap().contains("paused"));
    });
}

const ENDLESS_STALLS: [&str; 2] = ["clEnqueueNDRangeKernel hang", "clGetEventInfo status 1"];

fn stalled(fault: &str) -> Player {
    let mut player = Player::started();
    arm(fault);
    let status = player.play_until(|status| fired(fault) && status.state == DeviceState::Stalled);
    assert!(status.reason.contains("stopped answering"), "{status:?}");
    player
}

#[test]
fn a_device_that_was_stalled_comes_back() {
    for_each_case(&ENDLESS_STALLS, |fault| {
        let mut player = stalled(fault);
        heal();
        player.play_on_device();
    });
}

#[test]
fn a_stall_for_ever_holds_up_neither_removal_nor_exit() {
    for_each_case(
        &[(0, true), (0, false), (1, true), (1, false)],
        |&(fault, removed)| {
            let player = stalled(ENDLESS_STALLS[fault]);
            if removed {
                assert_helper_outlives(|| drop(player));
            } else {
                std::mem::forget(player);
            }
        },
    );
}

#[test]
fn soak_launches_of_growing_size_can_come_from_many_threads_at_once() {
    isolated(|| {
        std::thread::scope(|scope| {
            for thread in 0..4 {
                scope.spawn(move || {
                    for step in 1..=short_or_long(2, 6) {
                        let load = Load {
                            span_samples: 64 * (4 * step + thread),
                            ..LIGHT
                        };
                        let status =
                            Player::with(DeviceChoice::OpenCl, load, Pacing::Offline).play(60);
                        assert!(
                            status.frames.device > 0 && status.frames.cpu == 0,
                            "{status:?}"
                        );
                    }
                });
            }
        });
    });
}

#[test]
fn a_stuck_launch_does_not_hold_up_the_next_choice() {
    isolated(|| {
        let mut player = Player::started();
        arm("clFlush stall 1000000");
        player.play_until(|_| fired("clFlush stall 1000000"));
        heal();
        assert_helper_outlives(|| {
            player.link.choose(DeviceChoice::Index(0));
            player.play_on_device();
        });
    });
}

#[test]
fn offline_a_hung_device_is_given_up() {
    isolated(|| {
        let mut player = Player::with(DeviceChoice::OpenCl, LIGHT, Pacing::Offline);
        player.play(100);
        arm("clFlush hang");
        let status = player.play(200);
        assert!(
            status.frames.device > 0 && status.frames.cpu > 100,
            "{status:?}"
        );
        assert!(
            status
                .to_string()
                .ends_with("the device has stopped answering")
        );
    });
}

#[test]
fn render_finishes_on_the_cpu_and_says_so() {
    isolated(|| {
        let path = |name: &str| double::file(name).to_str().unwrap().to_owned();
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: 48_000,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut writer = hound::WavWriter::create(path("in.wav"), format).unwrap();
        music(1, 96_000, RATE_HZ)
            .remove(0)
            .into_iter()
            .for_each(|sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
        let render = |device: &str| {
            let output = sinebank(&[
                "render",
                &path("in.wav"),
                &path("out.wav"),
                "--pitch",
                "5",
                "--device",
                device,
            ]);
            assert!(output.status.success(), "{output:?}");
            let samples = hound::WavReader::open(path("out.wav"))
                .unwrap()
                .into_samples::<f32>();
            std::fs::remove_file(path("out.wav")).unwrap();
            (
                samples.map(Result::unwrap).collect::<Vec<_>>(),
                String::from_utf8(output.stderr).unwrap(),
            )
        };
        let (on_cpu, _) = render("cpu");
        // The stall gives the watcher time: the first launches are the self-test's.
        arm("clFlush stall 100");
        let (mixed, words) = std::thread::scope(|scope| {
            scope.spawn(|| {
                let start = Instant::now();
                while times_fired("clFlush stall 100") < 5 && start.elapsed() < PATIENCE {
                    std::thread::sleep(Duration::from_millis(2));
                }
                arm("clFlush error -5");
            });
            render("opencl")
        });
        assert!(
            words.contains("and the CPU") && words.contains("out of memory"),
            "{words}"
        );
        assert!(on_cpu.iter().any(|sample| sample.abs() > 0.1));
        assert!(error_db(&mixed, &on_cpu) < -90.0);
    });
}

#[test]
fn thirty_two_instances_share_one_helper_and_program_and_leave_nothing_behind() {
    isolated(|| {
        let count = |folder| std::fs::read_dir(folder).unwrap().count();
        let held = || {
            (
                children().len(),
                count("/proc/self/task"),
                count("/proc/self/fd"),
            )
        };
        // An instance that is not playing keeps the helper too.
        let _idle = DeviceLink::new(DeviceChoice::Cpu);
        let round = || {
            std::thread::scope(|scope| {
                for _thread in 0..4 {
                    scope.spawn(|| {
                        let mut players = [(); 8].map(|()| Player::new(DeviceChoice::OpenCl));
                        players
                            .iter_mut()
                            .for_each(|player| _ = player.play_on_device());
                    });
                }
            });
            // What stays is the context and the program.
            wait_until(|| double::live_objects() == Some(2));
            held()
        };
        arm("clBuildProgram stall 1");
        let (first, second) = (round(), round());
        // A thread is still listed for a moment after its end.
        assert!(
            second.0 == 1 && second.1 <= first.1 + 4 && second.2 <= first.2,
            "{first:?} {second:?}"
        );
        assert_eq!(times_fired("clBuildProgram stall 1"), 1);
    });
}

//! The helper's process: what it keeps out of the host, how it ends, and one that cannot be trusted.
#![allow(unsafe_code)]

use crate::double::{self, arm, fired, for_each_case, isolated};
use crate::player::{LIGHT, PATIENCE, Player, wait_until};
use sinebank_engine::{
    DeviceChoice, DeviceError, DeviceLink, DeviceState, Pacing, SpeedTest, device_list,
};
use sinebank_opencl::{HelperLease, open_engine};
use sinebank_test_support::own_process::has_mapped;
use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

/// A process's state and its parent.
fn state_and_parent(process: u32) -> Option<(String, u32)> {
    let fields = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let mut fields = fields.rsplit_once(") ")?.1.split(' ');
    Some((fields.next()?.to_owned(), fields.next()?.parse().ok()?))
}

/// Those that are still running.
fn children_of(parent: u32) -> Vec<u32> {
    let entries = std::fs::read_dir("/proc").unwrap().flatten();
    let processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_child = |(state, of): (String, u32)| state != "Z" && of == parent;
    Vec::from_iter(processes.filter(|&process| state_and_parent(process).is_some_and(is_child)))
}

pub fn children() -> Vec<u32> {
    children_of(std::process::id())
}

/// Fails if `act` waits for a stuck helper's timeout, since that ends the helper.
pub fn assert_helper_outlives(act: impl FnOnce()) {
    let (_lease, before) = (HelperLease::new(), children());
    act();
    assert!(before.len() == 1 && children() == before);
}

pub fn signal(child: u32, signal: i32) {
    // SAFETY: `kill` touches no memory, and the process is one that this test started.
    unsafe { libc::kill(child as i32, signal) };
}

#[test]
fn the_driver_is_only_in_the_helper_which_goes_with_the_last_instance() {
    isolated(|| {
        let players = [(); 3].map(|()| Player::started());
        let [helper] = children()[..] else {
            panic!("{:?}", children())
        };
        assert!(has_mapped(&helper.to_string(), "opencl") && !has_mapped("self", "opencl"));
        drop(players);
        wait_until(|| children().is_empty());
    });
}

/// The policy, the nice value and the processors of a thread, from its folder under `/proc`.
fn scheduling(folder: &str) -> [String; 3] {
    let read = |name| std::fs::read_to_string(format!("/proc/{folder}/{name}")).unwrap();
    let (stat, status) = (read("stat"), read("status"));
    let fields = Vec::from_iter(stat.rsplit_once(") ").unwrap().1.split(' '));
    let processors = status.lines().find(|it| it.starts_with("Cpus_allowed:"));
    [fields[38], fields[16], processors.unwrap()].map(String::from)
}

/// As far as this user may: real time, or else just another policy.
fn become_an_audio_thread() {
    // SAFETY: these calls set this thread's own scheduling, through valid pointers.
    unsafe {
        let (mut one, mut priority): (libc::cpu_set_t, libc::sched_param) = std::mem::zeroed();
        libc::CPU_SET(libc::sched_getcpu() as usize, &mut one);
        assert_eq!(libc::sched_setaffinity(0, size_of_val(&one), &one), 0);
        assert_eq!(libc::sched_setscheduler(0, libc::SCHED_BATCH, &priority), 0);
        libc::setpriority(libc::PRIO_PROCESS, 0, -11);
        priority.sched_priority = 70;
        libc::sched_setscheduler(0, libc::SCHED_FIFO, &priority);
    }
}

#[test]
fn a_helper_that_an_audio_thread_starts_is_an_ordinary_process() {
    isolated(|| {
        arm("clGetPlatformIDs hang");
        let link = DeviceLink::new(DeviceChoice::OpenCl);
        let audio_thread = std::thread::spawn(|| {
            become_an_audio_thread();
            assert_ne!(scheduling("thread-self"), scheduling("self"));
            Player::on(link, LIGHT, Pacing::RealTime)
        });
        let _player = audio_thread.join().unwrap();
        wait_until(|| fired("clGetPlatformIDs hang"));
        assert_eq!(scheduling(&children()[0].to_string()), scheduling("self"));
    });
}

#[test]
fn the_helper_serves_no_host_of_another_build() {
    let (mut near, far) = UnixStream::pair().unwrap();
    let version = env!("CARGO_PKG_VERSION");
    let mut helper = (Command::new(env!("CARGO_BIN_EXE_sinebank-driver")))
        .args(["--serve-driver", version])
        .stdin(OwnedFd::from(far))
        .spawn()
        .unwrap();
    near.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut greeting = String::new();
    near.read_to_string(&mut greeting).unwrap();
    assert!(greeting.contains(&format!("{version}+")), "{greeting}");
    helper.wait().unwrap();
}

#[test]
fn a_stuck_helper_ends_when_its_host_is_killed() {
    isolated(|| {
        arm("clBuildProgram hang");
        let mut command = Command::new(crate::command::program());
        let mut host = command.arg("bench").stdout(Stdio::null()).spawn().unwrap();
        wait_until(|| fired("clBuildProgram hang"));
        let helper = children_of(host.id())[0];
        host.kill().unwrap();
        host.wait().unwrap();
        wait_until(|| state_and_parent(helper).is_none_or(|(state, _)| state == "Z"));
    });
}

#[test]
fn a_helper_that_stops_answering_is_replaced() {
    isolated(|| {
        let mut player = Player::started();
        let stopped = children()[0];
        signal(stopped, libc::SIGSTOP);
        player.play_until_state(DeviceState::Stalled);
        player.play_on_device();
        assert!(!children().contains(&stopped));
    });
}

#[test]
fn a_speed_test_can_be_dropped_while_the_driver_hangs() {
    isolated(|| {
        arm("clBuildProgram hang");
        let test = SpeedTest::start(DeviceChoice::OpenCl).unwrap();
        wait_until(|| fired("clBuildProgram hang"));
        assert_helper_outlives(|| drop(test));
        wait_until(|| children().is_empty());
    });
}

/// Has a Python script stand in for the helper.
fn use_script(body: &str) {
    let script = format!(
        "#!/usr/bin/env python3
import json, socket, struct, sys
parent = socket.socket(fileno=0)
def framed(value): return struct.pack('<I', len(json.dumps(value))) + json.dumps(value).encode()
def answer(reply):
    parent.send(framed(sys.argv[2]))
    line = socket.socket(fileno=socket.recv_fds(parent, 1, 1)[1][0])
    line.send(reply)
    parent.recv(1)
{body}"
    );
    let path = double::file("helper");
    std::fs::write(&path, script).unwrap();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o700)).unwrap();
    double::set_variable("SINEBANK_DRIVER", path);
}

#[test]
fn a_helper_that_cannot_serve_is_named_in_the_status() {
    let cases = [
        ("sys.exit(1)", "it ended at once"),
        // The same version, from other sources.
        (
            "parent.send(framed(sys.argv[2].split('+')[0] + '+0'))",
            "+0, not",
        ),
        ("answer(b'\\xff' * 8)", "made no sense"),
        ("answer(framed({'Ok': 7}))", "made no sense"),
    ];
    for_each_case(&cases, |(script, words)| {
        use_script(script);
        for choice in [DeviceChoice::Auto, DeviceChoice::Index(0)] {
            let status = Player::new(choice).play_until(|status| status.state.is_fault());
            assert!(status.reason.contains(words), "{status:?}");
        }
    });
}

#[test]
fn impossible_limits_from_a_helper_are_refused() {
    for_each_case(
        &[[0, 8, 1 << 20], [64, u64::MAX, 1 << 20], [64, 8, 1 << 60]],
        |limits| {
            let device = device_list().devices[0].clone();
            use_script(&format!("answer(framed({{'Ok': {limits:?}}}))"));
            let error = open_engine(&device, &LIGHT.layout(), || true).err();
            assert!(matches!(error, Some(DeviceError::Internal(it)) if it.contains("no sense")));
        },
    );
}

//! One file on several cores.

use crate::support::*;
use sinebank_test_support::signals::music;

#[test]
fn a_file_is_the_same_on_one_core_as_on_many() {
    let dir = TestDir::new();
    let mut channels = music(2, 60_000, RATE_HZ.into());
    for channel in &mut channels {
        channel[20_000..32_000].fill(0.0);
    }
    dir.write_wav("music.wav", RATE_HZ, &channels);
    dir.write_wav("high.wav", 192_000, &channels);
    for (input, flags) in [
        ("music.wav", "--pitch 7"),
        (
            "music.wav",
            "--pitch -5 --mode live --formants 100 --scale minor",
        ),
        ("music.wav", "--pitch 3 --mode classic --percussion -20"),
        ("music.wav", "--swarm 3 --voice1-delay 80"),
        (
            "music.wav",
            "--swarm 40 --drift 50 --device cpu --stretch 0.5",
        ),
        ("music.wav", "--pitch 0"),
        ("high.wav", "--pitch 2 --mode live"),
        ("tone.wav", "--pitch 2 --loop"),
        ("tone.wav", "--to-note C5 --kernel bell"),
    ] {
        let [one, many] = [1, 16].map(|jobs| dir.render(input, &format!("{flags} --jobs {jobs}")));
        assert!(peak(&one.channels[0]) > 0.01, "{flags}");
        assert!(one.channels == many.channels, "{flags}");
    }
}

/// The input is a pipe that stays open, so the threads can be counted while they wait for more.
#[cfg(target_os = "linux")]
#[test]
fn spare_cores_get_threads_of_their_own() {
    use crate::streaming::{feed, start};
    let [one, many] = ["--jobs 1", "--jobs 16"].map(|jobs| {
        let dir = TestDir::new();
        let mut render = start(&dir, &format!("out.wav {jobs}"), "");
        feed(&mut render, 6);
        let threads = std::fs::read_dir(format!("/proc/{}/task", render.id())).unwrap();
        let count = threads.count();
        assert!(render.wait_with_output().unwrap().status.success());
        count
    });
    assert!(many >= one + 2, "{one} threads, then {many}");
}

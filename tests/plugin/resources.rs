//! Long use leaves nothing behind: no threads, no handles, no memory, and no drift.

use crate::active;
use sinebank_test_support::host::{Plugin, Setup, bundle_path, load_bundle, status_log};
use sinebank_test_support::own_process::{has_mapped, in_own_process, with_status_log};
use sinebank_test_support::{measure::*, short_or_long, signals::*};
use std::sync::Barrier;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, WindowClass};

/// Lost with each window outside our code: baseview 0.4.2 never frees its keyboard map.
const FRAMEWORK_LEAK_KIB: usize = 100;

#[derive(Clone, Copy, Debug)]
struct Usage {
    threads: usize,
    handles: usize,
    /// Resident, with what is shared with the driver's helper.
    memory_kib: usize,
    /// Allocated and not freed. Unlike resident memory, it is exact.
    heap_kib: usize,
}

impl Usage {
    fn now() -> Self {
        let heap_kib = trimmed_heap_bytes() / 1024;
        let count = |folder| std::fs::read_dir(folder).unwrap().count();
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let kib = |field| -> usize {
            let value = status.lines().find_map(|line| line.strip_prefix(field));
            let value = value.unwrap().trim_end_matches("kB");
            value.trim().parse().unwrap()
        };
        Self {
            threads: count("/proc/self/task"),
            handles: count("/proc/self/fd"),
            memory_kib: kib("RssAnon:") + kib("RssShmem:"),
            heap_kib,
        }
    }

    /// Threads that were told to stop get some time to do so.
    fn assert_no_growth(self, heap_kib: usize, resident_kib: usize) {
        let began = Instant::now();
        let is_flat = |now: Self| {
            now.threads <= self.threads
                && now.handles <= self.handles
                && now.heap_kib <= self.heap_kib + heap_kib
                && now.memory_kib <= self.memory_kib + resident_kib
        };
        while !is_flat(Self::now()) && began.elapsed() < Duration::from_secs(20) {
            std::thread::sleep(Duration::from_millis(50));
        }
        let now = Self::now();
        println!("before: {self:?}\nafter:  {now:?}");
        assert!(is_flat(now));
    }
}

/// Also hands back the free pages inside the heap, which would count as resident.
#[allow(unsafe_code)]
fn trimmed_heap_bytes() -> usize {
    // SAFETY: neither call touches memory that is in use.
    let heap = unsafe {
        libc::malloc_trim(0);
        libc::mallinfo2()
    };
    heap.uordblks + heap.hblkhd
}

/// Makes glibc hand freed memory back at once, so that what stays resident is what is in use.
fn exact_memory() -> [(&'static str, &'static std::ffi::OsStr); 1] {
    let tunables =
        "glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=16384:glibc.malloc.trim_threshold=0";
    [("GLIBC_TUNABLES", tunables.as_ref())]
}

/// What a new stereo instance holds after playing for a while.
fn resident_mb(settings: &str, seconds: f64) -> f64 {
    let (input, before) = (music(2, samples(seconds), RATE_HZ), Usage::now());
    let mut plugin = active(Setup::STEREO, settings);
    status_log::when_started(1);
    plugin.play(&input, &[]);
    let mb = (Usage::now().memory_kib - before.memory_kib) as f64 * 1024e-6;
    println!("{mb:.1} MB with {settings}");
    mb
}

#[test]
fn an_instance_without_a_swarm_takes_under_32_mb_or_35_with_the_longest_window() {
    with_status_log(&exact_memory(), || {
        let _loaded = load_bundle();
        let voices = String::from_iter((1..=8).map(|n| format!("voice{n}-on=on ")));
        let busy = format!("{voices} voice8-delay=2000 feedback=50 formants=100 scale=major");
        let mut too_large = Vec::new();
        for settings in [
            "pitch=3",
            "pitch=3 mode=live",
            "pitch=3 window=16384",
            "pitch=3 link=off",
            "pitch=3 device=opencl",
            &busy,
        ] {
            let most_mb = if settings.contains("16384") {
                35.0
            } else {
                32.0
            };
            // Long enough to have been all the way round the longest delay.
            too_large.extend((resident_mb(settings, 2.5) >= most_mb).then_some(settings));
        }
        assert_eq!(too_large, [""; 0]);
    });
}

#[test]
fn an_instance_with_a_swarm_takes_under_100_mb() {
    with_status_log(&exact_memory(), || {
        let _loaded = load_bundle();
        for settings in [
            "swarm=16",
            "swarm=1024 device=cpu",
            "swarm=1024 device=opencl",
        ] {
            let mb = resident_mb(&format!("{settings} drift=50"), 0.15);
            assert!(mb < 100.0, "{settings}");
        }
    });
}

#[test]
fn soak_loading_and_unloading() {
    with_status_log(&exact_memory(), || {
        let input = music(2, 1024, RATE_HZ);
        let round = |index: usize| {
            let device = ["opencl", "auto", "cpu"][index % 3];
            let mut plugin = active(Setup::STEREO, &format!("pitch=3 device={device}"));
            if index < 3 {
                let state = &status_log::when_started(1)[0]["state"];
                assert!(device != "opencl" || state == "device", "{state}");
            }
            plugin.play(&input, &[]);
        };
        (0..21).for_each(round);
        let before = Usage::now();
        (21..21 + short_or_long(60, 1000)).for_each(round);
        before.assert_no_growth(short_or_long(128, 2048), 2048);
    });
}

/// See `build.rs`.
#[test]
fn its_code_outlasts_unloading_for_the_hosts_threads_that_end_later() {
    in_own_process(&[], || {
        std::thread::spawn(|| drop(load_bundle())).join().unwrap();
        assert!(has_mapped("self", "sinebank.clap"));
    });
}

#[test]
fn soak_opening_and_closing_the_editor() {
    in_own_process(&exact_memory(), || {
        let (display, screen) =
            x11rb::connect(None).expect("no X display; `cargo xtask test` makes one");
        let (root, parent) = (
            display.setup().roots[screen].root,
            display.generate_id().unwrap(),
        );
        let (class, options) = (WindowClass::INPUT_OUTPUT, CreateWindowAux::new());
        display
            .create_window(0, parent, root, 0, 0, 1500, 1100, 0, class, 0, &options)
            .unwrap();
        display.map_window(parent).unwrap().check().unwrap();
        let children = || {
            display
                .query_tree(parent)
                .unwrap()
                .reply()
                .unwrap()
                .children
                .len()
        };

        let mut plugin = active(Setup::STEREO, "pitch=3");
        let input = music(2, 2048, RATE_HZ);
        let mut round = |_| {
            plugin.open_editor(parent);
            for _ in 0..4 {
                plugin.play(&input, &[]);
                std::thread::sleep(Duration::from_millis(20));
            }
            assert!(children() > 0);
            let threads_while_open = Usage::now().threads;
            plugin.close_editor();
            // From here a host may unload the library, so the window's thread must be gone.
            assert!(Usage::now().threads < threads_while_open);
        };
        (0..4).for_each(&mut round);
        let before = Usage::now();
        let rounds = short_or_long(8, 200);
        (0..rounds).for_each(&mut round);
        let leak_kib = rounds * FRAMEWORK_LEAK_KIB;
        // Resident memory also swings by megabytes with the heap's free lists.
        before.assert_no_growth(128 + leak_kib, 4096 + leak_kib);
    });
}

#[test]
fn thirty_two_instances_share_a_device_across_threads() {
    const THREADS: usize = 4;
    with_status_log(&[], || {
        let _loaded = load_bundle();
        let input = music(1, samples(0.15), RATE_HZ);
        let settings = |index: usize| format!("pitch={index} window=1024");
        let expected: Vec<_> = (0..8)
            .map(|index| active(Setup::MONO, &settings(index)).bounce(&input, &[]))
            .collect();
        let everyone = Barrier::new(THREADS);
        let track = || {
            let make = |index| active(Setup::MONO, &format!("{} device=opencl", settings(index)));
            let mut plugins: Vec<Plugin> = (0..8).map(make).collect();
            let statuses = status_log::when_started(32);
            everyone.wait();
            assert!(
                statuses.iter().all(|status| status["state"] == "device"),
                "{statuses:#?}"
            );
            // Each is removed while those of the other threads play.
            for (mut plugin, expected) in plugins.drain(..).zip(&expected) {
                let latency = plugin.latency_samples();
                let padded = [input[0].clone(), vec![0.0; latency]].concat();
                let output = plugin.play_in_blocks(&[padded], &[], || {
                    std::thread::sleep(Duration::from_millis(10));
                    256
                });
                assert_same(&[&output[0][latency..]], expected, "an instance");
            }
        };
        std::thread::scope(|scope| (0..THREADS).for_each(|_| _ = scope.spawn(track)));
        assert!(status_log::frames(&status_log::latest(), "device") > 0);
    });
}

/// Each stretch has a steady tone and then a click, to be measured as in the first stretch.
#[test]
fn soak_hours_of_audio_without_drift() {
    const STRETCH_SECONDS: f64 = 4.0;
    in_own_process(&exact_memory(), || {
        let mut plugin = active(Setup::MONO, "pitch=7 device=auto");
        let latency = plugin.latency_samples();
        // Odd lengths keep the hops from lining up with the stretches.
        let mut stretch = sine_at(RATE_HZ, 440.0, samples(STRETCH_SECONDS) + 37);
        let click = samples(3.6);
        stretch[samples(3.3)..].fill(0.0);
        stretch[click] = 0.9;
        let input = [stretch];
        let (mut worst_cents, mut worst_db, mut worst_samples) = (0f64, 0f64, 0);
        let mut before = None;
        for index in 0..(short_or_long(24.0, 4.0 * 3600.0) / STRETCH_SECONDS) as usize {
            let output = plugin.play(&input, &[]).remove(0);
            let tone = &output[samples(2.0)..][..8192];
            let expected_hz = transposed(440.0, 7.0);
            worst_cents = larger(
                worst_cents,
                cents(frequency_hz(tone, RATE_HZ), expected_hz).abs(),
            );
            worst_db = larger(worst_db, tone_level_db(tone, expected_hz).abs());
            let heard = loudest_index(&output[click + latency - 2000..][..4000]);
            worst_samples = worst_samples.max(heard.abs_diff(2000));
            if index == 2 {
                before = Some(Usage::now());
            }
        }
        println!(
            "at worst {worst_cents:.4} cents, {worst_db:.4} dB and {worst_samples} samples off"
        );
        // A shifted click is a short burst, whose peak is within a millisecond of its place.
        assert!(worst_cents < 0.1 && worst_db < 0.1 && worst_samples <= samples(0.001));
        before.unwrap().assert_no_growth(16, 1024);
    });
}

/// The app's would stop it from loading where they are not installed. JACK's is opened by name.
#[test]
fn the_plugin_needs_no_audio_library() {
    let plugin = std::fs::read(bundle_path()).unwrap();
    let text = String::from_utf8_lossy(&plugin);
    assert!(text.contains("libc.so"));
    assert!(!text.contains("libasound.so") && !text.contains("libjack.so"));
}

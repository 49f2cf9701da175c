//! Tells playback from a bounce, since only playback may shed.
//!
//! A host that says which it is doing is believed. Otherwise the evidence is its lag: the wall time
//! of a call, less the audio time so far. A sound card holds that steady, and a bounce does not.
//! Without such evidence it counts as a bounce.

use std::time::{Duration, Instant};

/// Lag is compared between windows of this much audio, and of at least this many blocks.
const WINDOW_SECONDS: f64 = 0.125;
const WINDOW_BLOCKS: f64 = 4.0;
/// As shares of a window: how far a steady lag may move, and the lead that proves a bounce.
const STEADY_SHARE: f64 = 0.01;
const LEAD_SHARE: f64 = 0.25;
/// A host that leaves less of the time idle may just be bouncing at about real time.
const MOST_BUSY_SHARE: f64 = 0.9;
/// Steady windows in a row that prove playback: from the start, and after an unsteady one. A long
/// bounce has many chances to look steady by luck.
const FIRST_STEADY_WINDOWS: u32 = 3;
const LATER_STEADY_WINDOWS: u32 = 8;
/// Playback lasts this long after its last steady window, which carries it through a dropout.
const PLAYBACK_EXPIRY: Duration = Duration::from_secs(2);
/// A bounce may begin after any longer gap between calls.
const LONGEST_GAP: Duration = Duration::from_millis(500);
const RESTART_GRACE: Duration = Duration::from_secs(1);

/// The calls since the last reset or gap.
#[derive(Clone, Copy)]
struct Calls {
    first_start: Instant,
    last_start: Instant,
    last_end: Instant,
    audio_seconds: f64,
    window_seconds: f64,
    window: Window,
    /// The lag that the present run of steady windows began with, and their number.
    run: Option<(f64, u32)>,
    needed_windows: u32,
    /// Of the last steady window.
    steady_lag: f64,
}

#[derive(Clone, Copy)]
struct Window {
    audio_seconds: f64,
    busy_seconds: f64,
    /// The least, since a call can come late but not early.
    lag: f64,
}

impl Window {
    const EMPTY: Self = Self {
        audio_seconds: 0.0,
        busy_seconds: 0.0,
        lag: f64::INFINITY,
    };
}

#[derive(Clone, Copy, Default)]
pub struct HostPace {
    /// Whether it is playback, if the host can be trusted to say.
    pub declared_playback: Option<bool>,
    calls: Option<Calls>,
    playback_until: Option<Instant>,
    restart_until: Option<Instant>,
}

impl HostPace {
    pub fn is_playback(&self) -> bool {
        (self.declared_playback).unwrap_or(self.playback_until.is_some())
    }

    /// The plugin has given the host cause to restart it, so the next reset begins no bounce.
    pub fn expect_restart(&mut self, now: Instant) {
        self.restart_until = Some(now + RESTART_GRACE);
    }

    pub fn reset(&mut self, now: Instant) {
        self.calls = None;
        if self.restart_until.is_none_or(|until| now > until) {
            self.playback_until = None;
        }
    }

    pub fn begin_block(&mut self, now: Instant, block_seconds: f64) {
        if (self.calls).is_some_and(|calls| now - calls.last_end > LONGEST_GAP) {
            self.reset(now);
        }
        let calls = self.calls.get_or_insert(Calls {
            first_start: now,
            last_start: now,
            last_end: now,
            audio_seconds: 0.0,
            window_seconds: WINDOW_SECONDS,
            window: Window::EMPTY,
            run: None,
            needed_windows: FIRST_STEADY_WINDOWS,
            steady_lag: f64::NEG_INFINITY,
        });
        let lag = (now - calls.first_start).as_secs_f64() - calls.audio_seconds;
        let is_ahead = lag < calls.steady_lag - LEAD_SHARE * calls.window_seconds;
        self.playback_until
            .take_if(|until| is_ahead || now > *until);
        if calls.window.audio_seconds >= calls.window_seconds
            && calls.close_window(self.playback_until.is_some())
        {
            self.playback_until = Some(now + PLAYBACK_EXPIRY);
        }
        calls.window_seconds = calls.window_seconds.max(WINDOW_BLOCKS * block_seconds);
        calls.window.lag = calls.window.lag.min(lag);
        calls.window.audio_seconds += block_seconds;
        calls.audio_seconds += block_seconds;
        calls.last_start = now;
    }

    pub fn end_block(&mut self, now: Instant) {
        if let Some(calls) = &mut self.calls {
            calls.window.busy_seconds += (now - calls.last_start).as_secs_f64();
            calls.last_end = now;
        }
    }
}

impl Calls {
    /// Whether the window proves playback, or confirms it if that `is_known`.
    fn close_window(&mut self, is_known: bool) -> bool {
        let window = std::mem::replace(&mut self.window, Window::EMPTY);
        let has_waited = window.busy_seconds < MOST_BUSY_SHARE * window.audio_seconds;
        let Some((lag, count)) = &mut self.run else {
            self.run = Some((window.lag, 0));
            return false;
        };
        if (window.lag - *lag).abs() > STEADY_SHARE * self.window_seconds
            || !(has_waited || is_known)
        {
            (self.run, self.needed_windows) = (Some((window.lag, 0)), LATER_STEADY_WINDOWS);
            return false;
        }
        *count = count.saturating_add(1);
        self.steady_lag = window.lag;
        is_known || *count >= self.needed_windows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCK_SECONDS: f64 = 256.0 / 48_000.0;

    /// On a clock of its own.
    struct Host {
        pace: HostPace,
        now: Instant,
        random: fastrand::Rng,
    }

    impl Host {
        fn new() -> Self {
            Self {
                pace: HostPace::default(),
                now: Instant::now(),
                random: fastrand::Rng::with_seed(1),
            }
        }

        fn wait(&mut self, blocks: f64) {
            self.now += Duration::from_secs_f64(blocks * BLOCK_SECONDS);
        }

        /// `load` is in blocks. Returns whether it counted as playback.
        fn call(&mut self, load: f64) -> bool {
            self.pace.begin_block(self.now, BLOCK_SECONDS);
            self.wait(load);
            self.pace.end_block(self.now);
            self.pace.is_playback()
        }

        /// Wakes up to half a block late for each burst. Returns the share that counted as playback.
        fn play(&mut self, seconds: f64, burst: usize) -> f64 {
            let (bursts, mut counted) = ((seconds / BLOCK_SECONDS) as usize / burst, 0);
            for _ in 0..bursts {
                let (start, jitter) = (self.now, 0.5 * self.random.f64().powi(4));
                self.wait(jitter);
                counted += (0..burst).filter(|_| self.call(0.4)).count();
                self.now = start;
                self.wait(burst as f64);
            }
            counted as f64 / (bursts * burst) as f64
        }

        /// Other tracks take `others` of each block, give or take the music. Returns how many blocks
        /// counted as playback.
        fn bounce(&mut self, seconds: f64, load: f64, others: f64) -> usize {
            let mut music = 1.0;
            let blocks = (0..(seconds / BLOCK_SECONDS) as usize).filter(|block| {
                if block % 20 == 0 {
                    music = 0.9 + 0.2 * self.random.f64();
                }
                self.wait(others * music);
                self.call(load)
            });
            blocks.count()
        }
    }

    #[test]
    fn a_sound_cards_calls_are_playback_even_in_bursts_and_through_a_dropout() {
        for burst in [1, 2, 16] {
            let mut host = Host::new();
            host.play(1.5, burst);
            assert_eq!(host.play(10.0, burst), 1.0, "{burst}");
            assert!((0..50).all(|_| host.call(4.0)), "{burst}");
            assert_eq!(host.play(10.0, burst), 1.0, "{burst}");
        }
    }

    #[test]
    fn a_bounce_at_any_speed_is_never_playback() {
        for load in [0.01, 0.3, 0.5, 1.0, 4.0] {
            for others in [0.0, 0.3, 0.5, 0.7, 0.99, 3.0] {
                let counted = Host::new().bounce(300.0, load, others);
                assert_eq!(counted, 0, "{load} and {others}");
            }
        }
    }

    #[test]
    fn a_bounce_after_playback_is_whole() {
        let bounce_after = |interlude: fn(&mut Host), load| {
            let mut host = Host::new();
            assert!(host.play(2.0, 1) > 0.7);
            interlude(&mut host);
            host.bounce(10.0, load, 0.0) as f64 * BLOCK_SECONDS
        };
        assert_eq!(bounce_after(|host| host.pace.reset(host.now), 4.0), 0.0);
        assert_eq!(bounce_after(|host| host.wait(100.0), 4.0), 0.0);
        // With neither a reset nor a gap, it shows only by running ahead or behind.
        assert!(bounce_after(|_| (), 0.4) < 0.06);
        assert!(bounce_after(|_| (), 4.0) < 0.55);
    }

    #[test]
    fn playback_outlasts_a_restart_that_the_plugin_caused() {
        let mut host = Host::new();
        host.play(1.0, 1);
        host.pace.expect_restart(host.now);
        host.wait(20.0);
        host.pace.reset(host.now);
        assert_eq!(host.play(5.0, 1), 1.0);
        host.pace.reset(host.now);
        assert!(!host.call(0.4));
    }
}

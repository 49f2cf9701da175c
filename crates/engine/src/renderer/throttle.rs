//! Lowers the time for a swarm while the host falls behind. Several instances on one thread can each
//! be in time, and together be late.

use std::time::Instant;

/// A window is at least this long, and two blocks.
const WINDOW_SECONDS: f32 = 0.01;
const SLOW_RATIO: f32 = 1.05;
/// More than a hiccup or bunched blocks can make.
const FIRST_SLOW_WINDOWS: u32 = 8;
/// Under a limit the overload is known, and less evidence lowers it further.
const LATER_SLOW_WINDOWS: u32 = 2;
/// Of the time that would just keep up, since the analysis and the host do not shrink with it.
const KEPT_SHARE: f32 = 0.4;
/// Of a hop. An instance that takes less is not what holds the host up.
const LEAST_SHARE: f32 = 0.03;
/// Lifting the limit risks a dropout, so each hold is twice as long as the last.
const FIRST_HOLD_SECONDS: f32 = 10.0;

pub struct Throttle {
    pub most_frame_seconds: f32,
    hop_seconds: f32,
    window_hops: usize,
    /// When the present window began, and its hops so far.
    window: Option<(Instant, usize)>,
    /// How many slow windows came in a row, and the least of their ratios of wall to audio time.
    slow_run: (u32, f32),
    hold_seconds: f32,
    seconds_until_release: f32,
}

impl Throttle {
    pub fn new(hop_seconds: f32, block_seconds: f32) -> Self {
        let window_seconds = WINDOW_SECONDS.max(2.0 * block_seconds);
        Self {
            most_frame_seconds: f32::INFINITY,
            hop_seconds,
            window_hops: (window_seconds / hop_seconds).ceil() as usize,
            window: None,
            slow_run: (0, f32::INFINITY),
            hold_seconds: FIRST_HOLD_SECONDS,
            seconds_until_release: 0.0,
        }
    }

    pub fn reset(&mut self) {
        *self = Self {
            window_hops: self.window_hops,
            ..Self::new(self.hop_seconds, 0.0)
        };
    }

    /// Once a hop, with the time that its swarm took.
    pub fn tick(&mut self, frame_seconds: f32, now: Instant) {
        self.seconds_until_release -= self.hop_seconds;
        if self.seconds_until_release < 0.0 && self.most_frame_seconds.is_finite() {
            self.most_frame_seconds = f32::INFINITY;
            self.hold_seconds *= 2.0;
        }
        let least_seconds = LEAST_SHARE * self.hop_seconds;
        if let Some(ratio) = self.slowness(now)
            && frame_seconds > least_seconds
        {
            let seconds = frame_seconds.min(self.most_frame_seconds);
            self.most_frame_seconds = (KEPT_SHARE * seconds / ratio).max(least_seconds);
            self.seconds_until_release = self.hold_seconds;
        }
    }

    /// The ratio of wall to audio time, each time that the host has been slow for long enough.
    fn slowness(&mut self, now: Instant) -> Option<f32> {
        let (start, hops) = self.window.get_or_insert((now, 0));
        if *hops < self.window_hops {
            *hops += 1;
            return None;
        }
        let ratio = (now - *start).as_secs_f32() / (*hops as f32 * self.hop_seconds);
        let (count, least) = (self.slow_run.0 + 1, self.slow_run.1.min(ratio));
        let is_slow = ratio > SLOW_RATIO;
        let needed = match self.most_frame_seconds.is_finite() {
            true => LATER_SLOW_WINDOWS,
            false => FIRST_SLOW_WINDOWS,
        };
        self.window = Some((now, 1));
        self.slow_run = match is_slow && count < needed {
            true => (count, least),
            false => (0, f32::INFINITY),
        };
        (is_slow && count >= needed).then_some(least)
    }
}

//! Pauses the offers to a device or to the pool while it cannot keep up, since its work is wasted.

/// The share of frames that were lost is a running mean over about this many.
const MEAN_FRAMES: f32 = 16.0;
const MOST_LOST_SHARE: f32 = 0.3;
/// Each pause is twice as long as the last, until the server has kept up for the longest.
const FIRST_PAUSE_SECONDS: usize = 1;
const LONGEST_PAUSE_SECONDS: usize = 16;

pub struct Backoff {
    frames_per_second: usize,
    lost_share: f32,
    next_pause_seconds: usize,
    paused_frames: usize,
    frames_since_pause: usize,
}

impl Backoff {
    pub fn new(frames_per_second: usize) -> Self {
        Self {
            frames_per_second,
            lost_share: 0.0,
            next_pause_seconds: FIRST_PAUSE_SECONDS,
            paused_frames: 0,
            frames_since_pause: 0,
        }
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.frames_per_second);
    }

    pub fn is_paused(&self) -> bool {
        self.paused_frames > 0
    }

    /// Once a hop.
    pub fn tick(&mut self) {
        self.paused_frames = self.paused_frames.saturating_sub(1);
    }

    /// For each frame that the server was given. It is lost if it was late, and was shed for that.
    pub fn record(&mut self, is_lost: bool) {
        if self.is_paused() {
            return;
        }
        self.lost_share += (f32::from(is_lost) - self.lost_share) / MEAN_FRAMES;
        self.frames_since_pause += 1;
        if self.lost_share > MOST_LOST_SHARE {
            self.paused_frames = self.next_pause_seconds * self.frames_per_second;
            self.next_pause_seconds = (2 * self.next_pause_seconds).min(LONGEST_PAUSE_SECONDS);
            (self.lost_share, self.frames_since_pause) = (0.0, 0);
        } else if self.frames_since_pause > LONGEST_PAUSE_SECONDS * self.frames_per_second {
            self.reset();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of a minute's 12,000 frames are offered.
    fn offered(is_lost: impl Fn(usize) -> bool) -> usize {
        let mut backoff = Backoff::new(200);
        let is_offered = |frame: &usize| {
            let is_offered = !backoff.is_paused();
            backoff.record(is_lost(*frame));
            backoff.tick();
            is_offered
        };
        (0..12_000).filter(is_offered).count()
    }

    #[test]
    fn only_a_server_that_is_often_late_is_paused_and_not_for_ever() {
        assert_eq!(offered(|frame| frame % 100 < 4), 12_000);
        assert!(offered(|_| true) < 60);
        assert!(offered(|frame| frame % 2 == 0) < 150);
        assert!(offered(|frame| frame < 100) > 11_700);
    }
}

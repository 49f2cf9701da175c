//! Where the host is in the song, and how fast that goes.

use crate::controls::REFERENCE_BPM;

/// Where a host is at the next input sample. What it leaves out runs on from before.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transport {
    /// Only while it plays.
    pub seconds: Option<f64>,
    /// Quarter notes.
    pub beats: Option<f64>,
    pub tempo_bpm: Option<f64>,
}

pub(super) struct Clock {
    pub tempo_bpm: f64,
    sample_rate_hz: f64,
    is_in_song: bool,
    /// The last known position, in seconds and in beats.
    start: (f64, f64),
    /// Time is counted from there in whole samples, so that block sizes do not matter.
    elapsed_samples: i64,
}

impl Clock {
    pub fn new(sample_rate_hz: u32) -> Self {
        Self {
            tempo_bpm: REFERENCE_BPM.into(),
            sample_rate_hz: sample_rate_hz.into(),
            is_in_song: false,
            start: (0.0, 0.0),
            elapsed_samples: 0,
        }
    }

    pub fn set_transport(&mut self, transport: Transport) {
        let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
        let (seconds, beats) = (finite(transport.seconds), finite(transport.beats));
        let tempo_bpm = finite(transport.tempo_bpm).unwrap_or(self.tempo_bpm);
        self.is_in_song = seconds.is_some();
        if seconds.is_some() || beats.is_some() || tempo_bpm != self.tempo_bpm {
            let now = self.position(0);
            self.start = (seconds.unwrap_or(now.0), beats.unwrap_or(now.1));
            (self.tempo_bpm, self.elapsed_samples) = (tempo_bpm, 0);
        }
    }

    /// Goes back to time zero.
    pub fn reset(&mut self) {
        (self.start, self.elapsed_samples) = ((0.0, 0.0), 0);
    }

    pub fn advance(&mut self, samples: usize) {
        self.elapsed_samples += samples as i64;
    }

    /// In seconds and in beats, this far behind the input. It runs on while the host stands.
    pub fn position(&self, samples_ago: usize) -> (f64, f64) {
        let elapsed = (self.elapsed_samples - samples_ago as i64) as f64 / self.sample_rate_hz;
        let beats = elapsed * self.tempo_bpm / 60.0;
        (self.start.0 + elapsed, self.start.1 + beats)
    }

    /// `None` while the host stands or gives no position.
    pub fn song_seconds(&self, samples_ago: usize) -> Option<f64> {
        self.is_in_song.then(|| self.position(samples_ago).0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_follows_the_host_and_runs_on_while_it_stands() {
        let mut clock = Clock::new(1000);
        let mut after = |transport: Transport, samples: usize| {
            clock.set_transport(transport);
            clock.advance(samples);
            clock.position(500)
        };
        let standing = |tempo_bpm: f64| Transport {
            tempo_bpm: Some(tempo_bpm),
            ..Transport::default()
        };
        assert_eq!(after(Transport::default(), 1500), (1.0, 2.0));
        let playing = Transport {
            seconds: Some(10.0),
            beats: Some(8.0),
            ..standing(60.0)
        };
        assert_eq!(after(playing, 1500), (11.0, 9.0));
        assert_eq!(after(standing(f64::NAN), 500), (11.5, 9.5));
        assert_eq!(after(standing(240.0), 1000), (12.5, 12.0));
    }
}

//! Sound for the editor to show.

use crate::{Controls, DeviceChoice, Shifter, StreamFormat};
use sinebank_engine::song::{Bar, HostPosition, SongLink};
use sinebank_engine::{DeviceLink, Links, Pacing, Transport};
use std::f64::consts::TAU;

const RATE_HZ: u32 = 48_000;
pub const FRAMES_PER_SECOND: u32 = 30;
pub const BLOCK_SAMPLES: usize = (RATE_HZ / FRAMES_PER_SECOND) as usize;

/// Sines in the left channel, silence in the right, and the shifter that they go through.
pub struct Source {
    pub shifter: Shifter,
    pub links: Links,
    /// Of the next block, in 4/4 at 120 beats a minute. It moves on while the host plays.
    pub host: HostPosition,
    position: u32,
}

impl Source {
    pub fn new(controls: &Controls, device: DeviceChoice) -> Self {
        let links = Links {
            device: DeviceLink::new(device),
            song: SongLink::recording(),
            ..Links::default()
        };
        Self {
            shifter: Self::shifter(controls, &links),
            links,
            host: HostPosition::Standing(0.0),
            position: 0,
        }
    }

    fn shifter(controls: &Controls, links: &Links) -> Shifter {
        Shifter::linked(
            StreamFormat::new(RATE_HZ, 2, BLOCK_SAMPLES),
            controls,
            Pacing::RealTime,
            links,
        )
        .unwrap()
    }

    fn move_host(&mut self) {
        let bar = self.host.seconds().map(|seconds| Bar {
            start_seconds: seconds - seconds % 2.0,
            start_quarters: 2.0 * (seconds - seconds % 2.0),
            beats: 4,
            beat_unit: 4,
            tempo_bpm: 120.0,
        });
        self.shifter.show_position(self.host, bar);
        self.shifter.set_transport(Transport {
            seconds: self.host.seconds().filter(|_| self.host.is_playing()),
            ..Transport::default()
        });
        if let HostPosition::Playing(seconds) = &mut self.host {
            *seconds += 1.0 / f64::from(FRAMES_PER_SECOND);
        }
    }

    /// Restarts when the shifter asks, as a host does.
    pub fn play_block(
        &mut self,
        controls: &Controls,
        tones_hz: &[f32],
        amplitude: f32,
    ) -> [[f32; BLOCK_SAMPLES]; 2] {
        self.shifter.set_controls(controls);
        if self.shifter.is_outdated() {
            self.shifter = Self::shifter(controls, &self.links);
        }
        self.move_host();
        let mut block = [[0.0; BLOCK_SAMPLES]; 2];
        for sample in &mut block[0] {
            self.position += 1;
            let seconds = f64::from(self.position) / f64::from(RATE_HZ);
            let tone = |&hz: &f32| (TAU * f64::from(hz) * seconds).sin() as f32;
            *sample = amplitude * tones_hz.iter().map(tone).sum::<f32>();
        }
        self.shifter
            .process(&mut block.each_mut().map(|channel| &mut channel[..]));
        block
    }
}

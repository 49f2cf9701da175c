//! What the app remembers. Any field may be missing from the file.

use nice_plug::prelude::PluginState;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::RangeInclusive;

pub const TEMPOS_BPM: RangeInclusive<f32> = 20.0..=300.0;
pub const BUFFERS_SAMPLES: [u32; 6] = [64, 128, 256, 512, 1024, 2048];

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub devices: Devices,
    pub tempo_bpm: f32,
    pub plugin: Option<PluginState>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            devices: Devices::default(),
            tempo_bpm: 120.0,
            plugin: None,
        }
    }
}

/// By name. One that is unplugged stays chosen.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Devices {
    /// Until the user has chosen, JACK is used if it is running.
    pub driver: Option<Driver>,
    pub input: Option<String>,
    pub channels: Channels,
    /// `None` is the system's default.
    pub output: Option<String>,
    pub midi_input: Option<String>,
    pub midi_output: Option<String>,
    pub buffer_samples: u32,
}

impl Default for Devices {
    fn default() -> Self {
        Self {
            driver: None,
            input: None,
            channels: Channels::Mono(0),
            output: None,
            midi_input: None,
            midi_output: None,
            buffer_samples: 256,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    Jack,
    System,
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Jack => "JACK",
            Self::System => cpal::default_host().id().name(),
        })
    }
}

/// An input's channel, or the first of a pair, counted from 0.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channels {
    Mono(u8),
    Stereo(u8),
}

impl Channels {
    /// Each channel of an input alone, and then each pair.
    pub fn all_of(count: usize) -> Vec<Self> {
        let count = count.try_into().unwrap_or(u8::MAX);
        let pairs = (0..count / 2).map(|pair| Self::Stereo(2 * pair));
        (0..count).map(Self::Mono).chain(pairs).collect()
    }

    pub fn indices(self) -> RangeInclusive<usize> {
        match self {
            Self::Mono(only) => only.into()..=only.into(),
            Self::Stereo(left) => left.into()..=usize::from(left) + 1,
        }
    }
}

impl fmt::Display for Channels {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let first = self.indices().start() + 1;
        match self {
            Self::Mono(_) => write!(f, "{first}, mono"),
            Self::Stereo(_) => write!(f, "{first} and {}, stereo", first + 1),
        }
    }
}

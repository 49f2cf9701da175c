//! Plays sound through a shifter as a host would, with controls and notes at set times.
//!
//! In a test program whose allocator is `AllocDisabler`, it fails if the audio thread allocates.

use crate::signals::{Audio, RATE};
pub use assert_no_alloc::AllocDisabler;
use assert_no_alloc::{assert_no_alloc, violation_count};
use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::kernels::KernelChoice;
use sinebank_engine::{
    DeviceChoice, DeviceLink, FrozenLink, Links, NoteEvent, Pacing, Shifter, StreamFormat,
};

pub const STUDIO: &str = "mode=studio";
pub const LIVE: &str = "mode=live";
pub const CLASSIC: &str = "mode=classic";
pub const MODES: [&str; 3] = [STUDIO, LIVE, CLASSIC];

/// Reads settings as they are typed: `pitch=7 mode=live`.
pub fn parse(settings: &str) -> impl Iterator<Item = (Control, f32)> {
    settings.split_whitespace().map(|setting| {
        let (id, text) = setting.split_once('=').expect(setting);
        let control = Control::from_id(id).expect(setting);
        (control, control.spec().parse(text).expect(setting))
    })
}

/// What a shifter is made from.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub controls: Controls,
    pub format: StreamFormat,
    pub pacing: Pacing,
}

impl Setup {
    /// Mono at 48 kHz, in real time. `shed` is off unless it is named, since it goes by the clock.
    pub fn new(settings: &str) -> Self {
        let plain = Self {
            controls: Controls::default(),
            format: StreamFormat::new(RATE, 1, 512),
            pacing: Pacing::RealTime,
        };
        parse(settings).fold(plain.with(Control::SHED, 0.0), |setup, (control, value)| {
            setup.with(control, value)
        })
    }

    pub fn with(mut self, control: Control, value: f32) -> Self {
        self.controls.set(control, value);
        self
    }

    pub fn pitch(self, semitones: f32) -> Self {
        self.with(Control::PITCH, semitones)
    }

    pub fn at_rate(mut self, rate: u32) -> Self {
        self.format.sample_rate_hz = rate;
        self
    }

    pub fn channels(mut self, count: usize) -> Self {
        (self.format.input_channels, self.format.output_channels) = (count, count);
        self
    }

    pub fn mono_to_stereo(mut self) -> Self {
        (self.format.input_channels, self.format.output_channels) = (1, 2);
        self
    }

    pub fn in_blocks_of(mut self, samples: usize) -> Self {
        self.format.max_block_samples = samples;
        self
    }

    pub fn offline(mut self) -> Self {
        self.pacing = Pacing::Offline;
        self
    }

    /// On the CPU, like the next two.
    pub fn rig(self) -> Rig {
        self.rig_on(DeviceChoice::Cpu, None)
    }

    pub fn rig_with_kernel(self, kernel: KernelChoice) -> Rig {
        self.rig_on(DeviceChoice::Cpu, Some(kernel))
    }

    pub fn rig_with_frozen(self, frozen: &FrozenLink) -> Rig {
        self.rig_with_links(Links {
            device: DeviceLink::new(DeviceChoice::Cpu),
            frozen: frozen.clone(),
            ..Links::default()
        })
    }

    pub fn rig_on(self, device: DeviceChoice, kernel: Option<KernelChoice>) -> Rig {
        let links = Links {
            device: DeviceLink::new(device),
            ..Links::default()
        };
        links.kernel.choose(kernel);
        self.rig_with_links(links)
    }

    pub fn rig_with_links(self, links: Links) -> Rig {
        Rig {
            shifter: Shifter::linked(self.format, &self.controls, self.pacing, &links).unwrap(),
            links,
            setup: self,
            sent: Vec::new(),
        }
    }

    pub fn mono(self, input: &[f32]) -> Vec<f32> {
        self.rig().play(input, &[])
    }

    pub fn stereo(self, input: [&[f32]; 2]) -> [Vec<f32>; 2] {
        let output = self.channels(2).rig().play_channels(&input, &[]);
        output.try_into().unwrap()
    }

    /// `curve` gives the control's value at a time in seconds, and is read every 32 samples.
    pub fn automated(self, input: &[f32], control: Control, curve: fn(f64) -> f64) -> Vec<f32> {
        let rate_hz = f64::from(self.format.sample_rate_hz);
        let automate = |rig: &mut Rig, start: usize| {
            rig.setup = rig
                .setup
                .with(control, curve(start as f64 / rate_hz) as f32);
            32
        };
        self.rig().play_with(&[input], &[], automate).swap_remove(0)
    }
}

#[derive(Clone, Debug)]
pub enum Cue {
    Set(Vec<(Control, f32)>),
    Note(NoteEvent),
}

pub fn set(settings: &str) -> Cue {
    Cue::Set(parse(settings).collect())
}

pub fn on(channel: u8, key: u8) -> Cue {
    on_at_velocity(channel, key, 1.0)
}

pub fn on_at_velocity(channel: u8, key: u8, velocity: f32) -> Cue {
    Cue::Note(NoteEvent::On {
        channel,
        key,
        velocity,
    })
}

pub fn off(channel: u8, key: u8) -> Cue {
    Cue::Note(NoteEvent::Off { channel, key })
}

pub fn controller(channel: u8, number: u8, value: u8) -> Cue {
    Cue::Note(NoteEvent::Controller {
        channel,
        number,
        value,
    })
}

pub fn bend(channel: u8, amount: f32) -> Cue {
    Cue::Note(NoteEvent::PitchBend { channel, amount })
}

/// Each with its time in seconds, in order.
pub type Cues = [(f64, Cue)];

pub struct Rig {
    pub shifter: Shifter,
    pub links: Links,
    /// Its controls are sent before each block, and cues change them.
    pub setup: Setup,
    /// By `midi-out`, each with its time in seconds, less the latency.
    pub sent: Vec<(f64, NoteEvent)>,
}

impl Rig {
    pub fn mono(settings: &str) -> Self {
        Setup::new(settings).rig()
    }

    /// The first channel of `play_channels`.
    pub fn play(&mut self, input: &[f32], cues: &Cues) -> Vec<f32> {
        self.play_channels(&[input], cues).swap_remove(0)
    }

    /// `play_with`, in the largest blocks that the shifter was made for.
    pub fn play_channels(&mut self, input: &[impl AsRef<[f32]>], cues: &Cues) -> Audio {
        self.play_with(input, cues, |rig, _| rig.setup.format.max_block_samples)
    }

    /// Returns the output without its latency. Channels with no input get the last one's.
    pub fn play_with(
        &mut self,
        input: &[impl AsRef<[f32]>],
        cues: &Cues,
        before_block: impl FnMut(&mut Self, usize) -> usize,
    ) -> Audio {
        let latency = self.shifter.latency_samples();
        let padded = |channel: usize| {
            let samples = input[channel.min(input.len() - 1)].as_ref();
            [samples, &vec![0.0; latency]].concat()
        };
        let mut audio = Audio::from_iter((0..self.setup.format.output_channels).map(padded));
        self.process(&mut audio, cues, before_block);
        audio.iter().map(|all| all[latency..].to_vec()).collect()
    }

    /// Replaces `audio` with the output, latency included. `before_block` is given a block's first
    /// sample, and returns its length. A cue cuts a block in two, as in the plugin.
    pub fn process(
        &mut self,
        audio: &mut Audio,
        cues: &Cues,
        mut before_block: impl FnMut(&mut Self, usize) -> usize,
    ) {
        let rate_hz = f64::from(self.setup.format.sample_rate_hz);
        let sample = |seconds: f64| (seconds * rate_hz).round() as usize;
        let mut cues = cues.iter().map(|(at, cue)| (sample(*at), cue)).peekable();
        let (mut start, mut block_end, length) = (0, 0, audio[0].len());
        while start < length {
            if start == block_end {
                block_end = length.min(start + before_block(self, start));
            }
            while let Some((_, cue)) = cues.next_if(|&(at, _)| at <= start) {
                self.cue(cue);
            }
            let end = cues.peek().map_or(block_end, |&(at, _)| block_end.min(at));
            let mut block = Vec::from_iter(audio.iter_mut().map(|all| &mut all[start..end]));
            let controls = self.setup.controls;
            let first_sample = start as f64 - self.shifter.latency_samples() as f64;
            let mut sent = std::mem::take(&mut self.sent);
            sent.reserve(end - start + 256);
            self.on_audio_thread(|shifter| {
                shifter.set_controls(&controls);
                shifter.process_sending(&mut block, |offset, event| {
                    sent.push(((first_sample + offset as f64) / rate_hz, event))
                });
            });
            self.sent = sent;
            start = end;
        }
    }

    /// Applies from the next sample that is played.
    pub fn cue(&mut self, cue: &Cue) {
        match cue {
            Cue::Set(values) => {
                for &(control, value) in values {
                    self.setup.controls.set(control, value);
                }
            }
            Cue::Note(event) => self.on_audio_thread(|shifter| shifter.play_note(*event)),
        }
    }

    /// In real time, fails if `call` allocates or frees memory.
    pub fn on_audio_thread<T>(&mut self, call: impl FnOnce(&mut Shifter) -> T) -> T {
        let violations = violation_count();
        let result = match self.setup.pacing {
            Pacing::RealTime => assert_no_alloc(|| call(&mut self.shifter)),
            Pacing::Offline => call(&mut self.shifter),
        };
        assert_eq!(violation_count(), violations, "the audio thread allocated");
        result
    }
}

//! Plays a signal through a shifter, with controls and notes at set times.

use assert_no_alloc::{assert_no_alloc, violation_count};
use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::kernels::KernelChoice;
use sinebank_engine::{
    DeviceChoice, DeviceLink, FrozenLink, Links, NoteEvent, Pacing, Shifter, StreamFormat,
};

pub const RATE: u32 = 48_000;
pub const MODES: [&str; 3] = ["mode=studio", "mode=live", "mode=classic"];

#[derive(Clone)]
pub enum Cue {
    /// Such as `pitch=7 freeze=on`.
    Set(String),
    Note(NoteEvent),
}

pub fn set(settings: &str) -> Cue {
    Cue::Set(settings.to_owned())
}

pub fn on(channel: u8, key: u8) -> Cue {
    Cue::Note(NoteEvent::On {
        channel,
        key,
        velocity: 1.0,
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

pub struct Rig {
    pub shifter: Shifter,
    pub block_samples: usize,
    controls: Controls,
    format: StreamFormat,
}

impl Rig {
    pub fn mono(settings: &str) -> Self {
        Self::new(StreamFormat::new(RATE, 1, 512), settings)
    }

    pub fn new(format: StreamFormat, settings: &str) -> Self {
        Self::linked(format, settings, &FrozenLink::default())
    }

    pub fn linked(format: StreamFormat, settings: &str, frozen: &FrozenLink) -> Self {
        let links = Links {
            device: DeviceLink::new(DeviceChoice::Cpu),
            frozen: frozen.clone(),
            ..Links::default()
        };
        Self::with_links(format, settings, &links)
    }

    /// Mono into stereo.
    pub fn with_kernel(kernel: KernelChoice, settings: &str) -> Self {
        let links = Links::default();
        links.device.choose(DeviceChoice::Cpu);
        links.kernel.choose(Some(kernel));
        Self::with_links(StreamFormat::mono_to_stereo(RATE, 512), settings, &links)
    }

    pub fn with_links(format: StreamFormat, settings: &str, links: &Links) -> Self {
        let mut controls = Controls::default();
        apply(&mut controls, settings);
        Self {
            shifter: Shifter::linked(format, &controls, Pacing::RealTime, links).unwrap(),
            block_samples: 512,
            controls,
            format,
        }
    }

    /// The first channel of `play_channels`.
    pub fn play(&mut self, input: &[f32], cues: &[(f32, Cue)]) -> Vec<f32> {
        self.play_channels(&[input], cues).swap_remove(0)
    }

    /// Returns the output without its latency, and fails if the shifter allocates. Cues are in
    /// order, in seconds. Channels with no input of their own get the last one's.
    pub fn play_channels(&mut self, input: &[&[f32]], cues: &[(f32, Cue)]) -> Vec<Vec<f32>> {
        let latency = self.shifter.latency_samples();
        let length = input[0].len() + latency;
        let mut channels: Vec<_> = (0..self.format.output_channels)
            .map(|channel| [input[channel.min(input.len() - 1)], &vec![0.0; latency]].concat())
            .collect();
        let rate = self.format.sample_rate_hz as f32;
        let mut cues = (cues
            .iter()
            .map(|(seconds, cue)| ((seconds * rate) as usize, cue)))
        .peekable();
        let (mut start, violations) = (0, violation_count());
        while start < length {
            while let Some((_, cue)) = cues.next_if(|&(at, _)| at <= start) {
                match cue {
                    Cue::Set(settings) => apply(&mut self.controls, settings),
                    Cue::Note(event) => assert_no_alloc(|| self.shifter.play_note(*event)),
                }
            }
            let end = (start + self.block_samples)
                .min(cues.peek().map_or(length, |cue| cue.0))
                .min(length);
            let mut block: Vec<_> = channels
                .iter_mut()
                .map(|all| &mut all[start..end])
                .collect();
            assert_no_alloc(|| {
                self.shifter.set_controls(&self.controls);
                self.shifter.process(&mut block);
            });
            start = end;
        }
        assert_eq!(violation_count(), violations, "the audio thread allocated");
        channels.iter().map(|all| all[latency..].to_vec()).collect()
    }
}

fn apply(controls: &mut Controls, settings: &str) {
    for setting in settings.split_whitespace() {
        let (id, value) = setting.split_once('=').unwrap();
        let control = Control::from_id(id).unwrap();
        controls.set(control, control.spec().parse(value).unwrap());
    }
}

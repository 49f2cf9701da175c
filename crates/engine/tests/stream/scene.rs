//! Settings and a timeline of changes, to be played in blocks of any size.

use fastrand::Rng;
use sinebank_engine::controls::{Control, Controls, VOICE_COUNT, VoiceControl};
use sinebank_engine::{DeviceChoice, NoteEvent, Shifter, StreamFormat};
use sinebank_test_support::signals::Audio;

pub const MODES: [&str; 3] = ["studio", "live", "classic"];

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Set(Control, f32),
    Note(NoteEvent),
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub controls: Controls,
    /// In order of time, in samples.
    pub changes: Vec<(usize, Change)>,
}

impl Scene {
    /// Takes pairs as they are typed: `pitch=7 mode=live`.
    pub fn new(settings: &str) -> Self {
        let mut controls = Controls::default();
        for (id, text) in settings
            .split_whitespace()
            .filter_map(|pair| pair.split_once('='))
        {
            let control = Control::from_id(id).unwrap();
            controls.set(control, control.spec().parse(text).unwrap());
        }
        Self {
            controls,
            changes: Vec::new(),
        }
    }

    /// For each mode: one voice, then every feature with voices, and with each kind of notes.
    pub fn tour(length: usize) -> impl Iterator<Item = (String, Self)> {
        const TOOLS: &str = "formants=70 formant-shift=2 blur-time=40 blur-frequency=30 tone=-3 \
            percussion=2 shift-hz=11 scale=minor keep=loudest bins=200 detune=9";
        let features = [
            ("plain", ""),
            ("off", TOOLS),
            ("relative", TOOLS),
            ("absolute", TOOLS),
        ];
        let scene = move |mode: &str, (name, tools): (&str, &str)| {
            let mut scene = Self::new(&format!("mode={mode} pitch=5 {tools}"));
            let mut at =
                |percent: usize, change| scene.changes.push((length * percent / 100 + 1, change));
            at(30, Change::Set(Control::GAIN, -4.0));
            at(40, Change::Set(Control::MIX, 80.0));
            at(50, Change::Set(Control::BINS, 90.0));
            for step in 20..80 {
                at(
                    step,
                    Change::Set(Control::PITCH, 5.0 - 0.15 * (step - 20) as f32),
                );
            }
            if name != "plain" {
                at(70, Change::Set(Control::FREEZE, 1.0));
                at(85, Change::Set(Control::FREEZE, 0.0));
                for note in 0..20 {
                    let (channel, key) = (0, 50 + note as u8);
                    at(
                        2 * note,
                        Change::Note(NoteEvent::On {
                            channel,
                            key,
                            velocity: 0.3,
                        }),
                    );
                    at(42 + 3 * note, Change::Note(NoteEvent::Off { channel, key }));
                }
                at(
                    45,
                    Change::Note(NoteEvent::PitchBend {
                        channel: 0,
                        amount: 0.4,
                    }),
                );
                let midi_mode = Control::MIDI_MODE.spec().parse(name).unwrap();
                scene.controls.set(Control::MIDI_MODE, midi_mode);
                for voice in 0..VOICE_COUNT {
                    let mut set =
                        |control, value| scene.controls.set(Control::voice(voice, control), value);
                    set(VoiceControl::On, 1.0);
                    set(VoiceControl::Pitch, 3.0 * voice as f32 - 12.0);
                    set(VoiceControl::Pan, 20.0 * voice as f32 - 70.0);
                    set(VoiceControl::FormantShift, voice as f32 - 4.0);
                }
            }
            scene.changes.sort_by_key(|&(time, _)| time);
            (format!("{mode}, {name}"), scene)
        };
        MODES
            .into_iter()
            .flat_map(move |mode| features.map(|features| scene(mode, features)))
    }

    /// Any settings and automation, with the ends of each range favoured. `shed` stays off, since
    /// it goes by the clock, and swarms stay small, since a large one takes minutes.
    pub fn random(random: &mut Rng, length: usize) -> Self {
        let value = |random: &mut Rng, control: Control| {
            let position = [0.0, 1.0, random.f32(), random.f32()][random.usize(..4)];
            let most = if control == Control::SWARM { 0.3 } else { 1.0 };
            control.spec().denormalise(most * position)
        };
        let controls: Vec<_> = Control::all()
            .filter(|&control| control != Control::SHED)
            .collect();
        let mut scene = Self::new("");
        let share_changed = random.f32();
        for &control in &controls {
            if !control.spec().automatable
                || (control != Control::BYPASS && random.f32() < share_changed)
            {
                scene.controls.set(control, value(random, control));
            }
        }
        for _ in 0..random.usize(..120) {
            let control = controls[random.usize(..controls.len())];
            let change = if control.spec().automatable && random.bool() {
                Change::Set(control, value(random, control))
            } else {
                Change::Note(random_note(random))
            };
            scene.changes.push((random.usize(..length), change));
        }
        scene.changes.sort_by_key(|&(time, _)| time);
        scene
    }

    pub fn shifter(&self, format: StreamFormat) -> Shifter {
        Shifter::new(format, &self.controls, DeviceChoice::Cpu).unwrap()
    }

    /// The output, with the latency removed.
    pub fn render(
        &self,
        shifter: &mut Shifter,
        input: &Audio,
        next_block_samples: impl FnMut() -> usize,
    ) -> Audio {
        let latency = shifter.latency_samples();
        let mut audio: Audio = input
            .iter()
            .map(|channel| [channel.clone(), vec![0.0; latency]].concat())
            .collect();
        self.play(shifter, &mut audio, next_block_samples);
        audio
            .iter()
            .map(|channel| channel[latency..].to_vec())
            .collect()
    }

    /// Replaces mono or stereo audio with the output, without allocating. Returns the last controls.
    pub fn play(
        &self,
        shifter: &mut Shifter,
        audio: &mut Audio,
        mut next_block_samples: impl FnMut() -> usize,
    ) -> Controls {
        let mut controls = self.controls;
        shifter.set_controls(&controls);
        let mut changes = self.changes.iter().peekable();
        let (mut start, mut block_end, length) = (0, 0, audio[0].len());
        while start < length {
            while let Some((_, change)) = changes.next_if(|(time, _)| *time <= start) {
                match *change {
                    Change::Note(event) => shifter.play_note(event),
                    Change::Set(control, value) => {
                        controls.set(control, value);
                        shifter.set_controls(&controls);
                    }
                }
            }
            if start == block_end {
                block_end = length.min(start + next_block_samples());
            }
            let end = changes
                .peek()
                .map_or(block_end, |(time, _)| block_end.min(*time));
            match audio.as_mut_slice() {
                [mono] => shifter.process(&mut [&mut mono[start..end]]),
                [left, right] => {
                    shifter.process(&mut [&mut left[start..end], &mut right[start..end]])
                }
                _ => unreachable!(),
            }
            start = end;
        }
        controls
    }
}

fn random_note(random: &mut Rng) -> NoteEvent {
    let channel = [0, 0, 1, 15][random.usize(..4)];
    let key = if random.bool() {
        random.u8(58..64)
    } else {
        random.u8(..128)
    };
    match random.u8(..9) {
        0..4 => NoteEvent::On {
            channel,
            key,
            velocity: random.f32(),
        },
        4 => NoteEvent::Off { channel, key },
        5 => NoteEvent::Choke { channel, key },
        6 => NoteEvent::Tuning {
            channel,
            key,
            semitones: 240.0 * random.f32() - 120.0,
        },
        7 => NoteEvent::PitchBend {
            channel,
            amount: 2.0 * random.f32() - 1.0,
        },
        _ => {
            let number = [64, 120, 121, 123, random.u8(..128)][random.usize(..5)];
            NoteEvent::Controller {
                channel,
                number,
                value: random.u8(..128),
            }
        }
    }
}

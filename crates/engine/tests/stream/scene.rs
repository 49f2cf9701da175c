//! Settings and a timeline of changes, which between them use every feature.

use fastrand::Rng;
use sinebank_engine::controls::{Control, VOICE_COUNT, VoiceControl};
use sinebank_engine::kernels::KernelChoice;
use sinebank_engine::{DeviceChoice, NoteEvent};
use sinebank_test_support::{rig::*, signals::*};

const RATES: [u32; 9] = [
    8_000, 11_025, 22_050, 32_000, 44_100, 48_000, 88_200, 96_000, 192_000,
];
const TOUR_SECONDS: f64 = 0.4;
const TOOLS: &str = "formants=70 formant-shift=2 blur-time=40 blur-frequency=30 tone=-3 \
    percussion=2 shift-hz=11 scale=minor keep=loudest bins=200 detune=9";
const SWARM: &str = "swarm=5 swarm-time=60 drift=40 formants=100";
const ECHOES: &str = "voice2-on=on voice2-pitch=7 voice2-delay=130 feedback=60 low-cut=150 \
    high-cut=5000";

#[derive(Clone)]
pub struct Scene {
    pub name: String,
    pub setup: Setup,
    pub kernel: Option<KernelChoice>,
    pub cues: Vec<(f64, Cue)>,
}

/// What `Scene::tour` is timed for.
pub fn tour_input() -> Audio {
    music(2, samples(TOUR_SECONDS), RATE_HZ)
}

impl Scene {
    fn new(name: String, setup: Setup) -> Self {
        Self {
            name,
            setup,
            kernel: None,
            cues: Vec::new(),
        }
    }

    /// For each mode: one voice, a swarm, echoes, a kernel, and the spectral tools with all the
    /// voices and with each kind of notes.
    pub fn tour() -> impl Iterator<Item = Self> {
        let scenes = MODES.into_iter().flat_map(|mode| {
            let scene = |name: &str, settings: &str| {
                let setup = Setup::new(&format!("{mode} pitch=5 {settings}")).channels(2);
                Self::new(format!("{mode}, {name}"), setup).automated()
            };
            let tools = |midi| scene(midi, &format!("{TOOLS} midi-mode={midi}")).performed();
            [
                scene("plain", ""),
                scene("swarm", SWARM),
                scene("echoes", ECHOES),
                Self {
                    kernel: KernelChoice::built_in("orbit"),
                    ..scene("kernel", "knob2=1")
                },
                tools("off"),
                tools("relative"),
                tools("absolute"),
            ]
        });
        scenes.map(Self::sorted)
    }

    /// One sample late, so that cues fall inside blocks.
    fn cue_at(&mut self, percent: u8, cue: Cue) {
        let seconds = TOUR_SECONDS * f64::from(percent) / 100.0 + 1.0 / RATE_HZ;
        self.cues.push((seconds, cue));
    }

    fn sorted(mut self) -> Self {
        self.cues.sort_by(|a, b| a.0.total_cmp(&b.0));
        self
    }

    fn automated(mut self) -> Self {
        self.cue_at(30, set("gain=-4"));
        self.cue_at(40, set("mix=80"));
        self.cue_at(50, set("bins=90"));
        for step in 0..60 {
            let semitones = 5.0 - 0.15 * f32::from(step);
            self.cue_at(20 + step, Cue::Set(vec![(Control::PITCH, semitones)]));
        }
        self
    }

    /// With every voice, more notes than can sound, a bend and a freeze.
    fn performed(mut self) -> Self {
        self.cue_at(45, bend(0, 0.4));
        self.cue_at(70, set("freeze=on"));
        self.cue_at(85, set("freeze=off"));
        for note in 0..20 {
            self.cue_at(2 * note, on_at_velocity(0, 50 + note, 0.3));
            self.cue_at(42 + 3 * note, off(0, 50 + note));
        }
        for voice in 0..VOICE_COUNT {
            let controls = &mut self.setup.controls;
            let mut set = |control, value| controls.set(Control::voice(voice, control), value);
            set(VoiceControl::On, 1.0);
            set(VoiceControl::Pitch, 3.0 * voice as f32 - 12.0);
            set(VoiceControl::Pan, 20.0 * voice as f32 - 70.0);
            set(VoiceControl::FormantShift, voice as f32 - 4.0);
        }
        self
    }

    /// Half a second of any format, settings and automation, with the ends of each range favoured.
    /// `shed` stays off, and swarms stay small, since a large one takes minutes.
    pub fn random(seed: u64) -> (Self, Audio) {
        let random = &mut Rng::with_seed(seed);
        let rate = RATES[random.usize(..RATES.len())];
        let setup = Setup::new("")
            .at_rate(rate)
            .in_blocks_of(1 << random.u32(..13));
        let setup = match random.usize(..3) {
            0 => setup.mono_to_stereo(),
            channels => setup.channels(channels),
        };
        let length = rate as usize / 2;
        let value = |random: &mut Rng, control: Control| {
            let position = [0.0, 1.0, random.f32(), random.f32()][random.usize(..4)];
            let most = if control == Control::SWARM { 0.3 } else { 1.0 };
            control.spec().denormalise(most * position)
        };
        let controls: Vec<_> = Control::all()
            .filter(|&control| control != Control::SHED)
            .collect();
        let mut scene = Self::new(format!("seed {seed}"), setup);
        let share_changed = random.f32();
        for &control in &controls {
            if !control.spec().automatable
                || (control != Control::BYPASS && random.f32() < share_changed)
            {
                scene.setup.controls.set(control, value(random, control));
            }
        }
        for _ in 0..random.usize(..120) {
            let control = controls[random.usize(..controls.len())];
            let cue = if control.spec().automatable && random.bool() {
                Cue::Set(vec![(control, value(random, control))])
            } else {
                Cue::Note(random_note(random))
            };
            let seconds = random.usize(..length) as f64 / f64::from(rate);
            scene.cues.push((seconds, cue));
        }
        let input = music(setup.format.output_channels, length, rate.into());
        (scene.sorted(), input)
    }

    pub fn rig(&self, device: DeviceChoice, change: impl FnOnce(Setup) -> Setup) -> Rig {
        change(self.setup).rig_on(device, self.kernel.clone())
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

//! A scratch folder to run the command in, and ways to make and judge audio.

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use sinebank_test_support::signals::{scaled, sine_at};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use tempfile::TempDir;

pub use sinebank_test_support::measure::peak;

pub const BINARY: &str = env!("CARGO_BIN_EXE_sinebank");
pub const RATE_HZ: u32 = 48_000;

/// At 100 ticks to half a second, G4 from 0.25 s to 0.75 s.
pub const MIDI_G4: &[u8] =
    b"MThd\0\0\0\x06\0\0\0\x01\0\x64MTrk\0\0\0\x0c\x32\x90\x43\x7F\x64\x80\x43\0\0\xFF\x2F\0";

pub struct TestDir(TempDir);

pub struct Wav {
    pub spec: WavSpec,
    pub channels: Vec<Vec<f32>>,
}

impl TestDir {
    /// With `tone.wav`: one second of 440 Hz at half of full scale, mono and float.
    pub fn new() -> Self {
        let dir = Self(tempfile::tempdir().unwrap());
        dir.write_wav("tone.wav", RATE_HZ, &[loud_sine(440.0, RATE_HZ as usize)]);
        dir
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    /// `args` are split at spaces.
    pub fn command(&self, program: &str, args: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(args.split_whitespace())
            .current_dir(self.0.path());
        command
            .env("SINEBANK_PRESETS", self.path("presets"))
            .env("SINEBANK_DEVICE", "cpu");
        command
    }

    /// What it printed, on both streams.
    #[track_caller]
    pub fn succeeds(&self, args: &str) -> String {
        let output = self.command(BINARY, args).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{args}: {printed}");
        printed
    }

    /// Runs a line of `sh`, in which `$0` is the command. Returns its standard output.
    #[cfg(target_os = "linux")]
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let script = format!("ff() {{ ffmpeg -nostdin -v error -y \"$@\"; }}; {script}");
        let run = self.command("sh", "-ec").args([&script, BINARY]).output();
        let run = run.unwrap();
        let errors = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.success(), "{script}: {errors}");
        String::from_utf8_lossy(&run.stdout).into_owned()
    }

    #[track_caller]
    pub fn fails(&self, args: &str, cause: &str) {
        assert_one_line_error(&self.command(BINARY, args).output().unwrap(), cause);
    }

    #[track_caller]
    pub fn render(&self, input: &str, flags: &str) -> Wav {
        self.succeeds(&format!("render {input} out.wav {flags}"));
        self.read_wav("out.wav")
    }

    pub fn write_wav(&self, name: &str, sample_rate: u32, channels: &[Vec<f32>]) {
        let spec = WavSpec {
            channels: channels.len() as u16,
            sample_rate,
            bits_per_sample: 32,
            sample_format: SampleFormat::Float,
        };
        let mut wav = WavWriter::create(self.path(name), spec).unwrap();
        for index in 0..channels[0].len() {
            channels
                .iter()
                .for_each(|channel| wav.write_sample(channel[index]).unwrap());
        }
        wav.finalize().unwrap();
    }

    pub fn read_wav(&self, name: &str) -> Wav {
        let mut wav = WavReader::open(self.path(name)).unwrap();
        let spec = wav.spec();
        let full_scale = (1u32 << (spec.bits_per_sample - 1)) as f32;
        let samples: Vec<f32> = match spec.sample_format {
            SampleFormat::Float => wav.samples().map(Result::unwrap).collect(),
            SampleFormat::Int => wav
                .samples::<i32>()
                .map(|sample| sample.unwrap() as f32 / full_scale)
                .collect(),
        };
        let count = usize::from(spec.channels);
        let channel = |index| samples.iter().copied().skip(index).step_by(count).collect();
        Wav {
            spec,
            channels: (0..count).map(channel).collect(),
        }
    }
}

impl Wav {
    /// Part of the first channel.
    pub fn between(&self, from_seconds: f32, to_seconds: f32) -> &[f32] {
        let index = |seconds: f32| (seconds * self.spec.sample_rate as f32) as usize;
        &self.channels[0][index(from_seconds)..index(to_seconds)]
    }
}

#[track_caller]
pub fn assert_one_line_error(output: &Output, cause: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    let message = message.trim();
    assert!(
        !output.status.success(),
        "expected `{cause}`, but it worked: {message}"
    );
    assert!(
        message.starts_with("error: ") && message.contains(cause),
        "expected `{cause}`: {message}"
    );
    assert_eq!(message.lines().count(), 1, "{message}");
}

/// At half of full scale.
pub fn loud_sine(hz: f64, samples: usize) -> Vec<f32> {
    scaled(&sine_at(RATE_HZ.into(), hz, samples), 2.0)
}

/// How far one steady tone lies above 440 Hz, from its zero crossings.
pub fn semitones(samples: &[f32]) -> f32 {
    let rising = samples
        .windows(2)
        .enumerate()
        .filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
    let crossings =
        Vec::from_iter(rising.map(|(index, pair)| index as f32 + pair[0] / (pair[0] - pair[1])));
    assert!(crossings.len() > 2, "there is no tone");
    let period_samples =
        (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f32;
    12.0 * (RATE_HZ as f32 / period_samples / 440.0).log2()
}

pub fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    peak(&Vec::from_iter(a.iter().zip(b).map(|(a, b)| a - b)))
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

//! A first sound to listen to.

use crate::bundle::{self, CLAP, VST3};
use crate::project::Project;
use anyhow::Result;
use std::f32::consts::TAU;
use std::path::Path;
use xshell::cmd;

const RATE_HZ: u32 = 48_000;
/// A minor, then F major, as MIDI keys.
const PHRASE: [u8; 8] = [57, 60, 64, 69, 53, 57, 60, 65];
const NOTE_GAP_SECONDS: f32 = 0.35;
const LENGTH_SECONDS: u32 = 5;

pub fn run(project: &Project) -> Result<()> {
    bundle::build(project, false)?;
    let folder = project.shell.create_dir(project.target.join("demo"))?;
    let (original, shifted) = (folder.join("original.wav"), folder.join("shifted.wav"));
    synthesise(&original)?;
    let (shell, binary) = (&project.shell, project.binary());
    cmd!(shell, "{binary} render {original} {shifted} --pitch +7").run()?;
    println!();
    for (what, path) in [
        ("A plucked phrase", original),
        ("The same, a fifth up", shifted),
        ("CLAP plugin", project.bundled().join(CLAP)),
        ("VST3 plugin", project.bundled().join(VST3)),
        ("Command", binary),
    ] {
        println!("{what:<22}{}", path.display());
    }
    println!("\n`cargo xtask install` puts the plugins where your DAW finds them.");
    Ok(())
}

fn synthesise(path: &Path) -> Result<()> {
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: RATE_HZ,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut wav = hound::WavWriter::create(path, spec)?;
    for index in 0..LENGTH_SECONDS * RATE_HZ {
        let seconds = index as f32 / RATE_HZ as f32;
        let mut stereo = [0.0; 2];
        for (order, key) in PHRASE.into_iter().enumerate() {
            let sample = pluck(key, seconds - NOTE_GAP_SECONDS * (order + 1) as f32);
            stereo[order % 2] += sample;
            stereo[1 - order % 2] += 0.5 * sample;
        }
        for sample in stereo {
            wav.write_sample((sample * f32::from(i16::MAX)) as i16)?;
        }
    }
    Ok(wav.finalize()?)
}

/// Harmonics that die sooner the higher they are.
fn pluck(key: u8, age_seconds: f32) -> f32 {
    if age_seconds < 0.0 {
        return 0.0;
    }
    let fundamental_hz = 440.0 * ((f32::from(key) - 69.0) / 12.0).exp2();
    let harmonic = |number: f32| {
        (TAU * number * fundamental_hz * age_seconds).sin()
            * (-age_seconds * (2.0 + 0.7 * number)).exp()
            / number
    };
    0.2 * (1..=12u8)
        .map(|number| harmonic(number.into()))
        .sum::<f32>()
}

//! How evenly the audio thread's work is spread: the time for each 64-sample block of a stereo
//! recording, as a share of the time that the block lasts.
//!
//! `cargo bench --bench blocks -- song.wav`

use anyhow::{Context, Result, ensure};
use sinebank::{Control, Controls, DeviceChoice, Shifter, StreamFormat};
use std::time::Instant;

const BLOCK_SAMPLES: usize = 64;
const BLOCKS: usize = 30_000;

fn main() -> Result<()> {
    let path = std::env::args()
        .skip(1)
        .find(|argument| argument != "--bench");
    let mut reader = hound::WavReader::open(path.context("name a 16 or 24-bit stereo WAV file")?)?;
    let spec = reader.spec();
    ensure!(
        spec.channels == 2 && reader.duration() > 0,
        "the file must be stereo and not empty"
    );
    let scale = 0.5f32.powi(i32::from(spec.bits_per_sample) - 1);
    let samples = reader
        .samples::<i32>()
        .map(|sample| Ok(sample? as f32 * scale));
    let samples = samples.collect::<Result<Vec<f32>>>()?;

    println!("| mode | mean | median | 99.9th percentile |\n|---|---:|---:|---:|");
    for mode in ["studio", "live", "classic"] {
        let mut controls = Controls::default();
        controls.set(Control::PITCH, 7.0);
        controls.set(Control::MODE, Control::MODE.spec().parse(mode)?);
        let mut shares = block_shares(&controls, spec.sample_rate, &samples)?;
        shares.sort_by(f64::total_cmp);
        let mean = shares.iter().sum::<f64>() / BLOCKS as f64;
        let [mean, median, worst] =
            [mean, shares[BLOCKS / 2], shares[BLOCKS - BLOCKS / 1000]].map(|share| 100.0 * share);
        println!("| {mode} | {mean:.1} % | {median:.1} % | {worst:.1} % |");
    }
    Ok(())
}

fn block_shares(controls: &Controls, sample_rate_hz: u32, interleaved: &[f32]) -> Result<Vec<f64>> {
    let format = StreamFormat::new(sample_rate_hz, 2, BLOCK_SAMPLES);
    let mut shifter = Shifter::new(format, controls, DeviceChoice::Cpu)?;
    let mut input = interleaved.as_chunks::<2>().0.iter().cycle();
    let (mut left, mut right) = ([0.0; BLOCK_SAMPLES], [0.0; BLOCK_SAMPLES]);
    let time_block = |_| {
        for ((left, right), &pair) in left.iter_mut().zip(&mut right).zip(&mut input) {
            [*left, *right] = pair;
        }
        let start = Instant::now();
        shifter.process(&mut [&mut left, &mut right]);
        start.elapsed().as_secs_f64() * f64::from(sample_rate_hz) / BLOCK_SAMPLES as f64
    };
    Ok((0..BLOCKS).map(time_block).collect())
}

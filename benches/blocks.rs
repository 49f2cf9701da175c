//! How evenly the audio thread's work is spread: its CPU time for each 64-sample block of a stereo
//! recording, as a share of the time that the block lasts. While a host plays, the plugin also keeps
//! the notes for its roll, partly on another thread, so each mode is measured both ways.
//!
//! `cargo bench --bench blocks -- song.wav`

use anyhow::{Context, Result, ensure};
use cpu_time::{ProcessTime, ThreadTime};
use sinebank::{Control, Controls, DeviceChoice, Shifter, StreamFormat};
use sinebank_engine::song::SongLink;
use sinebank_engine::{DeviceLink, Links, Pacing, Transport};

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

    println!("| mode | host | mean | median | 99.9th percentile | CPU time of all threads |");
    println!("|---|---|---:|---:|---:|---:|");
    let seconds = (BLOCKS * BLOCK_SAMPLES) as f64 / f64::from(spec.sample_rate);
    let live = ["12 ms", "8 ms", "6 ms", "4 ms"].map(|latency| ("live", Some(latency)));
    for (mode, latency) in [("studio", None), ("classic", None)]
        .into_iter()
        .chain(live)
    {
        let mut controls = Controls::default();
        controls.set(Control::PITCH, 7.0);
        controls.set(Control::MODE, Control::MODE.spec().parse(mode)?);
        let mut mode = mode.to_owned();
        if let Some(latency) = latency {
            let control = Control::LIVE_LATENCY;
            controls.set(control, control.spec().parse(latency)?);
            mode += &format!(" at {latency}");
        }
        for (host, song_seconds) in [("stands", None), ("plays", Some(0.0))] {
            let start = ProcessTime::now();
            let mut shares = block_shares(&controls, spec.sample_rate, song_seconds, &samples)?;
            let all = start.elapsed().as_secs_f64() / seconds;
            shares.sort_by(f64::total_cmp);
            let mean = shares.iter().sum::<f64>() / BLOCKS as f64;
            let figures = [
                mean,
                shares[BLOCKS / 2],
                shares[BLOCKS - BLOCKS / 1000],
                all,
            ];
            let [mean, median, worst, all] = figures.map(|share| 100.0 * share);
            println!(
                "| {mode} | {host} | {mean:.2} % | {median:.2} % | {worst:.1} % | {all:.2} % |"
            );
        }
    }
    Ok(())
}

/// `song_seconds` is where the host starts to play.
fn block_shares(
    controls: &Controls,
    sample_rate_hz: u32,
    song_seconds: Option<f64>,
    interleaved: &[f32],
) -> Result<Vec<f64>> {
    let format = StreamFormat::new(sample_rate_hz, 2, BLOCK_SAMPLES);
    let links = Links {
        device: DeviceLink::new(DeviceChoice::Cpu),
        song: SongLink::recording(),
        ..Links::default()
    };
    let mut shifter = Shifter::linked(format, controls, Pacing::RealTime, &links)?;
    shifter.set_transport(Transport {
        seconds: song_seconds,
        ..Transport::default()
    });
    let mut input = interleaved.as_chunks::<2>().0.iter().cycle();
    let (mut left, mut right) = ([0.0; BLOCK_SAMPLES], [0.0; BLOCK_SAMPLES]);
    let time_block = |_| {
        for ((left, right), &pair) in left.iter_mut().zip(&mut right).zip(&mut input) {
            [*left, *right] = pair;
        }
        let start = ThreadTime::now();
        shifter.process(&mut [&mut left, &mut right]);
        start.elapsed().as_secs_f64() * f64::from(sample_rate_hz) / BLOCK_SAMPLES as f64
    };
    let shares = (0..BLOCKS).map(time_block).collect();
    // This finishes the other thread's work.
    links.song.song();
    Ok(shares)
}

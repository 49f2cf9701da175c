//! The measurements as text.

use super::measure::{Batched, BenchReport, Growth, Hop};
use super::swarm::SwarmRow;

/// A heading, and the column's cell for a row.
type Column<T> = (&'static str, fn(&T) -> String);

const HOP: &[Column<Hop>] = &[
    ("oscillators", |it| it.oscillators.to_string()),
    ("plain", |it| figure(it.plain_us)),
    ("tiled", |it| figure(it.tiled_us)),
    ("in kernels", |it| figure(it.kernel_us)),
    ("plain/tiled", |it| figure(it.plain_over_tiled)),
    ("CPU", |it| figure(it.cpu_us)),
];
const BATCHED: &[Column<Batched>] = &[
    ("channels", |it| it.channels.to_string()),
    ("oscillators", |it| it.oscillators.to_string()),
    ("frames", |it| it.frames.to_string()),
    ("in kernels", |it| figure(it.kernel_rate)),
    ("with transfers", |it| figure(it.round_trip_rate)),
    ("% of peak", |it| percent(it.share_of_peak)),
];
const GROWTH: &[Column<Growth>] = &[
    ("window", |it| it.window.to_string()),
    ("voices", |it| it.row.voices.to_string()),
    ("oscillators", |it| it.row.oscillators.to_string()),
    ("CPU", |it| figure(it.row.cpu_us)),
    ("device", |it| figure(it.row.device_us)),
    ("mean CPU time with device", |it| {
        figure(it.row.device_host_us)
    }),
];
const SWARM: &[Column<SwarmRow>] = &[
    ("copies", |it| it.copies.to_string()),
    ("oscillators", |it| it.oscillators.to_string()),
    ("CPU", |it| figure(it.cpu_us)),
    ("device", |it| figure(it.round_trip_us)),
    ("in kernels", |it| figure(it.kernel_us)),
    ("% of peak", |it| percent(it.share_of_peak)),
    ("batched", |it| figure(it.batched_kernel_us)),
    ("% of peak", |it| percent(it.batched_share_of_peak)),
];

pub fn text(report: &BenchReport) -> String {
    let name = (report.device.as_ref()).map_or("none", |device| &device.name);
    let (cpu, ready_ms) = (report.cpu, report.start_up.ready_to_play_ms);
    let on_device = (report.start_up.device_ready_ms).map_or(String::new(), |ms| {
        format!(", and its device after {ms:.0} ms")
    });
    let mut text = format!(
        "Device: {name}\nCPU engine: {cpu}\n\
        Times are medians in µs. A hop is 256 samples, which last 5,333 µs at 48 kHz.\n\n\
        A new shifter is ready to play after {ready_ms:.1} ms{on_device}.\n"
    );
    for (paced, manner) in [(false, "back to back"), (true, "paced as in playback")] {
        let title = format!("One mono hop, upload to download, {manner}");
        let rows = report.hop.iter().filter(|it| it.paced == paced);
        text += &table(&title, HOP, rows);
    }
    if !report.batched.is_empty() {
        let title = "Batched, in G oscillator-samples a second";
        text += &table(title, BATCHED, &report.batched);
    }
    let title = "One stereo hop by window and voices, paced as in playback";
    text += &table(title, GROWTH, &report.growth);
    if report.device.is_some() {
        text += &match report.device_wins_from_oscillators {
            Some(load) => format!("\nThe device saves CPU time from {load} oscillators.\n"),
            None => "\nThe device saves no CPU time at the heaviest load.\n".into(),
        };
        let load = report.auto_gpu_from_oscillators;
        text += &format!("auto uses a GPU from {load}.\n");
    }
    let title = "One stereo hop of a swarm, back to back";
    text + &table(title, SWARM, &report.swarm)
}

fn table<'a, T: 'a>(
    title: &str,
    columns: &[Column<T>],
    rows: impl IntoIterator<Item = &'a T>,
) -> String {
    let line = |row: Option<&T>| {
        let cells = columns.iter().map(|&(heading, cell)| {
            let text = row.map_or(heading.into(), cell);
            format!("{text:>0$}", heading.len().max(6) + 2)
        });
        String::from_iter(cells) + "\n"
    };
    let rows = String::from_iter(rows.into_iter().map(|row| line(Some(row))));
    format!("\n{title}\n{}{rows}", line(None))
}

fn figure(value: impl Into<Option<f64>>) -> String {
    match value.into() {
        None => "-".into(),
        Some(value) if value < 100.0 => format!("{value:.1}"),
        Some(value) => format!("{value:.0}"),
    }
}

fn percent(share: Option<f64>) -> String {
    figure(share.map(|share| 100.0 * share))
}

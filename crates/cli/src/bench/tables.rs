//! The measurements as text.

use super::measure::BenchReport;
use std::io::{Result, Write};

fn figure(value: Option<f64>) -> String {
    match value {
        None => "-".into(),
        Some(value) if value < 100.0 => format!("{value:.1}"),
        Some(value) => format!("{value:.0}"),
    }
}

fn table<const N: usize>(
    out: &mut impl Write,
    title: &str,
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    writeln!(out, "\n{title}")?;
    for row in std::iter::once(headings.map(String::from)).chain(rows) {
        for (cell, heading) in row.iter().zip(headings) {
            write!(out, "{cell:>0$}", heading.len().max(6) + 2)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub fn print(out: &mut impl Write, report: &BenchReport) -> Result<()> {
    let name = (report.device.as_ref()).map_or("none", |device| &device.name);
    writeln!(out, "Device: {name}\nCPU engine: {}", report.cpu)?;
    writeln!(
        out,
        "Times are medians in µs. A hop is 256 samples, which last 5,333 µs at 48 kHz."
    )?;
    let (playing, on_device) = (
        report.start_up.ready_to_play_ms,
        report.start_up.device_ready_ms,
    );
    write!(
        out,
        "\nA new shifter is ready to play after {playing:.1} ms"
    )?;
    match on_device {
        Some(ms) => writeln!(out, ", and its device after {ms:.0} ms.")?,
        None => writeln!(out, ".")?,
    }
    for (paced, manner) in [(false, "back to back"), (true, "paced as in playback")] {
        let title = format!("One mono hop, upload to download, {manner}");
        let headings = [
            "oscillators",
            "plain",
            "tiled",
            "in kernels",
            "plain/tiled",
            "CPU",
        ];
        let rows = report
            .hop
            .iter()
            .filter(|hop| hop.paced == paced)
            .map(|hop| {
                [
                    hop.oscillators.to_string(),
                    figure(hop.plain_us),
                    figure(hop.tiled_us),
                    figure(hop.kernel_us),
                    figure(hop.plain_over_tiled),
                    figure(Some(hop.cpu_us)),
                ]
            });
        table(out, &title, headings, rows)?;
    }
    if !report.batched.is_empty() {
        let headings = [
            "channels",
            "oscillators",
            "frames",
            "in kernels",
            "with transfers",
            "% of peak",
        ];
        let rows = report.batched.iter().map(|batch| {
            [
                batch.channels.to_string(),
                batch.oscillators.to_string(),
                batch.frames.to_string(),
                figure(Some(batch.kernel_rate)),
                figure(Some(batch.round_trip_rate)),
                figure(batch.share_of_peak.map(|share| 100.0 * share)),
            ]
        });
        table(
            out,
            "Batched, in G oscillator-samples a second",
            headings,
            rows,
        )?;
    }
    let headings = [
        "window",
        "voices",
        "oscillators",
        "CPU",
        "device",
        "CPU time with device",
    ];
    let rows = report.growth.iter().map(|growth| {
        [
            growth.window.to_string(),
            growth.row.voices.to_string(),
            growth.row.oscillators.to_string(),
            figure(Some(growth.row.cpu_us)),
            figure(growth.row.device_us),
            figure(growth.row.device_host_us),
        ]
    });
    table(
        out,
        "One stereo hop by window and voices, paced as in playback",
        headings,
        rows,
    )?;
    if report.device.is_some() {
        match report.device_wins_from_oscillators {
            Some(load) => writeln!(out, "\nThe device saves CPU time from {load} oscillators.")?,
            None => writeln!(out, "\nThe device saves no CPU time at the heaviest load.")?,
        }
        writeln!(
            out,
            "auto uses a GPU from {}.",
            report.auto_gpu_from_oscillators
        )?;
    }
    swarm_table(out, report)
}

fn swarm_table(out: &mut impl Write, report: &BenchReport) -> Result<()> {
    let headings = [
        "copies",
        "oscillators",
        "CPU",
        "device",
        "in kernels",
        "% of peak",
        "batched",
        "% of peak",
    ];
    let percent = |share: Option<f64>| figure(share.map(|share| 100.0 * share));
    let rows = report.swarm.iter().map(|row| {
        [
            row.copies.to_string(),
            row.oscillators.to_string(),
            figure(row.cpu_us),
            figure(row.round_trip_us),
            figure(row.kernel_us),
            percent(row.share_of_peak),
            figure(row.batched_kernel_us),
            percent(row.batched_share_of_peak),
        ]
    });
    table(
        out,
        "One stereo hop of a swarm, back to back",
        headings,
        rows,
    )
}

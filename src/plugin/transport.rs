//! Where the host is in its song.

use nice_plug::prelude::Transport;
use sinebank_engine::Shifter;
use sinebank_engine::song::{Bar, HostPosition};

/// Call before each block. A position that `is_late` is that of the output, and not of the input.
pub(super) fn follow(shifter: &mut Shifter, host: &Transport, is_late: bool) {
    let late_samples = if is_late {
        shifter.latency_samples()
    } else {
        0
    };
    let late_seconds = late_samples as f64 / f64::from(host.sample_rate);
    let late_beats = late_seconds * host.tempo.unwrap_or(0.0) / 60.0;
    // While the host stands, it gives only the tempo, so that a kernel's time runs on.
    shifter.set_transport(sinebank_engine::Transport {
        seconds: (host.pos_seconds().filter(|_| host.playing)).map(|it| it + late_seconds),
        beats: (host.pos_beats().filter(|_| host.playing)).map(|it| it + late_beats),
        tempo_bpm: host.tempo,
    });
    let position = match host.pos_seconds().filter(|it| it.is_finite()) {
        None => HostPosition::NotGiven,
        Some(seconds) if host.playing => HostPosition::Playing(seconds),
        Some(seconds) => HostPosition::Standing(seconds),
    };
    shifter.show_position(position, bar(host));
}

fn bar(host: &Transport) -> Option<Bar> {
    let (start_quarters, tempo_bpm) = (host.bar_start_pos_beats()?, host.tempo?);
    let quarters_in = host.pos_beats()? - start_quarters;
    Some(Bar {
        start_seconds: host.pos_seconds()? - quarters_in * 60.0 / tempo_bpm,
        start_quarters,
        beats: host.time_sig_numerator?,
        beat_unit: host.time_sig_denominator?,
        tempo_bpm,
    })
}

//! Prints what `midi-out` sends for a sound, for the scoreboard.
//!
//! `midi_out midi-out=chords mode=live < sound.f32` reads raw mono floats at 48 kHz. Each line has a
//! time in seconds, less the latency, and then `on KEY VELOCITY`, `off KEY` or `bend AMOUNT`.

use sinebank_engine::NoteEvent;
use sinebank_test_support::rig::Rig;
use std::io::Read;

fn main() -> std::io::Result<()> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let sound = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f32::from_ne_bytes));
    let mut rig = Rig::mono(&Vec::from_iter(std::env::args().skip(1)).join(" "));
    rig.play(&sound, &[]);
    for (seconds, event) in rig.sent {
        match event {
            NoteEvent::On { key, velocity, .. } => println!("{seconds} on {key} {velocity}"),
            NoteEvent::Off { key, .. } => println!("{seconds} off {key}"),
            NoteEvent::PitchBend { amount, .. } => println!("{seconds} bend {amount}"),
            _ => {}
        }
    }
    Ok(())
}

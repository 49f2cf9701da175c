//! Where a kernel takes each voice's pitch.

use sinebank_bank::{CopyExpander, Frame};
use sinebank_dsp::pitch::{PitchReading, Tuning};
use sinebank_kernel::Field;

/// Moves each voice as the kernel moves the fundamental of its first copy.
pub(super) fn follow_kernel(
    expander: &mut CopyExpander,
    frame: &Frame,
    tuning: Tuning,
    reading: &mut PitchReading,
) {
    let moves = (frame.expansion.kernel()).is_some_and(|kernel| kernel.writes(Field::Hz));
    let Some(sung) = reading.sung.filter(|_| moves) else {
        return;
    };
    let copies = frame.expansion.copies.iter();
    for copy in copies.filter(|copy| copy.index == 0 && copy.kernel == 0) {
        let Some(slot) = reading.voices.get_mut(copy.slot as usize) else {
            continue;
        };
        *slot = slot.and_then(|mut voice| {
            let [input_hz, hz] = [sung, voice.output].map(|pitch| tuning.hz_of(pitch));
            let output = tuning.pitch_of(expander.move_partial(frame, copy, input_hz, hz)?);
            // Further off, it is no longer on the note that the scale holds it to.
            voice
                .target
                .take_if(|_| (output - voice.output).abs() > 0.5);
            voice.output = output;
            Some(voice)
        });
    }
}

//! A panic in the plugin's own code, caused by `SINEBANK_PANIC_ON_KEY`, stays in its instance.

use super::active;
use sinebank_test_support::host::{Event, Note, Plugin, Setup};
use sinebank_test_support::own_process::in_own_process;
use sinebank_test_support::{measure::*, signals::*};

const FAULT: Event = Event::NoteOn(Note::key(13));

fn plays(plugin: &mut Plugin) {
    assert_tone(
        &plugin.play(&[sine(440.0, 0.8)], &[])[0][samples(0.3)..],
        880.0,
    );
}

#[test]
fn a_panic_ends_the_notes_that_were_sent() {
    in_own_process(&[("SINEBANK_PANIC_ON_KEY", "13".as_ref())], || {
        let mut victim = active(Setup::MONO, "midi-out=chords");
        victim.play(&[sine(440.0, 0.3)], &[]);
        assert!(matches!(victim.sent[..], [(_, [0x90, 69, _])]));
        victim.play(&[sine(440.0, 0.01)], &[(100, FAULT)]);
        assert!(matches!(victim.sent[1..], [(_, [0x80, 69, _])]));
    });
}

#[test]
fn a_panic_mutes_one_instance_until_it_is_restarted() {
    in_own_process(&[("SINEBANK_PANIC_ON_KEY", "13".as_ref())], || {
        let mut victim = active(Setup::MONO, "pitch=12");
        let mut neighbour = active(Setup::MONO, "pitch=12");
        plays(&mut victim);

        victim.player().queue(100, FAULT);
        for block in sine(440.0, 0.1).chunks(512) {
            victim.player().process([block].into_iter());
            assert!(
                victim
                    .player()
                    .output()
                    .flatten()
                    .all(|&sample| sample == 0.0)
            );
        }
        plays(&mut neighbour);
        assert_eq!(victim.save(), neighbour.save());
        plays(&mut victim);

        // A lasting fault ends in silence, not in restarts without end.
        let restarts = victim.restarts;
        let faults: Vec<_> = (0..20).map(|n| (2048 * n, FAULT)).collect();
        victim.play(&[sine(440.0, 1.0)], &faults);
        assert_eq!(victim.restarts - restarts, 2);
        assert_eq!(peak(&victim.play(&[sine(440.0, 0.3)], &[])[0]), 0.0);

        victim.activate(Setup::MONO);
        plays(&mut victim);
    });
}

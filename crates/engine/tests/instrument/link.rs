use sinebank_engine::FrozenLink;
use sinebank_test_support::{measure::*, rig::*, signals::*};

#[test]
fn unlinked_channels_keep_their_own_pitches() {
    let notes = [45.0, 47.0];
    let [left, right] = notes.map(|note| sine(note_hz(note), 1.2));
    for mode in MODES {
        let settings = format!("{mode} pitch=7 link=off");
        let output = Setup::new(&settings).stereo([&left, &right]);
        for (output, note) in output.iter().zip(notes) {
            let heard = span(output, 0.4, 1.0);
            assert_partial(heard, note_hz(note + 7.0), 0.25, (2.0, 3.0), &settings);
        }
    }
}

#[test]
fn each_unlinked_channel_sounds_as_it_would_alone() {
    let inputs = [vowel(57.0, 0.3, 0.6), drums(0.6), chord(&[48.0, 52.0], 0.6)];
    let settings = "pitch=4 formants=100 mix=80 link=off";
    for count in [2, 3] {
        let inputs = Vec::from_iter(inputs[..count].iter().map(Vec::as_slice));
        let together = Setup::new(settings)
            .channels(count)
            .rig()
            .play_channels(&inputs, &[]);
        let alone = Vec::from_iter(inputs.iter().map(|it| Setup::new(settings).mono(it)));
        let error = error_db(&together, &alone);
        assert!(error < -100.0, "{count} channels: {error:.1} dB");
    }
}

#[test]
fn unlinked_stereo_is_still_panned() {
    let output = Setup::new("link=off pitch=3 voice1-pan=100")
        .channels(2)
        .rig()
        .play_channels(&[&sine(300.0, 0.4)], &[]);
    assert!(level_db(&output[0]) < -100.0 && level_db(&output[1]) > -20.0);
}

#[test]
fn each_unlinked_channel_saves_its_own_freeze() {
    let (frozen, loaded) = (FrozenLink::default(), FrozenLink::default());
    let pitches_hz = [440.0, 700.0];
    let [left, right] = pitches_hz.map(|hz| sine(hz, 0.6));
    Setup::new("link=off")
        .channels(2)
        .rig_with_frozen(&frozen)
        .play_channels(&[&left, &right], &[(0.3, set("freeze=on"))]);
    let saved = serde_json::to_string(&frozen.save()).unwrap();
    loaded.restore(serde_json::from_str(&saved).unwrap());
    assert_eq!(loaded.save(), frozen.save());

    let play = |link: &FrozenLink| {
        Setup::new("link=off freeze=on")
            .channels(2)
            .rig_with_frozen(link)
            .play_channels(&[&silence(0.5)], &[])
    };
    let output = play(&loaded);
    assert_same(&output, &play(&frozen), "a loaded freeze");
    for (output, hz) in output.iter().zip(pitches_hz) {
        assert_partial(span(output, 0.2, 0.5), hz, 0.25, (2.0, 0.5), "frozen");
    }
}

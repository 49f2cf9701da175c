//! Preset files, the library of them, and `--preset`.

use crate::support::*;
use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::presets::{Preset, PresetError, PresetLibrary};
use sinebank_test_support::measure::level_db;

const VERSION_1: &str = include_str!("version-1.sinebank");

fn controls(values: &[(&str, f32)]) -> Controls {
    let mut controls = Controls::default();
    for (id, value) in values {
        controls.set(Control::from_id(id).unwrap(), *value);
    }
    controls
}

#[test]
fn a_version_1_preset_sets_everything_but_bypass_and_shed() {
    let preset = Preset::parse(VERSION_1).unwrap();
    let mut found = controls(&[("bypass", 1.0), ("shed", 0.0), ("gain", 9.0)]);
    preset.apply_to(&mut found);
    #[rustfmt::skip]
    let expected = controls(&[
        ("bypass", 1.0), ("shed", 0.0), ("pitch", -3.5), ("fine", 12.345678), ("mix", 50.0),
        ("bins", 100.0), ("mode", 1.0), ("window", 2.0), ("root", 57.0), ("release", 1500.0),
        ("key", 6.0), ("scale", 10.0), ("voice1-on", 0.0), ("voice8-pan", -30.0),
        ("scale-c-sharp", 0.0),
    ]);
    assert_eq!(
        (found, preset.description.as_str()),
        (expected, "Thirds: take #2")
    );
}

#[test]
fn a_preset_reads_the_same_however_it_was_typed() {
    let dir = TestDir::new();
    let text = VERSION_1.replace("\r\n", "\n");
    for typed in [
        format!("\u{feff}{text}").into_bytes(),
        Vec::from_iter(
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        ),
        text.replace('\n', " \r\n\r\n\t").into(),
        text.replace('\n', "\r").into(),
        text.replace(" = ", ": ").into(),
        text.replace(" = ", " = \"").replace('\n', "\"\n").into(),
        text.replace("-3.50", "−3,5")
            .replace("voice8-pan", "Voice8 Pan")
            .into(),
        text.replace("live", "\"Live\"  # for the stage")
            .replace("F#", "Gb")
            .into(),
    ] {
        dir.write("typed", typed);
        assert_eq!(
            PresetLibrary::load_file(&dir.path("typed")).unwrap(),
            Preset::parse(VERSION_1).unwrap()
        );
    }
}

#[test]
fn a_mistake_names_its_line_and_key() {
    for (text, expected) in [
        ("version = 1\n\npich = 3", "line 3: `pich` is not a control"),
        (
            "version = 1\r\npitch = 99",
            "line 2: `99` is not a value for pitch",
        ),
        (
            "version = 1\npitch = 1\nPitch = 2",
            "line 3: `pitch` is already set on line 2",
        ),
        (
            "version = 1\npitch 3",
            "line 2: expected `key = value`, found `pitch 3`",
        ),
        (
            "version = 1\nbypass = on",
            "line 2: a preset cannot set `bypass`",
        ),
        (
            "version = 1\ndevice = cpu",
            "line 2: a preset cannot set `device`",
        ),
        (
            "sparkle = 3\nversion = 4",
            "line 2: `version` is 4, which needs a newer Sinebank",
        ),
        ("pitch = 3", "line 1: `version` is missing"),
    ] {
        let message = Preset::parse(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn any_settings_survive_saving_exactly() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut controls = Controls::default();
        Control::all()
            .for_each(|control| controls.set(control, control.spec().denormalise(random.f32())));
        let preset = Preset::from_controls(&controls);
        assert_eq!(Preset::parse(&preset.to_text()), Ok(preset));
    }
}

#[test]
fn any_text_gives_a_line_at_fault_or_a_preset_that_saves() {
    let pieces = [
        "=", ":", "#", " #", "\n", "\r", "\"", " ", "-", ",", "0", "9", "e9", "é", "\0", "pitch",
        "",
    ];
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let mut letters = Vec::from_iter(VERSION_1.chars().map(String::from));
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..letters.len());
            letters[at] = random.choice(pieces).unwrap().to_owned();
        }
        let text = letters.concat();
        match Preset::parse(&text) {
            Ok(preset) => {
                accepted += 1;
                assert_eq!(Preset::parse(&preset.to_text()), Ok(preset), "{text:?}");
            }
            Err(mistake) => assert!((1..=text.split(['\r', '\n']).count()).contains(&mistake.line)),
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn users_presets_are_saved_renamed_and_deleted() {
    let dir = TestDir::new();
    let library = PresetLibrary::in_folder(dir.path("presets"));
    let users = || {
        Vec::from_iter(
            library
                .list()
                .into_iter()
                .filter(|entry| !entry.built_in)
                .map(|entry| entry.name),
        )
    };
    let (low, high) = (controls(&[("pitch", -5.0)]), controls(&[("pitch", 5.0)]));
    for (name, controls) in [
        ("Take -5", &high),
        ("take -5", &low),
        ("Take 5", &high),
        (" Été v1.2 ", &low),
    ] {
        library.save(name, controls).unwrap();
    }
    assert_eq!(users(), ["Take -5", "Take 5", "Été v1.2"]);
    assert_eq!(
        library.load("Take -5").unwrap(),
        Preset::from_controls(&low)
    );

    assert!(matches!(
        library.rename("Take -5", "TAKE 5"),
        Err(PresetError::Exists(_))
    ));
    assert_eq!(library.find("take_5").unwrap().name, "Take 5");
    assert!(matches!(
        library.delete("choir"),
        Err(PresetError::BuiltIn(_))
    ));
    for name in ["", "../up", "a/b", ".hidden", "Choir", &"long".repeat(99)] {
        assert!(
            matches!(library.save(name, &low), Err(PresetError::BadName { .. })),
            "{name}"
        );
    }
    library.rename("Take 5", "TAKE 5").unwrap();
    library.rename("Take -5", "Low").unwrap();
    library.delete("été v1.2").unwrap();
    // Wine 8 ignores a change of letter case alone.
    let is_ignored = cfg!(windows) && users() == ["Low", "Take 5"];
    assert!(users() == ["Low", "TAKE 5"] || is_ignored, "{:?}", users());
    assert_eq!(
        library.load("take 5").unwrap(),
        Preset::from_controls(&high)
    );
}

#[test]
fn preset_takes_a_name_or_a_file_and_flags_override_it() {
    let dir = TestDir::new();
    PresetLibrary::in_folder(dir.path("presets"))
        .save("Mine", &controls(&[("pitch", 4.0)]))
        .unwrap();
    dir.write("copy.txt", dir.succeeds("presets octave-up"));
    for (flags, expected) in [
        ("--preset octave-down", -12.0),
        ("--preset MINE --fine 50", 4.5),
        ("--preset copy.txt", 12.0),
        ("--pitch 0 --preset copy.txt", 0.0),
    ] {
        assert_near(
            semitones(dir.render("tone.wav", flags).between(0.3, 0.7)),
            expected,
            0.02,
        );
    }
    assert!(dir.succeeds("presets").contains("Mine"));
    dir.write("bad.txt", "version = 1\nmix = lots");
    dir.fails(
        "render tone.wav new.wav --preset bad.txt",
        "bad.txt, line 2: `lots` is not a value for mix",
    );
    assert!(!dir.path("new.wav").exists());
}

#[test]
fn every_built_in_preset_is_described_and_sounds_at_a_fair_level() {
    let dir = TestDir::new();
    let library = PresetLibrary::in_folder(dir.path("presets"));
    assert!(library.list().len() >= 12);
    for entry in library.list() {
        let (preset, mut controls) = (library.load(&entry.name).unwrap(), Controls::default());
        assert!(!preset.description.is_empty());
        preset.apply_to(&mut controls);
        let out = dir.render(
            "tone.wav",
            &format!(
                "--stereo --no-tail --preset {}",
                entry.name.replace(' ', "_")
            ),
        );
        // A noise or a cluster that is as loud as the tone has higher peaks.
        let is_noise =
            controls.get(Control::BLUR_FREQUENCY) > 100.0 || controls.get(Control::SWARM) > 8.0;
        let level = match is_noise {
            true => 10f32.powf((level_db(out.between(0.4, 0.8)) as f32 + 3.0) / 20.0),
            false => peak(out.between(0.4, 0.8)),
        };
        assert!((0.1..1.0).contains(&level), "{}: {level}", entry.name);
    }
}

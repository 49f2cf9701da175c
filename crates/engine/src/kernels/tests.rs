use super::*;
use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

fn source(name: &str, gain: u32) -> String {
    format!("// Gain {gain}.\nvoid {name}(Partial *p) {{\n    p->gain = {gain};\n}}\n")
}

fn choice(name: &str, gain: u32) -> KernelChoice {
    KernelChoice::from_source(&source(name, gain), name).unwrap()
}

fn wait_until(is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(20), "no reload");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn the_users_kernels_are_found_by_name_before_the_built_in_ones() {
    let folder = tempfile::tempdir().unwrap();
    let library = KernelLibrary::in_folder(folder.path());
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    write("two.CL", source("bell", 1) + &source("Mine", 2));
    write("solo.cl", source("alone", 3));
    write("draft.cl", source("mirror", 4).replace(';', ""));
    write(".#solo.cl", "an editor's lock".to_owned());

    let entries = library.list();
    let users = entries.iter().skip_while(|entry| entry.built_in);
    assert_eq!(
        Vec::from_iter(users.map(|it| (it.name.as_str(), it.error.is_some()))),
        [
            ("draft", true),
            ("alone", false),
            ("bell", false),
            ("Mine", false)
        ]
    );
    assert_eq!(entries.iter().filter(|it| it.name == "bell").count(), 1);
    for (name, description) in [
        ("bell", "Gain 1."),
        ("mine", "Gain 2."),
        ("solo", "Gain 3."),
    ] {
        assert_eq!(
            library.load(name).unwrap().kernel().description(),
            description
        );
    }
    for (name, words) in [
        ("mirror", "draft.cl:3:16: expected `;`"),
        ("draft", "draft.cl:3:16: expected `;`"),
        ("two", "two.CL: name one of the kernels here: bell, Mine"),
        ("absent", "there is no kernel named `absent`"),
    ] {
        let message = library.load(name).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn saving_replaces_a_kernel_and_loses_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let library = KernelLibrary::in_folder(folder.path().join("new"));
    let file = library.folder().join("a.cl");
    assert_eq!(library.save(&choice("a", 1)).unwrap().file(), Some(&*file));
    let both = KernelChoice::from_source(&(source("a", 2) + &source("b", 3)), "a").unwrap();
    library.save(&both).unwrap();
    let refusal = library.save(&choice("b", 4)).unwrap_err().to_string();
    assert!(refusal.contains("would lose its kernel `a`"), "{refusal}");
    assert_eq!(fs::read_to_string(file).unwrap(), both.source());
}

#[test]
fn a_saved_file_is_reloaded_and_a_mistake_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("any.cl");
    fs::write(&file, source("a", 1).replace('\n', "\r\n")).unwrap();
    let link = KernelLink::following(KernelLibrary::in_folder(folder.path()));
    let mut feed = link.feed();
    let mut playing = || {
        feed.update();
        feed.value().unwrap().description().to_owned()
    };
    link.restore(Some(choice("a", 1).saved()));
    assert_eq!(playing(), "Gain 1.");

    fs::write(&file, source("a", 2).replace("gain", "gian")).unwrap();
    let line_at_fault = || Some(link.reload_error()?.mistake()?.line);
    wait_until(|| line_at_fault() == Some(3));
    assert_eq!(
        (playing(), link.choice()),
        ("Gain 1.".into(), Some(choice("a", 1)))
    );

    fs::write(&file, source("renamed", 3)).unwrap();
    wait_until(|| link.choice() == Some(choice("renamed", 3)));
    assert_eq!((playing(), link.reload_error()), ("Gain 3.".into(), None));

    // A project that was saved with other source keeps its own.
    link.restore(Some(choice("renamed", 4).saved()));
    assert_eq!(link.choice().unwrap().file(), None);
}

#[test]
fn the_audio_thread_is_never_a_kernels_last_owner() {
    let link = KernelLink::default();
    link.choose(Some(choice("a", 1)));
    let mut feed = link.feed();
    let in_a_frame = feed.value().unwrap().clone();
    let first = Arc::downgrade(&in_a_frame);
    for gain in 2..9 {
        link.choose(Some(choice("a", gain)));
        feed.update();
    }
    drop(in_a_frame);
    assert_eq!(first.strong_count(), 1);
    link.choose(None);
    assert_eq!(first.strong_count(), 0);
}

#[test]
fn a_projects_kernel_that_cannot_be_played_is_still_saved() {
    let link = KernelLink::default();
    link.choose(Some(choice("a", 1)));
    let saved = SavedKernel {
        name: "a".to_owned(),
        source: source("a", 1).replace("gain", "from_the_future"),
    };
    link.restore(Some(saved.clone()));
    assert!(link.choice().is_none() && link.reload_error().is_some());
    assert_eq!(link.save(), Some(saved));
}

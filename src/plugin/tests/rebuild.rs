//! A rebuild that is lost, that panics, or that comes late.

use crate::plugin::instance_state::InstanceState;
use crate::plugin::processor::Processor;
use crate::plugin::workarounds::rebuild::{BackgroundJob, Rebuilder};
use crate::{DeviceChoice, StreamFormat};
use assert_no_alloc::{assert_no_alloc, violation_count};

fn format() -> StreamFormat {
    StreamFormat::new(8_000, 1, 100)
}

fn build(format: StreamFormat) -> Option<Box<Processor>> {
    let shared = InstanceState::default();
    shared.links().device.choose(DeviceChoice::Cpu);
    Processor::new(format, &shared).ok()
}

/// As an outdated instance does, for up to a second.
fn next_job(rebuilder: &mut Rebuilder) -> BackgroundJob {
    let mut blocks = (0..80).map(|_| {
        rebuilder.request();
        rebuilder.advance(100)
    });
    blocks.find_map(|job| job).unwrap()
}

#[test]
fn a_job_that_is_lost_or_panics_is_posted_again() {
    let (mut rebuilder, mut playing) = (Rebuilder::new(format()), build(format()).unwrap());
    assert_no_alloc(|| drop(next_job(&mut rebuilder)));
    next_job(&mut rebuilder).run(|_| panic!("a test panic"));
    assert!(!rebuilder.deliver(&mut playing));
    rebuilder.request();
    assert!(rebuilder.advance(100).is_none(), "it rests first");
    next_job(&mut rebuilder).run(build);
    assert!(assert_no_alloc(|| rebuilder.deliver(&mut playing)));
    assert_eq!(violation_count(), 0);
}

#[test]
fn a_build_on_the_audio_thread_leaves_the_old_processor_to_the_background() {
    let (mut rebuilder, mut playing) = (Rebuilder::new(format()), build(format()).unwrap());
    rebuilder.request();
    rebuilder.build_here(build);
    // Freeing counts as a violation too.
    assert!(assert_no_alloc(|| rebuilder.deliver(&mut playing)));
    assert_eq!(violation_count(), 0);
    rebuilder.advance(100).unwrap().run(build);
    assert!(!rebuilder.deliver(&mut playing) && rebuilder.advance(8_000).is_none());
}

#[test]
fn a_job_that_runs_after_deactivation_builds_nothing() {
    let job = next_job(&mut Rebuilder::new(format()));
    let mut has_built = false;
    job.run(|_| {
        has_built = true;
        None
    });
    assert!(!has_built);
}

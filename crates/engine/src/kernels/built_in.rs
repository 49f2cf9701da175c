//! The kernels that come with Sinebank, from `kernels/`.

use super::choice::KernelChoice;
use std::sync::LazyLock;

macro_rules! sources {
    ($($file:literal)*) => {
        &[$(include_str!(concat!("../../../../kernels/", $file, ".cl")),)*]
    };
}

/// In the order that they are listed.
const SOURCES: &[&str] = sources! {
    "bell" "mirror" "harmonics" "grids" "shepard" "converge" "age" "sway" "sparkle"
    "arpeggio" "pulse" "barberpole" "dynamics" "panning" "tilt"
};

pub(super) static BUILT_IN: LazyLock<Vec<KernelChoice>> = LazyLock::new(|| {
    let files = SOURCES.iter().map(|it| KernelChoice::all_in(it, None));
    files.flatten().flatten().collect()
});

impl KernelChoice {
    pub fn built_in(name: &str) -> Option<Self> {
        Self::named(&BUILT_IN, name).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sinebank_kernel::{Field, KNOBS};

    #[test]
    fn every_file_is_listed_and_checks() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../kernels");
        assert_eq!(std::fs::read_dir(folder).unwrap().count(), SOURCES.len());
        for source in SOURCES {
            KernelChoice::all_in(source, None).unwrap();
        }
    }

    #[test]
    fn each_is_described_and_names_just_the_knobs_that_it_reads() {
        assert!(BUILT_IN.len() >= 12);
        for choice in BUILT_IN.iter() {
            let (name, kernel) = (choice.name(), choice.kernel());
            assert_eq!(KernelChoice::built_in(name).as_ref(), Some(choice));
            assert!(!kernel.description().is_empty(), "{name}");
            for knob in 0..KNOBS {
                let is_read = kernel.reads(Field::Knob(knob as u8));
                assert_eq!(kernel.knob_name(knob).is_some(), is_read, "{name}");
            }
        }
    }
}

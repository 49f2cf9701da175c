//! A flag for every control, made from the table of controls.

use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Command};
use sinebank_engine::controls::{Control, Group, Kind, Spec};
use std::ffi::OsStr;

/// The controls that were given on the command line.
pub struct ControlFlags(pub Vec<(Control, f32)>);

impl clap::FromArgMatches for ControlFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |control: Control| Some((control, *matches.get_one(control.id())?));
        Ok(Self(Control::all().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}

impl clap::Args for ControlFlags {
    fn augment_args(command: Command) -> Command {
        command.args(Control::all().map(|control| flag(control.spec())))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

fn flag(spec: &'static Spec) -> Arg {
    let heading = match spec.group {
        Group::Main | Group::Formants => "Sound",
        Group::Engine => "Engine",
        Group::Voice(_) | Group::Harmony => {
            "Voices (--voice2-… to --voice8-… are alike; any of them turns its voice on)"
        }
        Group::Midi => "MIDI",
        Group::Scale => "Scale (--scale-c-sharp to --scale-b are like --scale-c)",
        Group::Echo => "Feedback and cuts",
        Group::Spectral => "Spectral tools",
        Group::Swarm => "Swarm",
        Group::Kernel => "Kernel (--knob2 to --knob8 are like --knob1)",
    };
    let repeats = matches!(spec.group, Group::Voice(1..))
        || (1..8).any(|knob| Control::knob(knob).id() == spec.id)
        || (1..12).any(|note| Control::scale_note(note).id() == spec.id);
    let (allowed, default) = (spec.allowed_values(), spec.format(spec.default));
    let flag = Arg::new(spec.id)
        .long(spec.id)
        .help(format!("{} [{allowed}; default {default}]", spec.help))
        .help_heading(heading)
        .hide_short_help(repeats)
        .hide_possible_values(true)
        .value_parser(TypedValue(spec));
    match spec.kind {
        Kind::Number { .. } => flag.value_name("N").allow_hyphen_values(true),
        Kind::Choice(_) => flag.value_name("NAME"),
        Kind::Switch => flag
            .value_name("on|off")
            .num_args(0..=1)
            .default_missing_value("on"),
    }
}

#[derive(Clone)]
struct TypedValue(&'static Spec);

impl TypedValueParser for TypedValue {
    type Value = f32;

    fn parse_ref(&self, _: &Command, _: Option<&Arg>, text: &OsStr) -> Result<f32, clap::Error> {
        let value = self.0.parse(&text.to_string_lossy());
        value.map_err(|error| clap::Error::raw(ErrorKind::InvalidValue, error))
    }

    /// For shell completions.
    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let labels = match self.0.kind {
            Kind::Number { .. } => return None,
            Kind::Choice(labels) => labels,
            Kind::Switch => &["on", "off"],
        };
        Some(Box::new(labels.iter().copied().map(PossibleValue::new)))
    }
}

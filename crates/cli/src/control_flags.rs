//! A flag for every control, made from the table of controls.

use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Command};
use sinebank_engine::controls::{Control, Group, Kind, Spec};
use std::ffi::OsStr;

/// The controls that were given on the command line.
pub struct ControlFlags {
    pub values: Vec<(Control, f32)>,
    /// As text, which only the kernel can read.
    pub knobs: Vec<(Control, String)>,
}

impl clap::FromArgMatches for ControlFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (knobs, others): (Vec<_>, Vec<_>) =
            Control::all().partition(|control| control.knob_index().is_some());
        Ok(Self {
            values: given(matches, others),
            knobs: given(matches, knobs),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let more = Self::from_arg_matches(matches)?;
        self.values.extend(more.values);
        self.knobs.extend(more.knobs);
        Ok(())
    }
}

fn given<T>(matches: &ArgMatches, controls: Vec<Control>) -> Vec<(Control, T)>
where
    T: Clone + Send + Sync + 'static,
{
    let value = |control: Control| Some((control, matches.get_one::<T>(control.id())?.clone()));
    controls.into_iter().filter_map(value).collect()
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
        Group::Echo => "Echoes and cuts",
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
        _ if spec.group == Group::Kernel => flag
            .value_name("VALUE")
            .allow_hyphen_values(true)
            .value_parser(clap::value_parser!(String)),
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

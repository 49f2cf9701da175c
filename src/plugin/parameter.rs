//! A host parameter for each control, made from its `Spec`.

use super::containment::contained;
use super::values::{plain_range, stored_value, to_plain, value_at};
use nice_plug::plugin::ParamValue;
use nice_plug::prelude::*;
use sinebank_engine::controls::Control;
use std::sync::Arc;

pub(super) enum Parameter {
    Number(FloatParam),
    Steps(IntParam),
    Switch(BoolParam),
}

/// Evaluates `$body` with `$param` as whichever kind of parameter it is.
macro_rules! with_param {
    ($parameter:expr, $param:ident => $body:expr) => {
        match $parameter {
            Parameter::Number($param) => $body,
            Parameter::Steps($param) => $body,
            Parameter::Switch($param) => $body,
        }
    };
}
pub(super) use with_param;

impl Parameter {
    pub fn new(control: Control) -> Self {
        let spec = control.spec();
        let format = |value| contained(|| spec.format(value)).unwrap_or_default();
        let parse = |text: &str| contained(|| spec.parse(text).ok()).flatten();
        let mut parameter = match stored_value(spec, spec.default) {
            ParamValue::Bool(default) => Self::Switch(
                BoolParam::new(spec.name, default)
                    .with_value_to_string(Arc::new(move |on| format(on.into())))
                    .with_string_to_value(Arc::new(move |text| Some(parse(text)? != 0.0))),
            ),
            ParamValue::I32(default) => {
                let (min, max) = (spec.range().0 as i32, spec.range().1 as i32);
                Self::Steps(
                    IntParam::new(spec.name, default, IntRange::Linear { min, max })
                        .with_value_to_string(Arc::new(move |step| format(step as f32)))
                        .with_string_to_value(Arc::new(move |text| Some(parse(text)? as i32))),
                )
            }
            _ => {
                let range = plain_range(spec);
                Self::Number(
                    FloatParam::new(spec.name, to_plain(spec, spec.default), range)
                        .with_value_to_string(Arc::new(move |plain| {
                            format(value_at(spec, range.normalize(plain)))
                        }))
                        .with_string_to_value(Arc::new(move |text| {
                            Some(to_plain(spec, parse(text)?))
                        })),
                )
            }
        };
        if !spec.automatable {
            parameter = match parameter {
                Self::Number(param) => Self::Number(param.non_automatable()),
                Self::Steps(param) => Self::Steps(param.non_automatable()),
                Self::Switch(param) => Self::Switch(param.non_automatable()),
            };
        }
        match parameter {
            Self::Switch(param) if control == Control::BYPASS => Self::Switch(param.make_bypass()),
            other => other,
        }
    }

    pub fn pointer(&self) -> ParamPtr {
        with_param!(self, param => param.as_ptr())
    }

    /// The knob's position, 0 to 1, without the host's modulation.
    pub fn position(&self) -> f32 {
        with_param!(self, param => param.unmodulated_normalized_value())
    }

    pub fn modulated_position(&self) -> f32 {
        with_param!(self, param => param.modulated_normalized_value())
    }

    pub fn begin_gesture(&self, setter: &ParamSetter) {
        with_param!(self, param => setter.begin_set_parameter(param));
    }

    pub fn move_to(&self, setter: &ParamSetter, position: f32) {
        with_param!(self, param => setter.set_parameter_normalized(param, position));
    }

    pub fn end_gesture(&self, setter: &ParamSetter) {
        with_param!(self, param => setter.end_set_parameter(param));
    }
}

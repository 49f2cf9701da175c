//! Values as people read and type them.

use super::spec::{Kind, Spec};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{text}` is not a value for {id}: expected {expected}")]
pub struct ValueError {
    pub id: &'static str,
    pub text: String,
    pub expected: String,
}

impl Spec {
    /// The value with its unit, in a form that `parse` reads back.
    pub fn format(&self, value: f32) -> String {
        match self.kind {
            Kind::Number { .. } => format!("{value:.2}"),
            Kind::Choice(labels) => labels[self.nearest(value) as usize].to_owned(),
            Kind::Switch => if value >= 0.5 { "on" } else { "off" }.to_owned(),
        }
    }

    /// Reads typed text. A value outside the range is an error.
    pub fn parse(&self, text: &str) -> Result<f32, ValueError> {
        let position = |labels: &[&str]| {
            labels
                .iter()
                .position(|label| label.eq_ignore_ascii_case(text))
                .map(|index| index as f32)
        };
        match self.kind {
            Kind::Number { min, max, .. } => text
                .parse()
                .ok()
                .filter(|value| (min..=max).contains(value)),
            Kind::Choice(labels) => position(labels),
            Kind::Switch => position(&["off", "on"]),
        }
        .ok_or_else(|| ValueError {
            id: self.id,
            text: text.to_owned(),
            expected: self.allowed_values(),
        })
    }

    /// The range or the list of values, in words.
    pub fn allowed_values(&self) -> String {
        match self.kind {
            Kind::Number { min, max, .. } => {
                format!("{} to {}", self.format(min), self.format(max))
            }
            Kind::Choice(labels) => labels.join(", "),
            Kind::Switch => "on or off".to_owned(),
        }
    }
}

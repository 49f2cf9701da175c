//! The text of a preset: a `key = value` line for each control that is not at its default, and then
//! its tuning, its keyboard map and its kernel, after the lines `[scl]`, `[kbm]` and `[kernel]`.

use crate::controls::{Control, Controls, Notation};
use crate::kernels::{KernelChoice, KernelError};
use crate::scala::{Scala, ScalaText};
use crate::user_files::with_unix_line_ends;

/// Format 2 is format 1 with a kernel and more controls. Format 3 adds a tuning, and more again.
const LATEST_VERSION: u32 = 3;
const SCALE_HEADING: &str = "[scl]";
const MAP_HEADING: &str = "[kbm]";
const KERNEL_HEADING: &str = "[kernel]";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preset {
    pub description: String,
    /// For browsing, and may be empty.
    pub category: String,
    pub kernel: Option<KernelChoice>,
    pub scala: Option<Scala>,
    controls: Controls,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct SyntaxError {
    /// Counted from 1.
    pub line: usize,
    pub problem: String,
}

impl Preset {
    /// Whether presets set this control. The others belong to the session, not to the sound.
    pub fn holds(control: Control) -> bool {
        control != Control::BYPASS && control != Control::SHED
    }

    pub fn from_controls(controls: &Controls) -> Self {
        let mut preset = Self::default();
        for control in held_controls() {
            preset.controls.set(control, controls.get(control));
        }
        preset
    }

    /// Every control that presets hold, with its value here.
    pub fn values(&self) -> impl Iterator<Item = (Control, f32)> {
        held_controls().map(|control| (control, self.controls.get(control)))
    }

    pub fn apply_to(&self, controls: &mut Controls) {
        for (control, value) in self.values() {
            controls.set(control, value);
        }
    }

    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let text = with_unix_line_ends(text);
        let (head, source) = split_off(&text, KERNEL_HEADING);
        let (head, kbm) = split_off(head, MAP_HEADING);
        let (head, scl) = split_off(head, SCALE_HEADING);
        let settings = settings(head)?;
        // First, since a later format would otherwise fail on some key that is right for it.
        check_version(&settings)?;
        let mut preset = Self::default();
        preset.category += head.lines().find_map(category).unwrap_or_default();
        let named = |key| settings.iter().find(|setting| setting.key == key);
        preset.kernel = kernel(named("kernel"), source)?;
        for (knob, position) in preset.kernel.iter().flat_map(KernelChoice::knob_defaults) {
            preset.controls.set(knob, position);
        }
        for (index, setting) in settings.iter().enumerate() {
            let Setting { key, value, .. } = setting;
            if let Some(first) = settings[..index].iter().find(|other| other.key == *key) {
                let problem = format!("`{key}` is already set on line {}", first.line);
                return Err(setting.error(problem));
            }
            match (key.as_str(), Control::from_id(key)) {
                ("version" | "kernel" | "scl", _) => {}
                ("category", _) => preset.category = unquoted(value).to_owned(),
                ("description", _) => preset.description = unquoted(value).to_owned(),
                (_, Some(control)) if Self::holds(control) => {
                    let value = preset.notation(control).parse(bare(value));
                    let value = value.map_err(|error| setting.error(error))?;
                    preset.controls.set(control, value);
                }
                ("device", _) | (_, Some(_)) => {
                    return Err(setting.error(format!("a preset cannot set `{key}`")));
                }
                _ => return Err(setting.error(format!("`{key:.40}` is not a control"))),
            }
        }
        preset.scala = scala(named("scl"), scl, kbm)?;
        Ok(preset)
    }

    fn notation(&self, control: Control) -> Notation {
        let kernel = self.kernel.as_ref().map(|choice| &**choice.kernel());
        Notation::new(control, &self.controls, kernel)
    }

    /// Text that `parse` reads back to exactly the same values.
    pub fn to_text(&self) -> String {
        let mut text = format!("# Sinebank preset\nversion = {LATEST_VERSION}\n");
        for (key, words) in [
            ("category", &self.category),
            ("description", &self.description),
        ] {
            if !words.is_empty() {
                text += &format!("{key} = {}\n", words.replace(['\r', '\n'], " "));
            }
        }
        for (control, value) in self.values() {
            let notation = self.notation(control);
            if value != notation.default_value() {
                text += &format!("{} = {}\n", control.id(), notation.format_exactly(value));
            }
        }
        let mut sections = String::new();
        if let Some(ScalaText { name, scl, kbm }) = self.scala.as_ref().map(Scala::text) {
            text += &format!("scl = {name}\n");
            sections += &format!("\n{SCALE_HEADING}\n{scl}");
            sections.extend(kbm.iter().map(|kbm| format!("\n{MAP_HEADING}\n{kbm}")));
        }
        if let Some(kernel) = &self.kernel {
            text += &format!("kernel = {}\n", kernel.name());
            sections += &format!("\n{KERNEL_HEADING}\n{}", kernel.source());
        }
        text + &sections
    }
}

/// The text after a heading.
#[derive(Clone, Copy)]
struct Section<'a> {
    heading_line: usize,
    text: &'a str,
}

impl Section<'_> {
    /// With its line counted in the whole preset.
    fn place(self, mut error: SyntaxError) -> SyntaxError {
        error.line += self.heading_line;
        error
    }
}

/// The lines before the heading, and those after it if it is there.
fn split_off<'a>(whole: &'a str, heading: &str) -> (&'a str, Option<Section<'a>>) {
    let mut start = 0;
    for (heading_line, line) in (1..).zip(whole.split_inclusive('\n')) {
        if bare(line).eq_ignore_ascii_case(heading) {
            let text = &whole[start + line.len()..];
            return (&whole[..start], Some(Section { heading_line, text }));
        }
        start += line.len();
    }
    (whole, None)
}

/// Earlier releases wrote the category as a comment.
fn category(line: &str) -> Option<&str> {
    let (key, words) = line.trim().strip_prefix('#')?.split_once([':', '='])?;
    (key.trim().eq_ignore_ascii_case("category")).then(|| unquoted(words.trim()))
}

/// A name without a source is a built-in kernel's, so that a preset never depends on another file.
fn kernel(
    setting: Option<&Setting>,
    section: Option<Section>,
) -> Result<Option<KernelChoice>, SyntaxError> {
    let (name, source) = (setting.map(|it| bare(it.value)), section.map(|it| it.text));
    let heading_line = section.map_or(0, |section| section.heading_line);
    let mut line = setting.map_or(heading_line, |setting| setting.line);
    let found = match (name, source) {
        (_, Some(source)) => {
            KernelChoice::all_in(source, None).and_then(|all| KernelChoice::pick(&all, name))
        }
        (Some(name), None) if !KernelChoice::means_none(name) => {
            KernelChoice::built_in(name).ok_or_else(|| KernelError::NotFound(name.to_owned()))
        }
        _ => return Ok(None),
    };
    found.map(Some).map_err(|error| {
        let problem = match error {
            KernelError::Mistake { mistake, .. } => {
                line = heading_line + mistake.line;
                format!("column {}: {}", mistake.column, mistake.message)
            }
            KernelError::NotFound(name) => {
                let advice = format!("put its source at the end, after a `{KERNEL_HEADING}` line");
                format!("`{name:.40}` is not a built-in kernel; {advice}")
            }
            other => format!("with `kernel = NAME`, {other}"),
        };
        SyntaxError { line, problem }
    })
}

/// As with a kernel, a name alone is a built-in tuning's.
fn scala(
    setting: Option<&Setting>,
    scl: Option<Section>,
    kbm: Option<Section>,
) -> Result<Option<Scala>, SyntaxError> {
    let name = setting.map_or("Tuning", |setting| bare(setting.value));
    let scala = match (setting, scl) {
        (_, Some(scl)) => Some(Scala::parse(name, scl.text).map_err(|error| scl.place(error))?),
        (Some(setting), None) if !Scala::means_none(name) => {
            let advice = format!("put its text after a `{SCALE_HEADING}` line");
            let unknown =
                || setting.error(format!("`{name:.40}` is not a built-in tuning; {advice}"));
            Some(Scala::built_in(name).ok_or_else(unknown)?)
        }
        _ => None,
    };
    let Some(kbm) = kbm else { return Ok(scala) };
    let scala = scala.ok_or_else(|| SyntaxError {
        line: kbm.heading_line,
        problem: "a keyboard map needs a tuning above it".to_owned(),
    })?;
    (scala.with_map(kbm.text).map(Some)).map_err(|error| kbm.place(error))
}

fn held_controls() -> impl Iterator<Item = Control> {
    Control::all().filter(|&control| Preset::holds(control))
}

struct Setting<'a> {
    line: usize,
    key: String,
    value: &'a str,
}

impl Setting<'_> {
    fn error(&self, problem: impl ToString) -> SyntaxError {
        let (line, problem) = (self.line, problem.to_string());
        SyntaxError { line, problem }
    }
}

fn settings(text: &str) -> Result<Vec<Setting<'_>>, SyntaxError> {
    let mut settings = Vec::new();
    for (line, content) in (1..).zip(text.lines().map(str::trim)) {
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let Some((key, value)) = content.split_once(['=', ':']) else {
            let found = content.escape_debug().to_string();
            let problem = format!("expected `key = value`, found `{found:.40}`");
            return Err(SyntaxError { line, problem });
        };
        let key = key.trim().to_lowercase().replace([' ', '_'], "-");
        let value = value.trim();
        settings.push(Setting { line, key, value });
    }
    Ok(settings)
}

fn check_version(settings: &[Setting]) -> Result<(), SyntaxError> {
    let Some(setting) = settings.iter().find(|setting| setting.key == "version") else {
        let problem = format!("`version` is missing: start with `version = {LATEST_VERSION}`");
        return Err(SyntaxError { line: 1, problem });
    };
    match bare(setting.value).parse::<u32>() {
        Ok(1..=LATEST_VERSION) => Ok(()),
        Ok(newer) if newer > LATEST_VERSION => Err(setting.error(format!(
            "`version` is {newer}, which needs a newer Sinebank; this one reads up to {LATEST_VERSION}"
        ))),
        _ => Err(setting.error(format!("`version` must be from 1 to {LATEST_VERSION}"))),
    }
}

/// Without quotes or a comment after it. A comment needs a space before it, unlike the sign in `C#`.
fn bare(value: &str) -> &str {
    let comment = value
        .match_indices('#')
        .find(|(at, _)| value[..*at].ends_with(char::is_whitespace));
    let value = comment.map_or(value, |(at, _)| &value[..at]);
    unquoted(value.trim())
}

fn unquoted(mut value: &str) -> &str {
    const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];
    while let Some(inner) = value
        .strip_prefix(QUOTES)
        .and_then(|rest| rest.strip_suffix(QUOTES))
    {
        value = inner.trim();
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str =
        "// # category: no\nvoid a(Partial *p) {}\nvoid b(Partial *p) { p->hz = 9; }";

    #[test]
    fn an_old_preset_is_saved_in_the_latest_format() {
        let preset = Preset::parse("version = 1\n# category: Harmony\npitch = 3").unwrap();
        let text = preset.to_text();
        assert!(text.contains("version = 3\ncategory = Harmony\n"), "{text}");
        assert_eq!(Preset::parse(&text), Ok(preset));
    }

    #[test]
    fn a_kernels_source_travels_in_the_preset() {
        let text = format!("version = 2\nkernel = b\n[Kernel]\n{SOURCE}");
        let preset = Preset::parse(&text.replace('\n', "\r\n")).unwrap();
        let kernel = preset.kernel.as_ref().unwrap();
        assert_eq!(
            (kernel.name(), kernel.source(), &*preset.category),
            ("b", SOURCE, "")
        );
        assert_eq!(Preset::parse(&preset.to_text()), Ok(preset));

        let named = Preset::parse("version = 2\nkernel = “Bell”").unwrap();
        assert!(named.to_text().contains("void bell(Partial *p)"));
        assert_eq!(
            Preset::parse("version = 2\nkernel = none"),
            Ok(Preset::default())
        );
    }

    #[test]
    fn knobs_are_in_their_kernels_units_and_start_at_its_defaults() {
        let kernel = "[kernel]\n// knob1: Note, C3 to C4\n// knob2: Depth, 0 to 8 dB, default 2\n\
            void k(Partial *p) { p->hz = p->value1; p->gain = p->value2; }";
        let mut preset = Preset::parse(&format!("version = 2\nknob1 = A3\n{kernel}")).unwrap();
        let knobs = [0, 1].map(Control::knob);
        assert_eq!(knobs.map(|it| preset.controls.get(it)), [0.75, 0.25]);
        preset.controls.set(knobs[1], 0.5);
        assert!(preset.to_text().contains("knob1 = A3\nknob2 = 4 dB\n"));
        assert_eq!(Preset::parse(&preset.to_text()), Ok(preset));
    }

    #[test]
    fn a_tuning_travels_in_the_preset_beside_a_kernel() {
        let map = "[KBM]\n0\n0\n127\n60\n69\n432\n0";
        let scale = Scala::parse("Mine", "[kernel]\n2\n3/2\n3").unwrap();
        let mut preset =
            Preset::parse(&format!("version = 3\nkernel = bell\nscl = Just\n{map}")).unwrap();
        for scala in [preset.scala.clone().filter(Scala::has_map).unwrap(), scale] {
            preset.scala = Some(scala);
            assert_eq!(Preset::parse(&preset.to_text()).as_ref(), Ok(&preset));
        }
    }

    #[test]
    fn a_mistake_in_a_section_names_the_presets_line() {
        let wrong = SOURCE.replace("hz", "Hz");
        for (rest, expected) in [
            (
                format!("\n[kernel]\n{wrong}"),
                "line 6: column 25: a partial has no field `Hz`",
            ),
            (
                format!("[kernel]\n{SOURCE}"),
                "line 2: with `kernel = NAME`, name one of",
            ),
            (
                "kernel = mine".to_owned(),
                "line 2: `mine` is not a built-in kernel",
            ),
            (
                "scl = mine".to_owned(),
                "line 2: `mine` is not a built-in tuning",
            ),
            ("[scl]\nMine\n1\ntwo".to_owned(), "line 5: expected a pitch"),
            (
                "scl = just\n[kbm]\n0\n-1".to_owned(),
                "line 5: expected the first key",
            ),
            (
                "[kbm]\n0".to_owned(),
                "line 2: a keyboard map needs a tuning",
            ),
        ] {
            let message = Preset::parse(&format!("version = 2\n{rest}"))
                .unwrap_err()
                .to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}

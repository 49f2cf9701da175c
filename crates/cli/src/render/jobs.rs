//! Pairs each input with its output, and refuses any pairing that would lose a file.

use super::{RenderArgs, wildcards};
use crate::audio::Container;
use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf, is_separator};

pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
    pub container: Container,
}

pub fn plan(args: &RenderArgs) -> Result<Vec<Job>> {
    let Some((destination, inputs @ [_, ..])) = args.paths.split_last() else {
        bail!("an output is required after the input, as in `sinebank render song.wav lower.wav`");
    };
    let inputs = &match cfg!(windows) {
        true => wildcards::expand(inputs)?,
        false => inputs.to_vec(),
    };
    let to_folder = (destination.is_dir() && destination != "-")
        || destination.to_string_lossy().ends_with(is_separator);
    let jobs = if to_folder {
        into_folder(inputs, destination, args.format)?
    } else {
        vec![into_file(inputs, destination, args.format)?]
    };
    // Keeping every input open, to compare handles, would run out of descriptors.
    let hasher = RandomState::new();
    let identity = |path: &Path| {
        let handle = Handle::from_path(Some(path).filter(|it| *it != "-" && it.is_file())?);
        Some(hasher.hash_one(handle.ok()?))
    };
    let input_files: HashSet<_> = inputs.iter().filter_map(|input| identity(input)).collect();
    for job in &jobs {
        let output = job.output.display();
        if identity(&job.output).is_some_and(|file| input_files.contains(&file)) {
            bail!("the output {output} is also an input; choose another name or folder");
        }
        if args.bits.is_some_and(|depth| !job.container.holds(depth)) {
            bail!("cannot write {output}: FLAC takes --bits 8, 16 or 24");
        }
    }
    if to_folder {
        fs::create_dir_all(destination)
            .with_context(|| format!("cannot make the folder {}", destination.display()))?;
    }
    Ok(jobs)
}

fn into_file(inputs: &[PathBuf], destination: &Path, format: Option<Container>) -> Result<Job> {
    let output = destination.display();
    let [input] = inputs else {
        bail!(
            "several inputs need a folder to go to, and {output} is not one; end a new folder's name with /"
        );
    };
    let piped = (destination == "-").then(|| format.unwrap_or(Container::Wav));
    let container = piped.or(Container::of(destination)).with_context(|| {
        format!("cannot write {output}: end its name with .wav or .flac, or with / for a folder")
    })?;
    ensure!(
        format.is_none_or(|format| format == container),
        "--format does not match the name {output}"
    );
    Ok(Job {
        input: input.clone(),
        output: destination.to_owned(),
        container,
    })
}

fn into_folder(
    inputs: &[PathBuf],
    destination: &Path,
    format: Option<Container>,
) -> Result<Vec<Job>> {
    let mut sources = HashMap::new();
    let job = |input: &PathBuf| {
        ensure!(
            input != "-",
            "standard input has no name to keep in a folder; name the output"
        );
        let container = format.or(Container::of(input)).unwrap_or(Container::Wav);
        let name = input
            .file_name()
            .with_context(|| format!("{} is not a file", input.display()))?;
        let output = destination.join(name).with_extension(container.extension());
        // macOS and Windows take names that differ only in case for one file.
        let key = output.as_os_str().to_ascii_lowercase();
        if let Some(other) = sources.insert(key, input.clone()) {
            bail!(
                "{} and {} would both become {}",
                other.display(),
                input.display(),
                output.display()
            );
        }
        Ok(Job {
            input: input.clone(),
            output,
            container,
        })
    };
    inputs.iter().map(job).collect()
}

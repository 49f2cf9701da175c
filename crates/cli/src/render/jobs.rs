//! Pairs each input with its output, and refuses any pairing that would lose a file.

use super::{RenderArgs, wildcards};
use crate::audio::{Container, Source, is_written_by_sinebank};
use anyhow::{Context, Result, anyhow, bail, ensure};
use same_file::Handle;
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufReader, Read};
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
    let identity = |path: &Path, standard_stream: fn() -> std::io::Result<Handle>| {
        let handle = match path == "-" {
            true => standard_stream(),
            // Opening a named pipe would wait for its other end.
            false => Handle::from_path(path.is_file().then_some(path)?),
        };
        let is_file = |it: &Handle| it.as_file().metadata().is_ok_and(|it| it.is_file());
        Some(hasher.hash_one(handle.ok().filter(is_file)?))
    };
    let side_files = [&args.preset, &args.automation, &args.midi];
    let read = inputs.iter().chain(side_files.into_iter().flatten());
    let read = HashSet::<_>::from_iter(read.filter_map(|it| identity(it, Handle::stdin)));
    for job in &jobs {
        let output = job.output.display();
        if identity(&job.output, Handle::stdout).is_some_and(|file| read.contains(&file)) {
            return Err(also_an_input(job));
        }
        ensure!(
            args.overwrite || !has_content(&job.output) || is_written_by_sinebank(&job.output),
            "{output} exists, and Sinebank did not write it; choose another name or folder, or add --overwrite"
        );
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

/// A pipe does not say which file it carries, so its bytes are compared with the output's.
pub fn check_pipe(job: &Job, source: &Source) -> Result<()> {
    if (job.input == *"-" || !job.input.is_file())
        && has_content(&job.output)
        && let Ok(output) = File::open(&job.output)
    {
        let piped = BufReader::new(source.clone()).bytes().map_while(Result::ok);
        if piped.eq(BufReader::new(output).bytes().map_while(Result::ok)) {
            return Err(also_an_input(job));
        }
    }
    Ok(())
}

fn has_content(path: &Path) -> bool {
    path != "-" && fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0)
}

fn also_an_input(job: &Job) -> anyhow::Error {
    let output = job.output.display();
    anyhow!("the output {output} is also an input; choose another name or folder")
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
        let shown = input.display();
        let name = (input.file_name()).with_context(|| format!("{shown} is not a file"))?;
        let output = destination.join(name).with_extension(container.extension());
        // macOS and Windows take names that differ only in case for one file.
        let key = output.as_os_str().to_ascii_lowercase();
        if let Some(other) = sources.insert(key, input.clone()) {
            let (other, output) = (other.display(), output.display());
            bail!("{other} and {shown} would both become {output}");
        }
        Ok(Job {
            input: input.clone(),
            output,
            container,
        })
    };
    inputs.iter().map(job).collect()
}

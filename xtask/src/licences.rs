//! The licences of everything that is linked into a release.

use crate::project::PACKAGE;
use anyhow::{Context, Result};
use cargo_metadata::{Metadata, Package};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

const NAME_PARTS: [&str; 4] = ["licen", "copying", "copyright", "notice"];

/// A list of the crates, then each distinct text once, under the crates that it covers.
pub fn collect(shell: &Shell, metadata: &Metadata) -> Result<String> {
    let linked = cmd!(
        shell,
        "cargo tree --package {PACKAGE} --edges normal,no-proc-macro --prefix none"
    )
    .read()?;
    let is_linked = |package: &&Package| {
        let words = [package.name.to_string(), format!("v{}", package.version)];
        package.source.is_some()
            && linked
                .lines()
                .any(|line| line.split(' ').take(2).eq(&words))
    };
    let mut notice = String::from(
        "Sinebank contains these crates, unmodified. The source of each is on crates.io.\n\
        One that ships no licence file is under the standard text of the licence named here.\n\n",
    );
    let mut texts = BTreeMap::<String, Vec<&str>>::new();
    for package in metadata.packages.iter().filter(is_linked) {
        let Package {
            name,
            version,
            license,
            repository,
            authors,
            ..
        } = package;
        let facts = license
            .iter()
            .chain(repository)
            .chain(authors)
            .map(String::as_str);
        notice += &format!("{name} {version}: {}\n", Vec::from_iter(facts).join("; "));
        let root = package
            .manifest_path
            .parent()
            .context("a manifest has no folder")?;
        for file in licence_files(root.as_std_path()) {
            let text = String::from_utf8_lossy(&fs::read(file)?).trim().to_owned();
            texts.entry(text).or_default().push(name);
        }
    }
    for (text, names) in texts {
        notice += &format!("\n{}\n{}\n\n{text}\n", "=".repeat(80), names.join(", "));
    }
    Ok(notice)
}

/// The crate's own, and those of the fonts that it embeds.
fn licence_files(root: &Path) -> impl Iterator<Item = PathBuf> {
    let files = |folder: PathBuf| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| path.is_file())
    };
    let own = files(root.to_owned()).filter(|path| {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        NAME_PARTS.iter().any(|part| name.contains(part))
    });
    let fonts =
        files(root.join("fonts")).filter(|path| path.extension().is_some_and(|end| end == "txt"));
    own.chain(files(root.join("LICENSES"))).chain(fonts)
}

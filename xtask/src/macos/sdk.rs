//! What a linker needs in place of Apple's SDK: Zig's list of the C library's symbols, and for each
//! other library a stub that only says where macOS keeps it.

use crate::project::Project;
use crate::setup;
use anyhow::Result;
use std::path::{Path, PathBuf};
use xshell::cmd;

const LIBRARIES: [(&str, &str); 2] = [("objc", "A"), ("iconv", "2")];
/// With the name of each one's folder under `Versions`.
const FRAMEWORKS: [(&str, &str); 10] = [
    ("AppKit", "C"),
    ("AudioToolbox", "A"),
    ("CoreAudio", "A"),
    ("CoreFoundation", "A"),
    ("CoreGraphics", "A"),
    ("CoreMIDI", "A"),
    ("CoreVideo", "A"),
    ("Foundation", "C"),
    ("OpenGL", "A"),
    ("QuartzCore", "A"),
];

/// Returns the folder for `SDKROOT`.
pub fn write(project: &Project) -> Result<PathBuf> {
    let (shell, root) = (&project.shell, project.cross().join("sdk"));
    let python = setup::python(project, "xtask/linux")?;
    let script = "import ziglang; print(ziglang.__path__[0])";
    let zig = cmd!(shell, "{python} -c {script}").read()?;
    let system = shell.read_file(Path::new(&zig).join("lib/libc/darwin/libSystem.tbd"))?;
    // A processor that lld does not know yet.
    let system = system.replace("arm64e.x1", "arm64e");
    for name in ["System", "c", "m"] {
        shell.write_file(root.join(format!("usr/lib/lib{name}.tbd")), &system)?;
    }
    for (name, version) in LIBRARIES {
        let text = stub(&format!("/usr/lib/lib{name}.{version}.dylib"));
        shell.write_file(root.join(format!("usr/lib/lib{name}.tbd")), text)?;
    }
    for (name, version) in FRAMEWORKS {
        let folder = format!("System/Library/Frameworks/{name}.framework");
        let text = stub(&format!("/{folder}/Versions/{version}/{name}"));
        shell.write_file(root.join(folder).join(format!("{name}.tbd")), text)?;
    }
    Ok(root)
}

fn stub(install_name: &str) -> String {
    let targets = "targets: [ x86_64-macos, arm64-macos ]";
    format!("--- !tapi-tbd\ntbd-version: 4\n{targets}\ninstall-name: '{install_name}'\n...\n")
}

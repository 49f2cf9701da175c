//! The helper's process on Windows.
//!
//! The standard library's `Command` gives a child every inheritable handle, which includes each file
//! that the host has opened with C's `fopen`. Those could then not be renamed or deleted.
#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::{env, io};
use windows_sys::Win32::Foundation::{
    HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_TIMEOUT,
};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
    GetModuleFileNameW, GetModuleHandleExW,
};
use windows_sys::Win32::System::Threading::*;

const LONGEST_PATH_CHARACTERS: usize = 32_768;

pub struct Child {
    pub(super) handle: Arc<OwnedHandle>,
}

impl Child {
    /// It inherits `input` and nothing else, and prints nowhere. The arguments must need no quotes.
    pub fn spawn(
        program: &Path,
        script: Option<&Path>,
        arguments: [&str; 2],
        input: &OwnedHandle,
    ) -> io::Result<Self> {
        let program = find_on_path(program).ok_or(io::ErrorKind::NotFound)?;
        let paths = [Some(program.as_path()), script].into_iter().flatten();
        let quoted = paths.map(|path| format!("\"{}\" ", path.display()));
        let line = String::from_iter(quoted) + &arguments.join(" ");
        let (program, mut line) = (wide(program), wide(line));
        // A process's current folder cannot be renamed or deleted, and the host's may be a project.
        let folder = env::var_os("SystemRoot").map(wide);
        let inherited = [input.as_raw_handle()];
        let mut attributes = HandleList::new(&inherited)?;
        let (mut start, mut started) = (STARTUPINFOEXW::default(), PROCESS_INFORMATION::default());
        start.StartupInfo.cb = size_of_val(&start) as u32;
        start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
        start.StartupInfo.hStdInput = inherited[0];
        start.lpAttributeList = attributes.pointer();
        // SAFETY: the texts end in a zero, `start` is the extended structure that the flag names,
        // and on success both handles are new ones.
        unsafe {
            check(SetHandleInformation(
                inherited[0],
                HANDLE_FLAG_INHERIT,
                HANDLE_FLAG_INHERIT,
            ))?;
            check(CreateProcessW(
                program.as_ptr(),
                line.as_mut_ptr(),
                null(),
                null(),
                true.into(),
                CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT,
                null(),
                folder.as_ref().map_or(null(), |name| name.as_ptr()),
                (&raw const start).cast(),
                &mut started,
            ))?;
            drop(OwnedHandle::from_raw_handle(started.hThread));
            let handle = Arc::new(OwnedHandle::from_raw_handle(started.hProcess));
            Ok(Self { handle })
        }
    }

    /// `None` while it runs.
    pub fn try_wait(&mut self) -> io::Result<Option<()>> {
        // SAFETY: the handle is open.
        let outcome = unsafe { WaitForSingleObject(self.handle.as_raw_handle(), 0) };
        Ok((outcome != WAIT_TIMEOUT).then_some(()))
    }

    pub fn kill(&mut self) -> io::Result<()> {
        // SAFETY: the handle is open.
        check(unsafe { TerminateProcess(self.handle.as_raw_handle(), 1) })
    }
}

/// The attribute that limits which handles a new process inherits.
struct HandleList<'a> {
    memory: Vec<usize>,
    _handles: &'a [HANDLE],
}

impl<'a> HandleList<'a> {
    fn new(handles: &'a [HANDLE]) -> io::Result<Self> {
        let mut bytes = 0;
        // SAFETY: the first call only gives the size. The list points to the handles, and so
        // borrows them.
        unsafe {
            InitializeProcThreadAttributeList(null_mut(), 1, 0, &mut bytes);
            let mut memory = vec![0_usize; bytes.div_ceil(size_of::<usize>())];
            check(InitializeProcThreadAttributeList(
                memory.as_mut_ptr().cast(),
                1,
                0,
                &mut bytes,
            ))?;
            let mut list = Self {
                memory,
                _handles: handles,
            };
            check(UpdateProcThreadAttribute(
                list.pointer(),
                0,
                PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize,
                handles.as_ptr().cast(),
                size_of_val(handles),
                null_mut(),
                null(),
            ))?;
            Ok(list)
        }
    }

    fn pointer(&mut self) -> LPPROC_THREAD_ATTRIBUTE_LIST {
        self.memory.as_mut_ptr().cast()
    }
}

impl Drop for HandleList<'_> {
    fn drop(&mut self) {
        // SAFETY: it was initialised.
        unsafe { DeleteProcThreadAttributeList(self.pointer()) };
    }
}

/// Windows itself would look for a bare name in the current folder, which may be anyone's.
fn find_on_path(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return Some(program.to_owned());
    }
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH")?));
    let folders = folders.iter().filter(|folder| folder.is_absolute());
    (folders.map(|folder| folder.join(program))).find(|file| file.is_file())
}

fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

pub fn check(succeeded: i32) -> io::Result<()> {
    match succeeded {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// In the helper: has a crash end it without a dialog, and keeps full speed when the host's window
/// is minimised.
pub fn detach_from_host() {
    // SAFETY: sets this process's own option.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
    // Windows 10 refuses the second, and keeps the first.
    let speed = PROCESS_POWER_THROTTLING_EXECUTION_SPEED;
    for kinds in [
        speed,
        speed | PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION,
    ] {
        let never = PROCESS_POWER_THROTTLING_STATE {
            Version: PROCESS_POWER_THROTTLING_CURRENT_VERSION,
            ControlMask: kinds,
            StateMask: 0,
        };
        let (state, bytes) = ((&raw const never).cast(), size_of_val(&never) as u32);
        // SAFETY: sets this process's own option, from the structure that its class names.
        unsafe { SetProcessInformation(GetCurrentProcess(), ProcessPowerThrottling, state, bytes) };
    }
}

/// Without the exit handlers of drivers that may be stuck.
pub fn exit_at_once() -> ! {
    // SAFETY: ends this process.
    unsafe { TerminateProcess(GetCurrentProcess(), 0) };
    std::process::abort()
}

/// The file that holds this code: the plugin's, or the program's.
pub fn library_path() -> Option<PathBuf> {
    let flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    let (mut module, mut name) = (null_mut(), vec![0; LONGEST_PATH_CHARACTERS]);
    // SAFETY: the address is flagged as one and not as a name, and the buffer is as long as stated.
    let length = unsafe {
        check(GetModuleHandleExW(
            flags,
            library_path as *const _,
            &mut module,
        ))
        .ok()?;
        GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32)
    };
    Some(OsString::from_wide(&name[..length as usize]).into())
}

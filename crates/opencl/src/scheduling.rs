//! The priority and the processors of Sinebank's own threads, and so of the helper that they start.
#![allow(unsafe_code)]

pub(crate) use system::note_ordinary_scheduling;

use std::marker::PhantomData;
use std::thread::JoinHandle;

/// Starts a thread that is an ordinary one even if the caller is an audio thread. A thread, and a
/// process that it starts, would otherwise inherit a real-time priority and a pinned processor.
pub fn spawn_ordinary<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<JoinHandle<T>> {
    std::thread::Builder::new().name(name.into()).spawn(|| {
        system::set_raised(false);
        work()
    })
}

/// Above the host's ordinary threads and below its audio threads, until it is dropped. Where the
/// system refuses, it does nothing.
pub struct RaisedPriority(PhantomData<*const ()>);

impl RaisedPriority {
    pub fn for_this_thread() -> Self {
        system::set_raised(true);
        Self(PhantomData)
    }
}

impl Drop for RaisedPriority {
    fn drop(&mut self) {
        system::set_raised(false);
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::sync::OnceLock;

    const RAISED_NICE: libc::c_int = -10;

    /// The main thread's nice value and processors, which are what the user gave the program.
    static ORDINARY: OnceLock<(libc::c_int, libc::cpu_set_t)> = OnceLock::new();

    /// Called early, before a host that plays on its main thread has pinned that.
    pub fn note_ordinary_scheduling() {
        // SAFETY: these calls only read, into a set of the stated size. If that fails it stays
        // empty, and `sched_setaffinity` refuses it.
        ORDINARY.get_or_init(|| unsafe {
            let (main_thread, mut processors) = (libc::getpid(), std::mem::zeroed());
            libc::sched_getaffinity(main_thread, size_of::<libc::cpu_set_t>(), &mut processors);
            let nice = libc::getpriority(libc::PRIO_PROCESS, main_thread as _);
            (nice, processors)
        });
    }

    /// Raised is the lowest real-time priority, or failing that a lower nice value.
    pub fn set_raised(is_raised: bool) {
        // SAFETY: these calls read and set this thread's own scheduling, through valid pointers.
        unsafe {
            // Under this limit, a real-time thread that spins in a driver gets its process killed.
            let mut limit: libc::rlimit = std::mem::zeroed();
            libc::getrlimit(libc::RLIMIT_RTTIME, &mut limit);
            let is_real_time = is_raised && limit.rlim_cur == libc::RLIM_INFINITY;
            let policy = match is_real_time {
                true => libc::SCHED_FIFO,
                false => libc::SCHED_OTHER,
            };
            let mut parameters: libc::sched_param = std::mem::zeroed();
            parameters.sched_priority = is_real_time.into();
            // With this flag, threads that the driver starts from here inherit no raised priority.
            libc::sched_setscheduler(0, policy | libc::SCHED_RESET_ON_FORK, &parameters);
            if is_raised {
                libc::setpriority(libc::PRIO_PROCESS, 0, RAISED_NICE);
            } else if let Some((nice, processors)) = ORDINARY.get() {
                libc::setpriority(libc::PRIO_PROCESS, 0, *nice);
                libc::sched_setaffinity(0, size_of_val(processors), processors);
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    /// Here a new thread inherits no affinity.
    pub fn note_ordinary_scheduling() {}

    #[cfg(target_vendor = "apple")]
    pub fn set_raised(is_raised: bool) {
        use libc::qos_class_t::{QOS_CLASS_DEFAULT, QOS_CLASS_USER_INTERACTIVE};
        let class = match is_raised {
            true => QOS_CLASS_USER_INTERACTIVE,
            false => QOS_CLASS_DEFAULT,
        };
        // SAFETY: sets this thread's own class.
        unsafe { libc::pthread_set_qos_class_self_np(class, 0) };
    }

    #[cfg(windows)]
    pub fn set_raised(is_raised: bool) {
        use windows_sys::Win32::System::Threading::{
            GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_HIGHEST as HIGHEST,
            THREAD_PRIORITY_NORMAL as NORMAL,
        };
        // SAFETY: sets this thread's own priority.
        unsafe { SetThreadPriority(GetCurrentThread(), if is_raised { HIGHEST } else { NORMAL }) };
    }

    #[cfg(not(any(target_vendor = "apple", windows)))]
    pub fn set_raised(_: bool) {}
}

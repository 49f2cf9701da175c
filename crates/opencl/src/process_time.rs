//! The processor time that this process spends, finely enough to time one hop.

#[cfg(not(all(windows, target_arch = "x86_64")))]
pub use cpu_time::ProcessTime;
#[cfg(all(windows, target_arch = "x86_64"))]
pub use cycles::ProcessTime;

/// Windows' own process times advance in ticks of 15.6 ms, but it counts a process's cycles exactly.
#[cfg(all(windows, target_arch = "x86_64"))]
#[allow(unsafe_code)]
mod cycles {
    use std::time::{Duration, Instant};
    use windows_sys::Win32::System::Threading::GetCurrentProcess;
    use windows_sys::Win32::System::WindowsProgramming::QueryProcessCycleTime;

    #[derive(Clone, Copy)]
    pub struct ProcessTime {
        /// Wine has no count.
        own_cycles: Option<u64>,
        ticked: cpu_time::ProcessTime,
        /// These two give the length of a cycle.
        all_cycles: u64,
        wall: Instant,
    }

    impl ProcessTime {
        pub fn now() -> Self {
            let mut own_cycles = 0;
            // SAFETY: both only read a counter.
            let (is_counted, all_cycles) = unsafe {
                let outcome = QueryProcessCycleTime(GetCurrentProcess(), &mut own_cycles);
                (outcome != 0, std::arch::x86_64::_rdtsc())
            };
            Self {
                wall: Instant::now(),
                all_cycles,
                own_cycles: Some(own_cycles).filter(|&cycles| is_counted && cycles > 0),
                ticked: cpu_time::ProcessTime::now(),
            }
        }

        pub fn duration_since(&self, earlier: Self) -> Duration {
            let all_cycles = self.all_cycles.saturating_sub(earlier.all_cycles);
            match self.own_cycles.zip(earlier.own_cycles) {
                Some((to, from)) if all_cycles > 0 => {
                    let cores = to.saturating_sub(from) as f64 / all_cycles as f64;
                    (self.wall - earlier.wall).mul_f64(cores)
                }
                _ => self.ticked.duration_since(earlier.ticked),
            }
        }

        pub fn elapsed(&self) -> Duration {
            Self::now().duration_since(*self)
        }
    }
}

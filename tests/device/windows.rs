//! The helper on Windows.
#![allow(unsafe_code)]

use sinebank_bank::Load;
use sinebank_engine::{device_list, race};
use sinebank_opencl::HelperLease;
use sinebank_test_support::own_process::in_own_process;
use std::os::windows::{fs::OpenOptionsExt, io::AsRawHandle};
use std::time::Duration;
use std::{env, fs};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT as INHERIT, SetHandleInformation};

#[test]
fn the_helper_holds_neither_the_hosts_files_nor_its_folder() {
    in_own_process(&[], || {
        let project = tempfile::tempdir().unwrap();
        env::set_current_dir(&project).unwrap();
        let mut options = fs::File::options();
        let take = options.create(true).append(true).share_mode(0);
        let take = take.open("take.wav").unwrap();
        // SAFETY: the file is open. C's `fopen` sets the same flag.
        let outcome = unsafe { SetHandleInformation(take.as_raw_handle(), INHERIT, INHERIT) };
        assert_ne!(outcome, 0);

        let _helper = HelperLease::new();
        assert!(!device_list().devices.is_empty());
        drop(take);
        fs::remove_file("take.wav").unwrap();
        env::set_current_dir(env::temp_dir()).unwrap();
        fs::remove_dir(&project).unwrap();
    });
}

#[test]
fn the_processors_time_for_a_hop_on_a_device_is_measured() {
    let (list, budget) = (device_list(), Duration::from_millis(500));
    let row = race(list.best(), Load::studio(4096, 1), budget, || true).unwrap();
    assert!(row.device_host_us > Some(0.0), "{row:?}");
}

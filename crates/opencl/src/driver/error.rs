//! OpenCL's error codes as device errors.

use opencl3::error_codes::{
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, ClError,
    error_text,
};
use sinebank_bank::{DeviceError, FailedCall};

/// Names the OpenCL call that a result came from.
pub(super) trait During<T> {
    fn during(self, call: &str) -> Result<T, DeviceError>;
}

impl<T, E: Into<ClError>> During<T> for Result<T, E> {
    fn during(self, call: &str) -> Result<T, DeviceError> {
        self.map_err(|error| {
            let (call, code) = (call.to_owned(), error.into().0);
            let code_name = error_text(code).into();
            let failure = FailedCall {
                call,
                code,
                code_name,
            };
            match code {
                CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY | CL_OUT_OF_RESOURCES => {
                    DeviceError::OutOfMemory(failure)
                }
                _ => DeviceError::Call(failure),
            }
        })
    }
}

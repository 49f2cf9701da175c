//! The engine's errors as Python's.

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sinebank_opencl::DeviceError;
use std::io;

pub type PythonResult<T> = Result<T, PythonError>;

pub struct PythonError(anyhow::Error);

impl<Error: Into<anyhow::Error>> From<Error> for PythonError {
    fn from(error: Error) -> Self {
        Self(error.into())
    }
}

impl From<PythonError> for PyErr {
    fn from(PythonError(error): PythonError) -> Self {
        let message = format!("{error:#}");
        if error.is::<DeviceError>() {
            PyRuntimeError::new_err(message)
        } else if let Some(cause) = error.root_cause().downcast_ref::<io::Error>() {
            io::Error::new(cause.kind(), message).into()
        } else {
            (error.downcast()).unwrap_or_else(|_| PyValueError::new_err(message))
        }
    }
}

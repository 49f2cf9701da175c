//! Named sets of controls, built in and in files.

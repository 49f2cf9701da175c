//! Parameters, state, and the CLAP and VST3 glue.

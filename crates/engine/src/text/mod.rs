//! Numbers and tables as people type them, and as spreadsheets save them.

mod quantities;
pub mod small_file;
mod table;

pub use quantities::*;
pub use table::{Heading, Table, with_unit};

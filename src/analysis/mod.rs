//! Audio to partials.

//! The built-in presets on real recordings: each is as loud as the dry sound, and keeps its word.

mod level;
mod player;
mod words;

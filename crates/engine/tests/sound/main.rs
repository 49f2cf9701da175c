//! How the shifter sounds: the scoreboard's rows in short, and the faults that shifters are known for.

mod automation;
mod faults;
mod formants;
mod measure;
mod render;
mod rest;
mod rows;
mod signals;
mod voice;

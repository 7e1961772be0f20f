//! What holds for every command: promises to scripts, the manual, files and signals.

mod commands;
mod companions;
mod fields;
mod layers;
mod manual;
mod overwriting;
mod surroundings;

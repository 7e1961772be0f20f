//! The command line from end to end, with a folder for each subject.

mod bench;
mod checking;
mod contest;
mod editing;
mod exploring;
mod export;
mod inputs;
mod large;
mod library;
mod native;
mod portal;
mod program;
mod support;
mod traces;

//! Input that ends at a limit, so that a reader which streams keeps to limits without knowing of them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use spelunk_runtime::Control;

pub(crate) struct Polled<'a> {
    file: File,
    control: &'a Control,
}

impl<'a> Polled<'a> {
    pub fn open(path: &Path, control: &'a Control) -> io::Result<Self> {
        Ok(Self { file: File::open(path)?, control })
    }
}

impl Read for Polled<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.control.check().map_err(io::Error::other)?;
        self.file.read(buffer)
    }
}

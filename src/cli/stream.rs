//! stdout and stderr, written so that a reader who has stopped reading cannot make a command deaf to signals.

use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use spelunk_platform::signals::write_within;

use super::signals;

/// How long a reader gets to make room, once the command has been asked to end.
const PATIENCE: Duration = Duration::from_secs(1);

/// It has no buffer, and passes by that of the stream within.
pub struct Stream<Inner>(pub Inner);

impl<Inner: AsFd> Write for Stream<Inner> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match write_within(PATIENCE, self.0.as_fd(), bytes) {
                Err(error) if error.kind() != ErrorKind::TimedOut => return Err(error),
                Err(_) if signals::has_come() => return Err(io::Error::other("the run was interrupted")),
                Err(_) => {}
                Ok(count) => return Ok(count),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

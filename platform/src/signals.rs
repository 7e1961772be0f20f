//! What it takes to heed signals, beside a handler.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;

/// Whether this process ignores `signal`, as one that `nohup` has started does SIGHUP.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only writes the present one to it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Writes some of `bytes`, or fails with [`io::ErrorKind::TimedOut`] if there is no room for as long as `patience`.
///
/// A plain write to a full pipe starts again after a signal has been handled, so its caller would never hear of that.
pub fn write_within(patience: Duration, file: BorrowedFd<'_>, bytes: &[u8]) -> io::Result<usize> {
    let mut wanted = libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLOUT, revents: 0 };
    // SAFETY: the pointer is to one `pollfd`, which outlives the call.
    match unsafe { libc::poll(&mut wanted, 1, patience.as_millis().try_into().unwrap_or(c_int::MAX)) } {
        ..0 => Err(io::Error::last_os_error()),
        0 => Err(io::ErrorKind::TimedOut.into()),
        // A pipe that is ready has room for this much.
        _ => Ok(rustix::io::write(file, &bytes[..bytes.len().min(libc::PIPE_BUF)])?),
    }
}

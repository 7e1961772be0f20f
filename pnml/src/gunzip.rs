//! Unpacks gzip, and gives up on a stream that swells as no model does.

use std::io::{self, BufRead, Read, Take};

use flate2::bufread::GzDecoder;

use crate::Limit;
use crate::container::damage;

/// Up to this size, a stream may be compressed to any degree.
const HARMLESS_BYTES: u64 = 1 << 25;

/// Reads all members of a file. Unlike flate2's reader for that, it allows the zeros with which bsdtar fills its last block.
pub(crate) struct Gunzip<R> {
    /// Absent after the last member. The `Take` only counts the packed bytes.
    member: Option<GzDecoder<Take<R>>>,
    unpacked: u64,
}

impl<R: BufRead> Gunzip<R> {
    pub fn new(input: R) -> Self {
        Self { member: Some(GzDecoder::new(input.take(u64::MAX))), unpacked: 0 }
    }

    fn next_member(&mut self) -> io::Result<()> {
        let Some(mut input) = self.member.take().map(GzDecoder::into_inner) else { return Ok(()) };
        while let zeros @ 1.. = input.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
            input.consume(zeros);
        }
        if !input.fill_buf()?.is_empty() {
            self.member = Some(GzDecoder::new(input));
        }
        Ok(())
    }
}

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer).map_err(damage)?;
            self.unpacked += count as u64;
            if self.unpacked > HARMLESS_BYTES {
                let packed = u64::MAX - member.get_ref().limit();
                Limit::Compression.check(self.unpacked / packed).map_err(io::Error::other)?;
            }
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            self.next_member()?;
        }
        Ok(0)
    }
}

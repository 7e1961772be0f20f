//! The stream of inserted states, for experiments on stores.
//!
//! A dump starts with the eight bytes `spelunkS` and four little-endian 32-bit numbers: the version, the words in a state,
//! the bits in use, and the bit at which a state divides best. Then come the states, as little-endian 64-bit words: the
//! initial one, and every successor that was offered to the store, repeats included.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use spelunk_runtime::Shape;
use spelunk_runtime::search::{Observer, Visit, Watcher};

const MAGIC: &[u8; 8] = b"spelunkS";
const VERSION: u32 = 1;

/// Writing stops at the first error, which is kept.
pub(crate) struct Dump<'a>(Mutex<io::Result<BufWriter<&'a File>>>);

impl<'a> Dump<'a> {
    /// Starts `file` afresh.
    pub fn new(mut file: &'a File, shape: &Shape) -> io::Result<Self> {
        file.set_len(0)?;
        file.rewind()?;
        let mut out = BufWriter::with_capacity(1 << 18, file);
        out.write_all(MAGIC)?;
        let header = [VERSION, shape.words() as u32, shape.bits as u32, shape.middle as u32];
        header.iter().try_for_each(|number| out.write_all(&number.to_le_bytes()))?;
        write_words(&mut out, &shape.initial)?;
        Ok(Self(Mutex::new(Ok(out))))
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)?.flush()
    }
}

fn write_words(out: &mut impl Write, words: &[u64]) -> io::Result<()> {
    words.iter().try_for_each(|word| out.write_all(&word.to_le_bytes()))
}

impl Observer for Dump<'_> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        Box::new(self)
    }
}

impl Watcher for &Dump<'_> {
    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let mut out = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(Err(error)) = out.as_mut().map(|out| write_words(out, visit.targets)) {
            *out = Err(error);
        }
        if out.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

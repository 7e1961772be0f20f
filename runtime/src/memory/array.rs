//! A vector whose memory is charged to a budget.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::{OutOfMemory, Region};

/// A vector of plain values that grows in place, and for which running out of memory is a result.
#[derive(Debug)]
pub struct Array<T> {
    region: Region,
    len: usize,
    items: PhantomData<T>,
}

impl<T: Pod> Array<T> {
    /// The first `len` values in `region`.
    pub(crate) fn in_region(region: Region, len: usize) -> Self {
        Self { region, len, items: PhantomData }
    }

    /// Appends `item`.
    #[inline]
    pub fn push(&mut self, item: T) -> Result<(), OutOfMemory> {
        let position = self.len;
        if (position + 1) * size_of::<T>() > 8 * self.region.words {
            self.region.grow(self.region.words + self.region.words / 4 + 512)?;
        }
        self.len += 1;
        self[position] = item;
        Ok(())
    }

    /// Keeps the first `len` values, and all its memory.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.region.map[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.region.map[..self.len * size_of::<T>()])
    }
}

//! A vector whose memory is charged to a budget.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::{OutOfMemory, Region};
use crate::store::Resources;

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

    /// `len` zeros, which cost no time until they are touched.
    pub fn zeros(len: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        Ok(Self::in_region(resources.region((len * size_of::<T>()).div_ceil(8))?, len))
    }

    /// Appends `item`.
    #[inline]
    pub fn push(&mut self, item: T) -> Result<(), OutOfMemory> {
        self.lengthen(1).map(|room| room[0] = item)
    }

    #[inline]
    pub(crate) fn extend(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<(), OutOfMemory> {
        self.lengthen(items.len()).map(|room| room.iter_mut().zip(items).for_each(|(slot, item)| *slot = item))
    }

    /// Appends `count` items of any value, and returns those.
    #[inline(always)]
    fn lengthen(&mut self, count: usize) -> Result<&mut [T], OutOfMemory> {
        let (start, words) = (self.len, ((self.len + count) * size_of::<T>()).div_ceil(8));
        if words > self.region.words {
            self.region.grow(words + words / 4 + 512)?;
        }
        self.len += count;
        Ok(&mut self[start..])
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
        // SAFETY: these are the bytes of the mapping. The array owns the region and never shares it as atomics, so
        // nothing writes to them while the array is borrowed.
        let bytes = unsafe { std::slice::from_raw_parts(self.region.map.as_ptr(), self.region.map.len()) };
        bytemuck::cast_slice(&bytes[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: these are the bytes of the mapping, which is writable, and every slice of it borrows the array.
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.region.map.as_mut_ptr(), self.region.map.len()) };
        bytemuck::cast_slice_mut(&mut bytes[..self.len * size_of::<T>()])
    }
}

//! Replaces a device's buffer addresses with ones that are the same in every run.

use crate::dispatch::data::{Scalar, Shape};

/// No likely data looks like these.
const FIRST: u64 = 0x7a5c << 48;
const STEP: u64 = 1 << 32;

pub struct Relocation {
    /// The address and the size of each buffer that an address may lead to.
    pub buffers: Vec<(u64, u64)>,
    /// Their indexes, in the order in which addresses have led to them.
    pub reached: Vec<usize>,
}

/// The address of the buffer that was reached in this place.
pub fn address(place: usize) -> u64 {
    FIRST + place as u64 * STEP
}

/// The offsets at which a type can hold an address: as 64 bits, or as two words.
fn places(shape: &Shape, start: usize, size: usize, found: &mut Vec<usize>) {
    match shape {
        Shape::Scalar(Scalar::Uint(8) | Scalar::Int(8)) => found.push(start),
        Shape::Scalar(_) => {}
        Shape::Array {
            length: Some(2),
            stride: 4,
            inner,
        } if **inner == Shape::Scalar(Scalar::Uint(4)) => found.push(start),
        Shape::Array {
            length,
            stride,
            inner,
        } => {
            for start in (start..size)
                .step_by((*stride).max(1))
                .take(length.unwrap_or(usize::MAX))
            {
                places(inner, start, size, found);
            }
        }
        Shape::Struct(fields) => fields
            .iter()
            .for_each(|field| places(&field.shape, start + field.offset, size, found)),
    }
}

impl Relocation {
    /// With no shape, an address may be at any multiple of eight.
    pub fn apply(&mut self, bytes: &mut [u8], shape: Option<&Shape>) {
        let mut offsets = Vec::new();
        match shape {
            _ if self.buffers.is_empty() => {}
            Some(shape) => places(shape, 0, bytes.len(), &mut offsets),
            None => offsets.extend((0..bytes.len()).step_by(8)),
        }
        for offset in offsets {
            let Some(word) = bytes.get_mut(offset..).and_then(<[u8]>::first_chunk_mut) else {
                continue;
            };
            let old = u64::from_le_bytes(*word);
            let holding = self
                .buffers
                .iter()
                .enumerate()
                .filter(|&(_, &(start, size))| {
                    old.checked_sub(start)
                        .is_some_and(|distance| distance <= size)
                });
            if let Some((index, &(start, _))) = holding.max_by_key(|(_, (start, _))| *start) {
                let place = self
                    .reached
                    .iter()
                    .position(|&known| known == index)
                    .unwrap_or(self.reached.len());
                self.reached
                    .extend((place == self.reached.len()).then_some(index));
                *word = (address(place) + (old - start)).to_le_bytes();
            }
        }
    }
}

//! A pointer as one number: a region of memory in the high bits, and a signed offset in the low ones.
//!
//! Regions lie so far apart that no index leads from one into another. The same numbers serve as the buffer
//! addresses that a shader sees.

const OFFSET_BITS: u32 = 40;
const MIDDLE: i64 = 1 << (OFFSET_BITS - 1);

/// From one region to the next, as in an array of descriptors.
pub const REGION_STRIDE: u64 = 1 << OFFSET_BITS;
/// Where an index that is out of range leads. Nothing is there.
pub const NOWHERE: u64 = start(0x7f_ffff);

/// The region of the null pointer, which is empty.
pub const NULL_REGION: usize = 0;
pub const PUSH_REGION: usize = 1;
/// The job's resources follow, then its descriptors, then the variables of the workgroup.
pub const FIRST_RESOURCE_REGION: usize = 2;

pub const fn start(region: usize) -> u64 {
    (region as u64) << OFFSET_BITS | MIDDLE as u64
}

#[inline]
pub fn region(address: u64) -> usize {
    (address >> OFFSET_BITS) as usize
}

#[inline]
pub fn offset(address: u64) -> i64 {
    (address % REGION_STRIDE) as i64 - MIDDLE
}

/// `index` steps of `stride` further on.
#[inline]
pub fn advance(address: u64, index: i64, stride: u64) -> u64 {
    let distance = index.saturating_mul(stride as i64);
    if stride >= REGION_STRIDE {
        return address.wrapping_add_signed(distance);
    }
    let moved = offset(address)
        .saturating_add(distance)
        .clamp(-MIDDLE / 2, MIDDLE / 2);
    start(region(address)).wrapping_add_signed(moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_index_leaves_its_region() {
        for index in [i64::MIN, -1, 0, 7, i64::MAX] {
            let moved = advance(start(5), index, 4096);
            assert_eq!((region(moved), offset(moved).signum()), (5, index.signum()));
        }
        assert_eq!(advance(start(5), 2, REGION_STRIDE), start(7));
    }
}

//! What is remembered of one access to memory.

use crate::devices::simulator::program::{Coherence, Scope, Site};

/// Sixteen bytes, since every place in memory keeps up to five.
#[derive(Clone, Copy, Default)]
pub struct Access {
    /// Time stands still between synchronising instructions. Zero stands for no access.
    pub time: u32,
    /// The workgroup's place in the dispatch, counted along x first.
    pub group: u32,
    site_and_manner: u32,
    pub lane: u16,
    /// Where several invocations have written one value in turn, the first of them.
    pub first_lane: u16,
}

/// How an access is made.
#[derive(Clone, Copy)]
pub struct Manner {
    pub writes: bool,
    pub is_atomic: bool,
    /// Whether a subgroup makes it as a whole, so that it is no one invocation's.
    pub is_collective: bool,
    pub coherence: Coherence,
}

const MANNER_BITS: u32 = 6;

impl Access {
    #[inline]
    pub fn new(time: u32, group: u32, site: Site, lane: usize, manner: Manner) -> Self {
        let bits = u32::from(manner.writes)
            | u32::from(manner.is_atomic) << 1
            | u32::from(manner.is_collective) << 2
            | u32::from(manner.coherence.is_private) << 3
            | (manner.coherence.scope as u32) << 4;
        Self {
            time,
            group,
            site_and_manner: site << MANNER_BITS | bits,
            lane: lane as u16,
            first_lane: lane as u16,
        }
    }

    pub fn site(&self) -> Site {
        self.site_and_manner >> MANNER_BITS
    }

    #[inline]
    pub fn manner(&self) -> Manner {
        let has = |bit: u32| self.site_and_manner >> bit & 1 == 1;
        Manner {
            writes: has(0),
            is_atomic: has(1),
            is_collective: has(2),
            coherence: Coherence {
                is_private: has(3),
                scope: Scope::ALL[(self.site_and_manner >> 4 & 3) as usize],
            },
        }
    }
}

//! The latest accesses to each part of a piece of memory.

use super::ordering::Access;

const PAGE: usize = 64;

/// The latest write, the latest read, and an earlier read that nothing orders before that one.
#[derive(Clone, Copy, Default)]
pub struct History {
    pub write: Access,
    pub reads: [Access; 2],
}

/// Its parts are as large as all accesses so far allow.
#[derive(Default)]
pub struct Shadow {
    /// The logarithm of a part's size in bytes.
    grain: Option<u32>,
    pages: Vec<Option<Box<[History; PAGE]>>>,
}

impl Shadow {
    /// Visits the parts that `size` bytes at `offset` cover. `room` counts the pages that may still be made, and
    /// parts beyond them have no history.
    #[inline]
    pub fn each(
        &mut self,
        offset: usize,
        size: usize,
        room: &mut usize,
        mut visit: impl FnMut(&mut History),
    ) {
        let needed = (offset | size).trailing_zeros();
        let mut grain = *self.grain.get_or_insert(needed);
        if needed < grain {
            self.split(grain - needed, room);
            (grain, self.grain) = (needed, Some(needed));
        }
        for part in offset >> grain..(offset + size) >> grain {
            self.part(part, room).into_iter().for_each(&mut visit);
        }
    }

    #[inline]
    fn part(&mut self, part: usize, room: &mut usize) -> Option<&mut History> {
        if self.pages.len() <= part / PAGE {
            self.pages.resize(part / PAGE + 1, None);
        }
        let page = &mut self.pages[part / PAGE];
        if page.is_none() {
            *room = room.checked_sub(1)?;
            *page = Some(Box::new([History::default(); PAGE]));
        }
        Some(&mut page.as_mut()?[part % PAGE])
    }

    #[cold]
    fn split(&mut self, halvings: u32, room: &mut usize) {
        for (number, page) in std::mem::take(&mut self.pages).into_iter().enumerate() {
            *room += usize::from(page.is_some());
            for (within, history) in page.iter().flat_map(|page| page.iter().enumerate()) {
                let first = (number * PAGE + within) << halvings;
                for part in first..first + (1 << halvings) {
                    self.part(part, room)
                        .into_iter()
                        .for_each(|finer| *finer = *history);
                }
            }
        }
    }
}

//! The latest accesses to each part of a piece of memory.

use super::access::Access;

const PAGE: usize = 64;

/// The latest access of some sort, and an earlier one that nothing orders before it.
pub type Witnesses = [Access; 2];

/// Most memory is only written, so the other rows are made when they are needed.
#[derive(Clone)]
pub struct Page {
    pub writes: [Access; PAGE],
    pub reads: Option<Box<[Witnesses; PAGE]>>,
    pub atomic_writes: Option<Box<[Witnesses; PAGE]>>,
}

/// Its parts are as large as all accesses so far allow.
#[derive(Default)]
pub struct Shadow {
    /// The logarithm of a part's size in bytes.
    grain: Option<u32>,
    pages: Vec<Option<Box<Page>>>,
}

#[inline]
pub fn row(row: &mut Option<Box<[Witnesses; PAGE]>>) -> &mut [Witnesses; PAGE] {
    row.get_or_insert_with(|| Box::new([Witnesses::default(); PAGE]))
}

impl Shadow {
    /// Visits each part that `size` bytes at `offset` cover, as a page and a place in it.
    #[inline]
    pub fn each(&mut self, offset: usize, size: usize, mut visit: impl FnMut(&mut Page, usize)) {
        let needed = (offset | size).trailing_zeros();
        let mut grain = *self.grain.get_or_insert(needed);
        if needed < grain {
            self.split(grain - needed);
            grain = needed;
            self.grain = Some(needed);
        }
        for part in offset >> grain..(offset + size) >> grain {
            visit(self.page(part / PAGE), part % PAGE);
        }
    }

    #[inline]
    fn page(&mut self, number: usize) -> &mut Page {
        if self.pages.len() <= number {
            self.pages.resize(number + 1, None);
        }
        self.pages[number].get_or_insert_with(|| {
            Box::new(Page {
                writes: [Access::default(); PAGE],
                reads: None,
                atomic_writes: None,
            })
        })
    }

    #[cold]
    fn split(&mut self, halvings: u32) {
        for (number, coarse) in std::mem::take(&mut self.pages).into_iter().enumerate() {
            let Some(coarse) = coarse else { continue };
            for part in (number * PAGE) << halvings..((number + 1) * PAGE) << halvings {
                let from = (part >> halvings) % PAGE;
                let fine = self.page(part / PAGE);
                fine.writes[part % PAGE] = coarse.writes[from];
                for (fine, coarse) in [
                    (&mut fine.reads, &coarse.reads),
                    (&mut fine.atomic_writes, &coarse.atomic_writes),
                ] {
                    if let Some(coarse) = coarse {
                        row(fine)[part % PAGE] = coarse[from];
                    }
                }
            }
        }
    }
}

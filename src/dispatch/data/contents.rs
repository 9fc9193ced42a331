//! A resource's bytes before and after a run, in forms that are cheap to send between processes.

use serde::{Deserialize, Serialize};

/// `head`, then `tile` over and over; zeroes where there is no tile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    #[serde(with = "serde_bytes")]
    pub head: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub tile: Vec<u8>,
}

/// A stretch of bytes in which a run changed something.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub offset: usize,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Contents {
    /// Fills an output before a run. It makes a finite number of every type, and an unlikely one.
    pub const MARK: u8 = 0x5a;

    pub fn marked() -> Self {
        Self {
            head: Vec::new(),
            tile: vec![Self::MARK; 512],
        }
    }

    pub fn of(bytes: Vec<u8>) -> Self {
        Self {
            head: bytes,
            tile: Vec::new(),
        }
    }

    pub fn write_to(&self, bytes: &mut [u8]) {
        let (head, rest) = bytes.split_at_mut(self.head.len().min(bytes.len()));
        head.copy_from_slice(&self.head[..head.len()]);
        match self.tile.len() {
            0 => rest.fill(0),
            length => rest
                .chunks_mut(length)
                .for_each(|part| part.copy_from_slice(&self.tile[..part.len()])),
        }
    }

    /// All `size` bytes, once `changes` have been made.
    pub fn after(&self, size: usize, changes: &[Change]) -> Vec<u8> {
        let mut bytes = vec![0; size];
        self.write_to(&mut bytes);
        for change in changes {
            bytes[change.offset..][..change.bytes.len()].copy_from_slice(&change.bytes);
        }
        bytes
    }
}

/// The stretches in which `after` differs from `before`.
pub fn changes(before: &[u8], after: &[u8]) -> Vec<Change> {
    const STEP: usize = 256;
    let mut found: Vec<Change> = Vec::new();
    let steps = before.chunks(STEP).zip(after.chunks(STEP)).enumerate();
    for (index, (_, new)) in steps.filter(|(_, (old, new))| old != new) {
        match found
            .last_mut()
            .filter(|last| last.offset + last.bytes.len() == index * STEP)
        {
            Some(last) => last.bytes.extend(new),
            None => found.push(Change {
                offset: index * STEP,
                bytes: new.to_vec(),
            }),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_rebuild_the_bytes_they_were_taken_from() {
        let contents = Contents {
            head: vec![9, 9],
            tile: vec![1, 2, 3],
        };
        let before = contents.after(1000, &[]);
        assert_eq!(before[..7], [9, 9, 1, 2, 3, 1, 2]);
        let mut after = before.clone();
        [0, 300, 999]
            .into_iter()
            .for_each(|index| after[index] = 77);
        assert_eq!(contents.after(1000, &changes(&before, &after)), after);
        assert_eq!(changes(&before, &before), []);
    }
}

//! Many short lists in one flat array.

pub struct Lists<T> {
    /// Where the list of each key starts, and where the last one ends.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Groups the items by their keys, all below `keys`. Each list keeps the order of `pairs`.
    pub fn group(keys: usize, pairs: &[(usize, T)]) -> Self {
        let mut starts = vec![0; keys + 1];
        pairs.iter().for_each(|&(key, _)| starts[key] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key] -= 1;
            items[starts[key] as usize] = item;
        }
        Self { starts, items }
    }

    /// Empty for a key that is out of range.
    pub fn get(&self, key: usize) -> &[T] {
        match self.starts.get(key..) {
            Some(&[start, end, ..]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}

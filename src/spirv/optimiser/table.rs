//! Arrays that only one kind of key can index, so that the number of an edge is never taken for that of a join.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::spirv::binary::Id;

pub trait Key: Copy {
    fn at(position: usize) -> Self;
    fn position(self) -> usize;
}

impl Key for Id {
    fn at(position: usize) -> Self {
        Self(position as u32)
    }

    fn position(self) -> usize {
        self.index()
    }
}

/// Declares a kind of key.
macro_rules! key {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $crate::spirv::optimiser::table::Key for $name {
            fn at(position: usize) -> Self {
                Self(position as u32)
            }

            fn position(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(super) use key;

#[derive(Clone)]
pub struct Table<K, V> {
    items: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<K, V> From<Vec<V>> for Table<K, V> {
    fn from(items: Vec<V>) -> Self {
        Self {
            items,
            key: PhantomData,
        }
    }
}

impl<K: Key, V> Table<K, V> {
    pub fn filled(length: usize, item: V) -> Self
    where
        V: Clone,
    {
        vec![item; length].into()
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Gives the key that the next item will have.
    pub fn next_key(&self) -> K {
        K::at(self.items.len())
    }

    pub fn push(&mut self, item: V) -> K {
        let key = self.next_key();
        self.items.push(item);
        key
    }

    /// Removes the item with this key, and all later ones.
    pub fn remove_from(&mut self, key: K) {
        self.items.truncate(key.position());
    }

    pub fn get(&self, key: K) -> Option<&V> {
        self.items.get(key.position())
    }

    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.items.get_mut(key.position())
    }

    pub fn keys(&self) -> impl Iterator<Item = K> + use<K, V> {
        (0..self.items.len()).map(K::at)
    }

    /// Gives a copy of the items whose keys are below `end`.
    pub fn before(&self, end: K) -> Self
    where
        V: Clone,
    {
        self.items[..end.position()].to_vec().into()
    }
}

impl<K: Key, V> Index<K> for Table<K, V> {
    type Output = V;

    fn index(&self, key: K) -> &V {
        &self.items[key.position()]
    }
}

impl<K: Key, V> IndexMut<K> for Table<K, V> {
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.items[key.position()]
    }
}

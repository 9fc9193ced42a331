//! Which instructions refer to an id, and which ids a function refers to.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::lists::Lists;
use crate::spirv::binary::{Encoded, Id, Module};
use crate::spirv::ir::{Functions, Index};

pub struct Uses<'a> {
    module: &'a Module,
    /// By id, the offsets of its users, in order.
    users: Lists<u32>,
}

impl<'a> Uses<'a> {
    pub fn of(index: &Index<'a>) -> Self {
        let module = index.module;
        let bound = module.header().bound as usize;
        let mut pairs = Vec::new();
        for encoded in module.instructions() {
            index.each_reference(encoded, |id| {
                if id.index() < bound {
                    pairs.push((id.index(), encoded.offset as u32));
                }
            });
        }
        Self {
            module,
            users: Lists::group(bound, &pairs),
        }
    }

    /// An instruction comes once for each time that it names `id`.
    pub fn users(&self, id: Id) -> impl Iterator<Item = Encoded<'a>> {
        self.users
            .get(id.index())
            .iter()
            .map(|&offset| self.module.instruction_at(offset as usize))
    }

    /// The offsets of `sources`, and of all that use them, through the results that `passes_on` takes.
    pub fn dependents(
        &self,
        sources: impl IntoIterator<Item = Encoded<'a>>,
        passes_on: impl Fn(Encoded) -> bool,
    ) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        let mut pending: Vec<Encoded> = sources.into_iter().collect();
        while let Some(encoded) = pending.pop() {
            if found.insert(encoded.offset)
                && let Some(id) = encoded.result().filter(|_| passes_on(encoded))
            {
                pending.extend(self.users(id));
            }
        }
        found
    }
}

/// The ids that `function` refers to, itself or through the functions that it calls.
pub fn reached_from(function: Id, index: &Index, functions: &Functions) -> HashSet<Id> {
    let mut unread: HashMap<Id, _> = functions
        .iter()
        .map(|function| (function.id, function))
        .collect();
    let mut reached = HashSet::new();
    let mut pending = Vec::from_iter(unread.remove(&function));
    while let Some(function) = pending.pop() {
        for encoded in index.module.between(function.offsets.clone()) {
            index.each_reference(encoded, |id| {
                reached.insert(id);
                pending.extend(unread.remove(&id));
            });
        }
    }
    reached
}

//! What earlier walks have found out about the variables that cannot be kept as values.

use rustc_hash::FxHashMap;

use crate::spirv::binary::Id;
use crate::spirv::optimiser::table::key;

key! {
    /// The calls through which an inlined function was reached. It is the same in every walk.
    CallPath
}

impl CallPath {
    pub const EMPTY: Self = Self(0);
}

/// A variable of one call. Each inlined call has variables of its own, so what one needs costs another nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Instance {
    pub calls: CallPath,
    pub variable: Id,
}

/// The part of a variable that has the type `ty` and starts at this leaf.
#[derive(Clone, Copy, PartialEq)]
pub struct VariablePart {
    pub first_leaf: u32,
    pub ty: Id,
}

#[derive(Clone, Default)]
pub struct Demotion {
    /// Whether an instruction other than a plain load or store takes its address, so that it stays as it is.
    pub escapes: bool,
    /// The parts that are indexed by something other than a constant.
    pub in_memory: Vec<VariablePart>,
}

#[derive(Default)]
pub struct Demotions {
    paths: FxHashMap<(CallPath, Id), CallPath>,
    found: FxHashMap<Instance, Demotion>,
    count: usize,
}

impl Demotions {
    pub fn count(&self) -> usize {
        self.count
    }

    /// Gives the path that leads on from `outer` through the call whose result is `call`.
    pub fn through(&mut self, outer: CallPath, call: Id) -> CallPath {
        let next = CallPath(self.paths.len() as u32 + 1);
        *self.paths.entry((outer, call)).or_insert(next)
    }

    pub fn of(&self, instance: Instance) -> Option<&Demotion> {
        self.found.get(&instance)
    }

    pub fn is_in_memory(&self, instance: Instance, part: VariablePart) -> bool {
        self.of(instance)
            .is_some_and(|it| it.in_memory.contains(&part))
    }

    pub fn note_escape(&mut self, instance: Instance) {
        let escapes = &mut self.found.entry(instance).or_default().escapes;
        self.count += usize::from(!std::mem::replace(escapes, true));
    }

    pub fn put_in_memory(&mut self, instance: Instance, part: VariablePart) {
        if !self.is_in_memory(instance, part) {
            self.found.entry(instance).or_default().in_memory.push(part);
            self.count += 1;
        }
    }
}

//! A case that is being applied to a variant: what it has said so far of each resource.

use std::collections::HashMap;

use super::case::Case;
use super::evaluator::Evaluator;
use super::names::{Named, Names};
use crate::dispatch::data::Number;
use crate::dispatch::job::Kind;
use crate::manifest::Variant;
use crate::scenarios::plan::Plan;
use crate::scenarios::plan::constants::default_of;

pub struct Binder<'a> {
    pub case: &'a Case,
    pub variant: &'a Variant,
    pub evaluator: &'a Evaluator,
    pub names: &'a Names,
    /// Specialisation constants by name.
    pub constants: HashMap<String, Number>,
    pub plan: Plan,
    pub push: Vec<u8>,
    pub states: Vec<State>,
}

/// What the case has said of one resource so far.
#[derive(Clone, Default)]
pub struct State {
    pub bytes: Option<Vec<u8>>,
    pub sized: bool,
    /// The values that its open array was given, which may end inside an element.
    pub length: Option<usize>,
}

impl<'a> Binder<'a> {
    pub fn new(
        case: &'a Case,
        variant: &'a Variant,
        evaluator: &'a Evaluator,
        names: &'a Names,
        plan: Plan,
    ) -> Self {
        let defaults = variant.interface.spec_constants.iter();
        Self {
            case,
            variant,
            evaluator,
            names,
            constants: defaults
                .map(|constant| (constant.name.clone(), default_of(constant)))
                .collect(),
            push: vec![0; plan.job.push_size as usize],
            states: vec![State::default(); plan.parts.len()],
            plan,
        }
    }

    pub fn bytes_of(&self, named: &Named) -> Option<&[u8]> {
        named.resource.map_or(Some(&self.push), |index| {
            self.states[index].bytes.as_deref()
        })
    }

    pub fn bytes_mut(&mut self, named: &Named) -> &mut [u8] {
        let size = self.size_of(named);
        match named.resource {
            Some(index) => self.states[index]
                .bytes
                .get_or_insert_with(|| vec![0; size]),
            None => &mut self.push,
        }
    }

    pub fn size_of(&self, named: &Named) -> usize {
        named
            .resource
            .map_or(self.push.len(), |index| self.plan.job.resources[index].size)
    }

    /// The values that `named` holds.
    pub fn length(&self, named: &Named) -> usize {
        let capacity = named
            .shape
            .count(self.size_of(named).saturating_sub(named.offset));
        let open = named.resource.filter(|_| named.shape.open().is_some());
        let given = open.and_then(|index| self.states[index].length);
        // An alias of another type counts the same bytes differently.
        let fills_it = |count: &usize| {
            let size = named.offset + named.shape.size_for(*count);
            open.is_some_and(|index| self.padded(index, size) == self.size_of(named))
        };
        given
            .map(|length| length + named.shape.count(0))
            .filter(fills_it)
            .unwrap_or(capacity)
    }

    /// A buffer is as long as its values, so that the shader's `length()` is right. Only where the shader
    /// may read the last of them as part of a word does it grow to hold that word.
    pub fn padded(&self, index: usize, size: usize) -> usize {
        let shapes = self.plan.parts[index].views.iter().map(|(_, shape)| shape);
        let widest = shapes
            .filter_map(|shape| shape.open())
            .map(|(_, stride, _)| stride)
            .max()
            .unwrap_or(1);
        let has_aliases = self.plan.parts[index]
            .views
            .iter()
            .any(|(_, shape)| *shape != self.plan.parts[index].shape);
        if has_aliases && self.plan.job.resources[index].kind == Kind::Buffer {
            size.next_multiple_of(widest.min(4).next_power_of_two())
        } else {
            size
        }
    }
}

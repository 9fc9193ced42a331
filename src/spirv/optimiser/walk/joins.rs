//! Carries what the slots hold along edges, and makes a parameter of each slot that differs where edges meet.

use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;

use super::walker::{Destination, Flow, Interruption, SlotKey, SlotKind, Walked, Walker};
use crate::spirv::binary::Id;
use crate::spirv::optimiser::input::tree::Label;
use crate::spirv::optimiser::ssa::{EdgeKey, JoinKey, Origin, Statement};

impl Walker<'_, '_> {
    /// Gives the type of what a slot holds.
    fn held_type(&mut self, slot: SlotKey) -> Id {
        let ty = self.slots[slot].ty;
        match self.slots[slot].kind {
            SlotKind::Storage(_) => self.out.ssa.pointer_type(StorageClass::Function, ty),
            _ => ty,
        }
    }

    /// Gives `held`, which is what a slot holds at some point, or an undefined value if it holds nothing.
    pub fn or_undefined(&mut self, slot: SlotKey, held: Option<Id>) -> Id {
        match held {
            Some(value) => self.out.ssa.resolved(value),
            None => {
                let ty = self.held_type(slot);
                self.out.ssa.undefined(ty)
            }
        }
    }

    pub fn open_destination(&mut self, label: Label) -> JoinKey {
        let join = self.out.ssa.new_join();
        self.destinations.push(Destination {
            label,
            join,
            slots_end: self.slots.next_key(),
            arrivals: Vec::new(),
        });
        join
    }

    /// Makes an edge from here to a label. Only the labels of a loop that is being unrolled have no destination.
    pub fn edge_to(&mut self, label: Label) -> Walked<EdgeKey> {
        let destination = self.destinations.iter_mut().rfind(|it| it.label == label);
        let destination = destination.ok_or(Interruption::StaysLoop)?;
        destination
            .arrivals
            .push(self.held.before(destination.slots_end));
        Ok(self.out.ssa.new_edge(destination.join, Vec::new()))
    }

    /// Puts in the jump that a walk ended with.
    pub fn settle(&mut self, flow: Flow) -> Walked<()> {
        if let Flow::Jump(label) = flow {
            let edge = self.edge_to(label)?;
            self.out.statements.push(Statement::Jump(edge));
        }
        Ok(())
    }

    pub fn new_parameter(&mut self, join: JoinKey, slot: SlotKey) -> Id {
        let ty = self.held_type(slot);
        let variable = self.slots[slot].owner.variable;
        let decorations = &self.input.decorations;
        let precision = decorations.precision(decorations.of_id(variable));
        let ssa = &mut *self.out.ssa;
        let position = ssa.joins[join].parameters.len();
        let parameter = ssa.new_value(Some(ty), Origin::Parameter { join, position }, precision);
        ssa.values[parameter].namesake = Some(variable);
        ssa.joins[join].parameters.push(parameter);
        parameter
    }

    /// Goes on from the destination that was opened last.
    pub fn arrive(&mut self) -> Flow {
        let Destination { join, arrivals, .. } =
            self.destinations.pop().expect("a destination is open");
        self.start_block();
        let Some((first, others)) = arrivals.split_first() else {
            return Flow::Ended;
        };
        self.held.clone_from(first);
        // Slots that hold the same values along every edge share a parameter.
        let mut parameters = FxHashMap::default();
        for slot in first.keys() {
            let resolved = |held: Option<Id>| held.map(|value| self.out.ssa.resolved(value));
            let is_same = |held| held == first[slot] || resolved(held) == resolved(first[slot]);
            if others.iter().all(|other| is_same(other[slot])) {
                continue;
            }
            let arguments =
                Vec::from_iter(arrivals.iter().map(|it| self.or_undefined(slot, it[slot])));
            let decorations = &self.input.decorations;
            let precision =
                decorations.precision(decorations.of_id(self.slots[slot].owner.variable));
            let parameter = parameters.entry((arguments, precision));
            self.held[slot] = Some(*parameter.or_insert_with_key(|(arguments, _)| {
                let ssa = &mut *self.out.ssa;
                for (&edge, &argument) in ssa.joins[join].edges.iter().zip(arguments) {
                    ssa.edges[edge].arguments.push(argument);
                }
                self.new_parameter(join, slot)
            }));
        }
        Flow::Onward
    }
}

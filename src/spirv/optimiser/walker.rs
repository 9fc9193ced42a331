//! The state of the walk over one function and all that it calls.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Builder;
use super::code::{Code, NO_ID, Origin, Statement};
use super::source::Source;
use super::styles::Style;
use super::tree::Label;
use crate::spirv::binary::Id;

/// What an id of the source stands for at present.
#[derive(Clone, Copy)]
pub enum Meaning {
    Value(Id),
    Place(Place),
}

/// A pointer into a variable that has been split into slots.
#[derive(Clone, Copy)]
pub struct Place {
    pub variable: Id,
    pub first_slot: usize,
    /// The type of what it points at; or, with a component, that of the vector.
    pub ty: Id,
    /// The index of one component.
    pub component: Option<Id>,
}

/// A scalar, a vector, or a value that cannot be taken apart.
#[derive(Clone, Copy)]
pub struct Slot {
    pub ty: Id,
    pub variable: Id,
}

/// How the walk over some nodes ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    /// It came to their end.
    Onward,
    /// The jump is not in the body yet, since the construct that it leaves may not be needed.
    Jump(Label),
    Latch(Option<(Id, bool)>),
    Ended,
}

/// A label of a construct that is being built.
pub struct Target {
    pub label: Label,
    pub join: usize,
    /// For each edge of the join, what the slots hold along it.
    pub arrivals: Vec<Vec<Id>>,
}

pub struct Walker<'a, 'b> {
    pub source: &'b Source<'a>,
    pub builder: Builder<'a, 'b>,
    /// By id. Each call of a function replaces those of the call before.
    pub meanings: Vec<Meaning>,
    pub slots: Vec<Slot>,
    /// For each slot, its value.
    pub held: Vec<Id>,
    pub targets: Vec<Target>,
    /// The variables that must stay in memory.
    pub pinned: &'b mut FxHashSet<Id>,
    /// What each of those has become. All calls of a function share one.
    pub in_memory: FxHashMap<Id, Id>,
    /// The numbers of the function's parameters and variables.
    pub head: Vec<usize>,
    /// Of nodes, with each counted as often as it is inlined or unrolled.
    pub visits: usize,
}

impl<'a, 'b> Walker<'a, 'b> {
    pub fn new(
        source: &'b Source<'a>,
        code: &'b mut Code<'a>,
        pinned: &'b mut FxHashSet<Id>,
    ) -> Self {
        Self {
            source,
            builder: Builder::new(code),
            meanings: (0..source.bound).map(|id| Meaning::Value(Id(id))).collect(),
            slots: Vec::new(),
            held: Vec::new(),
            targets: Vec::new(),
            pinned,
            in_memory: FxHashMap::default(),
            head: Vec::new(),
            visits: 0,
        }
    }

    /// A pointer that is needed as a value pins its variable, and the result of this walk is then thrown away.
    pub fn value(&mut self, id: Id) -> Id {
        match self.meanings[id.index()] {
            Meaning::Value(value) => self.builder.code.resolved(value),
            Meaning::Place(place) => {
                self.pinned.insert(place.variable);
                place.variable
            }
        }
    }

    /// What a slot holds, with an unset one as an undefined value.
    pub fn or_undefined(&mut self, slot: usize, value: Id) -> Id {
        match value {
            NO_ID => self.builder.code.undefined(self.slots[slot].ty),
            _ => self.builder.code.resolved(value),
        }
    }

    pub fn open_target(&mut self, label: Label) -> usize {
        let join = self.builder.code.new_join();
        self.targets.push(Target {
            label,
            join,
            arrivals: Vec::new(),
        });
        join
    }

    /// An edge from here to an open target.
    pub fn edge_to(&mut self, label: Label) -> usize {
        let target = self
            .targets
            .iter_mut()
            .rfind(|target| target.label == label)
            .expect("a jump leaves a construct around it");
        target.arrivals.push(self.held.clone());
        self.builder.code.new_edge(target.join)
    }

    /// Puts in the jump that a walk ended with.
    pub fn settle(&mut self, flow: Flow) {
        if let Flow::Jump(label) = flow {
            let edge = self.edge_to(label);
            self.builder.body.push(Statement::Jump(edge));
        }
    }

    pub fn new_parameter(&mut self, join: usize, slot: usize) -> Id {
        let (Slot { ty, variable }, styles, code) = (
            self.slots[slot],
            &self.source.styles,
            &mut *self.builder.code,
        );
        let style: Style = styles.precision(styles.get(variable));
        let parameter = code.new_value(
            ty,
            Origin::Parameter(join, code.joins[join].parameters.len()),
            style,
        );
        code.value_mut(parameter).namesake = variable;
        code.joins[join].parameters.push(parameter);
        parameter
    }

    /// Goes on from the target that was opened last. A slot that differs between its edges becomes a parameter.
    pub fn close_target(&mut self) -> Flow {
        let Target { join, arrivals, .. } = self.targets.pop().expect("a target is open");
        let Some((first, others)) = arrivals.split_first() else {
            return Flow::Ended;
        };
        self.held.clone_from(first);
        let mut made = FxHashMap::default();
        for slot in 0..first.len() {
            let code = &*self.builder.code;
            if others.iter().all(|other| {
                other[slot] == first[slot]
                    || code.resolved(other[slot]) == code.resolved(first[slot])
            }) {
                continue;
            }
            let arguments = Vec::from_iter(
                arrivals
                    .iter()
                    .map(|held| self.or_undefined(slot, held[slot])),
            );
            let styles = &self.source.styles;
            let key = (
                arguments,
                styles.precision(styles.get(self.slots[slot].variable)),
            );
            self.held[slot] = *made.entry(key).or_insert_with_key(|(arguments, _)| {
                let code = &mut *self.builder.code;
                for (&edge, &argument) in code.joins[join].edges.iter().zip(arguments) {
                    code.edges[edge].arguments.push(argument);
                }
                self.new_parameter(join, slot)
            });
        }
        Flow::Onward
    }
}

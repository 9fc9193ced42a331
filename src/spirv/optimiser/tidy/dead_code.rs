//! Removes what no effect depends on: instructions, parameters, stores to variables that are never read, and whole
//! constructs.

use rspirv::spirv::{Decoration, StorageClass};
use rustc_hash::FxHashMap;

use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::effects::Effect;
use crate::spirv::optimiser::input::{Globals, holds_block};
use crate::spirv::optimiser::ssa::{
    Construct, JoinKey, OpKey, Origin, Ssa, SsaFunction, Statement, Statements,
};
use crate::spirv::optimiser::table::Table;

/// Something that has to stay.
#[derive(Clone, Copy)]
enum Needed {
    Op(OpKey),
    Value(Id),
    /// The construct with this exit.
    Construct(JoinKey),
}

struct Liveness<'a, 'b> {
    ssa: &'b mut Ssa<'a>,
    input_for_the_driver: Option<Id>,
    waiting: Vec<Needed>,
    /// The construct that each instruction lies in, and the one that each join belongs to.
    op_owners: Table<OpKey, Option<JoinKey>>,
    join_owners: Table<JoinKey, Option<JoinKey>>,
    /// What it takes to build each construct: the one around it, its conditions, and those that jump out to it.
    prerequisites: Table<JoinKey, Vec<Needed>>,
    /// The stores that are needed only if their variable is.
    stores: FxHashMap<Id, Vec<OpKey>>,
    live_ops: Table<OpKey, bool>,
    live_values: Table<Id, bool>,
    live_constructs: Table<JoinKey, bool>,
}

/// Takes all functions at once, since one may read a global variable that another writes.
pub fn remove_dead_code(ssa: &mut Ssa, functions: &mut [SsaFunction], globals: &Globals) {
    let mut liveness = Liveness {
        input_for_the_driver: globals.input_for_the_driver(),
        waiting: Vec::new(),
        op_owners: Table::filled(ssa.op_count(), None),
        join_owners: Table::filled(ssa.joins.len(), None),
        prerequisites: Table::filled(ssa.joins.len(), Vec::new()),
        stores: FxHashMap::default(),
        live_ops: Table::filled(ssa.op_count(), false),
        live_values: Table::filled(ssa.values.len(), false),
        live_constructs: Table::filled(ssa.joins.len(), false),
        ssa,
    };
    for function in functions.iter() {
        liveness.survey(&function.body, None);
    }
    while let Some(needed) = liveness.waiting.pop() {
        liveness.keep(needed);
    }
    for function in functions {
        function.variables.retain(|&op| liveness.live_ops[op]);
        liveness.prune(&mut function.body);
    }
}

/// Sets a flag, and gives whether it was clear.
fn is_new(flag: &mut bool) -> bool {
    !std::mem::replace(flag, true)
}

impl Liveness<'_, '_> {
    /// Notes that `needed` has to stay if the construct does. Outside any construct, it has to stay anyway.
    fn require(&mut self, construct: Option<JoinKey>, needed: Needed) {
        match construct {
            Some(construct) => self.prerequisites[construct].push(needed),
            None => self.waiting.push(needed),
        }
    }

    fn survey(&mut self, body: &Statements, owner: Option<JoinKey>) {
        for statement in body {
            match *statement {
                Statement::Op(op) | Statement::Stop(op) => {
                    self.op_owners[op] = owner;
                    if self.ssa.traits(op).effect == Effect::Any {
                        match self.unobserved_variable(op) {
                            Some(variable) => self.stores.entry(variable).or_default().push(op),
                            None => self.waiting.push(Needed::Op(op)),
                        }
                    } else if self.is_for_the_driver(op) {
                        self.require(owner, Needed::Op(op));
                    }
                }
                Statement::Jump(edge) => {
                    let destination = self.join_owners[self.ssa.edges[edge].join];
                    if let Some(owner) = owner.filter(|_| owner != destination) {
                        self.require(destination, Needed::Construct(owner));
                    }
                }
                Statement::Latch {
                    test: Some(test), ..
                } => {
                    self.require(owner, Needed::Value(self.ssa.resolved(test.condition)));
                }
                Statement::Latch { test: None, .. } => {}
                Statement::Construct(ref construct) => self.survey_construct(construct, owner),
            }
        }
    }

    fn survey_construct(&mut self, construct: &Construct, owner: Option<JoinKey>) {
        let own = Some(construct.exit);
        for join in self.ssa.joins_of(construct) {
            self.join_owners[join] = own;
        }
        let chooser = construct
            .form
            .chooser()
            .map(|it| Needed::Value(self.ssa.resolved(it)));
        self.prerequisites[construct.exit]
            .extend(owner.map(Needed::Construct).into_iter().chain(chooser));
        // Nothing follows a construct that is never left by its exit, so it cannot go by itself.
        if self.ssa.joins[construct.exit].edges.is_empty() {
            self.require(owner, Needed::Construct(construct.exit));
        }
        for inner in construct.form.bodies() {
            self.survey(inner, own);
        }
    }

    fn is_for_the_driver(&self, op: OpKey) -> bool {
        self.input_for_the_driver.is_some_and(|input| {
            matches!(self.ssa.encoded(op).decode(), Instruction::Load { pointer, .. } if pointer == input)
        })
    }

    /// Gives the variable that an instruction does nothing but write, if only this module could read it.
    fn unobserved_variable(&self, op: OpKey) -> Option<Id> {
        let (pointer, _) = self.ssa.plain_store(op)?;
        let index = self.ssa.index;
        match self.ssa.storage_class(pointer)? {
            StorageClass::Function | StorageClass::Private => self.ssa.variable_of(pointer),
            // Blocks of shared memory all overlap.
            StorageClass::Workgroup => self.ssa.variable_of(pointer).filter(|&variable| {
                !holds_block(index, variable)
                    && !index.is_decorated(variable, None, Decoration::Aliased)
            }),
            _ => None,
        }
    }

    fn keep(&mut self, needed: Needed) {
        let ssa = &*self.ssa;
        match needed {
            Needed::Op(op) if is_new(&mut self.live_ops[op]) => {
                let unexplained = ssa
                    .traits(op)
                    .references
                    .unexplained(ssa.encoded(op).words());
                let globals = unexplained.filter(|&id| ssa.index.definition(id).is_some());
                let operands = ssa
                    .operands(op)
                    .chain(globals)
                    .filter(|&it| !self.live_values[it]);
                self.waiting.extend(operands.map(Needed::Value));
                self.waiting
                    .extend(self.op_owners[op].map(Needed::Construct));
            }
            Needed::Value(value) if is_new(&mut self.live_values[value]) => {
                match ssa.origin(value) {
                    Origin::Op(op) => self.waiting.push(Needed::Op(op)),
                    Origin::Parameter { join, position } => {
                        self.waiting
                            .extend(ssa.arguments(join, position).map(Needed::Value));
                        self.waiting
                            .extend(self.join_owners[join].map(Needed::Construct));
                    }
                    _ => {}
                }
                if ssa.pointee(value).is_some() {
                    let stores = self.stores.remove(&value).into_iter().flatten();
                    self.waiting.extend(stores.map(Needed::Op));
                }
            }
            Needed::Construct(construct) if is_new(&mut self.live_constructs[construct]) => {
                self.waiting.append(&mut self.prerequisites[construct]);
            }
            _ => {}
        }
    }

    fn prune(&mut self, body: &mut Statements) {
        body.retain_mut(|statement| match statement {
            Statement::Op(op) => self.live_ops[*op],
            Statement::Construct(construct) if self.live_constructs[construct.exit] => {
                for join in self.ssa.joins_of(construct) {
                    self.prune_parameters(join);
                }
                for inner in construct.form.bodies_mut() {
                    self.prune(inner);
                }
                true
            }
            Statement::Construct(_) => false,
            _ => true,
        });
    }

    fn prune_parameters(&mut self, key: JoinKey) {
        let join = &mut self.ssa.joins[key];
        for &edge in &join.edges {
            let mut is_live = join.parameters.iter().map(|&it| self.live_values[it]);
            self.ssa.edges[edge]
                .arguments
                .retain(|_| is_live.next() == Some(true));
        }
        join.parameters.retain(|&it| self.live_values[it]);
        for (position, &parameter) in join.parameters.iter().enumerate() {
            self.ssa.values[parameter].origin = Origin::Parameter {
                join: key,
                position,
            };
        }
    }
}

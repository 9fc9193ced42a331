//! Removes what no effect depends on: instructions, parameters, stores to variables that are never read, and whole
//! constructs. A construct is known by the join of its exit.

use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;

use super::code::{Body, Code, Form, Function, Origin, Statement};
use super::effects::{Effect, is_plain};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

/// The construct that something lies in, if any.
type Owner = Option<usize>;

enum Need {
    Op(usize),
    Value(Id),
    Construct(Owner),
}

struct Liveness<'a, 'b> {
    code: &'b mut Code<'a>,
    waiting: Vec<Need>,
    op_owners: Vec<Owner>,
    join_owners: Vec<Owner>,
    /// For each construct, what it takes to build it: the one around it, its conditions, and those that jump out to it.
    needs: FxHashMap<usize, Vec<Need>>,
    stores: FxHashMap<Id, Vec<usize>>,
    live_ops: Vec<bool>,
    live_values: Vec<bool>,
    live_constructs: Vec<bool>,
}

pub fn remove(code: &mut Code, function: &mut Function) {
    let mut liveness = Liveness {
        waiting: Vec::new(),
        op_owners: vec![None; code.ops.len()],
        join_owners: vec![None; code.joins.len()],
        needs: FxHashMap::default(),
        stores: FxHashMap::default(),
        live_ops: vec![false; code.ops.len()],
        live_values: vec![false; code.bound()],
        live_constructs: vec![false; code.joins.len()],
        code,
    };
    liveness.survey(&mut function.body, None);
    while let Some(need) = liveness.waiting.pop() {
        liveness.meet(need);
    }
    function.head.retain(|&op| {
        liveness.live_ops[op]
            || !matches!(
                liveness.code.encoded(op).decode(),
                Instruction::Variable { .. }
            )
    });
    liveness.prune(&mut function.body);
}

/// The joins of a construct beside its exit.
fn inner_joins(code: &Code, form: &Form) -> Vec<usize> {
    match form {
        Form::If { .. } => Vec::new(),
        Form::Switch { cases, .. } => cases
            .iter()
            .map(|case| code.edges[case.entry].join)
            .collect(),
        Form::Loop { entry, next, .. } => vec![code.edges[*entry].join, *next],
    }
}

impl Liveness<'_, '_> {
    fn depend(&mut self, construct: Owner, need: Need) {
        self.needs
            .entry(construct.expect("a join belongs to a construct"))
            .or_default()
            .push(need);
    }

    fn survey(&mut self, body: &mut Body, owner: Owner) {
        for statement in body {
            match statement {
                &mut (Statement::Op(op) | Statement::Stop(op)) => {
                    self.op_owners[op] = owner;
                    if self.code.ops[op].effect == Effect::Any {
                        match self.stored_variable(op) {
                            Some(variable) => self.stores.entry(variable).or_default().push(op),
                            None => self.waiting.push(Need::Op(op)),
                        }
                    }
                }
                Statement::Jump(edge) => self.depend(
                    self.join_owners[self.code.edges[*edge].join],
                    Need::Construct(owner),
                ),
                Statement::Latch(_, test) => {
                    if let Some((condition, ..)) = test {
                        *condition = self.code.resolved(*condition);
                        self.depend(owner, Need::Value(*condition));
                    }
                }
                Statement::Construct(construct) => {
                    let own = Some(construct.exit);
                    for join in inner_joins(self.code, &construct.form)
                        .into_iter()
                        .chain(own)
                    {
                        self.join_owners[join] = own;
                    }
                    self.depend(own, Need::Construct(owner));
                    if let Form::If {
                        condition: value, ..
                    }
                    | Form::Switch {
                        selector: value, ..
                    } = &mut construct.form
                    {
                        *value = self.code.resolved(*value);
                        self.depend(own, Need::Value(*value));
                    }
                    // Nothing follows one that is never left by its exit, so it cannot go by itself.
                    if self.code.joins[construct.exit].edges.is_empty() {
                        match owner {
                            Some(_) => self.depend(owner, Need::Construct(own)),
                            None => self.waiting.push(Need::Construct(own)),
                        }
                    }
                    construct
                        .form
                        .bodies()
                        .into_iter()
                        .for_each(|inner| self.survey(inner, own));
                }
            }
        }
    }

    /// The function's own variable that an instruction does nothing but write.
    fn stored_variable(&self, op: usize) -> Option<Id> {
        let Instruction::Store {
            pointer,
            memory_access,
            ..
        } = self.code.encoded(op).decode()
        else {
            return None;
        };
        let (variable, class) = self
            .code
            .variable_of(pointer)
            .filter(|_| is_plain(memory_access))?;
        (class == StorageClass::Function).then_some(variable)
    }

    fn meet(&mut self, need: Need) {
        let is_new = |live: &mut bool| !std::mem::replace(live, true);
        match need {
            Need::Op(number) if is_new(&mut self.live_ops[number]) => {
                let (op, length) = (
                    self.code.ops[number],
                    self.code.encoded(number).words().len(),
                );
                for place in op
                    .references
                    .places(length)
                    .map(|place| op.start as usize + place)
                {
                    let value = self.code.resolved(Id(self.code.words[place]));
                    self.code.words[place] = value.0;
                    self.waiting.push(Need::Value(value));
                }
                self.waiting.push(Need::Construct(self.op_owners[number]));
            }
            Need::Value(value) if is_new(&mut self.live_values[value.index()]) => {
                match self.code.value(value).map(|value| value.origin) {
                    Some(Origin::Op(op)) => {
                        self.waiting.push(Need::Op(op));
                        self.waiting.extend(
                            self.stores
                                .remove(&value)
                                .into_iter()
                                .flatten()
                                .map(Need::Op),
                        );
                    }
                    Some(Origin::Parameter(join, place)) => {
                        for number in 0..self.code.joins[join].edges.len() {
                            let edge = self.code.joins[join].edges[number];
                            let argument =
                                self.code.resolved(self.code.edges[edge].arguments[place]);
                            self.code.edges[edge].arguments[place] = argument;
                            self.waiting.push(Need::Value(argument));
                        }
                        self.waiting.push(Need::Construct(self.join_owners[join]));
                    }
                    _ => {}
                }
            }
            Need::Construct(Some(construct)) if is_new(&mut self.live_constructs[construct]) => {
                self.waiting
                    .extend(self.needs.remove(&construct).into_iter().flatten());
            }
            _ => {}
        }
    }

    fn prune(&mut self, body: &mut Body) {
        body.retain_mut(|statement| match statement {
            Statement::Op(op) => self.live_ops[*op],
            Statement::Construct(construct) if self.live_constructs[construct.exit] => {
                for join in inner_joins(self.code, &construct.form)
                    .into_iter()
                    .chain([construct.exit])
                {
                    self.prune_parameters(join);
                }
                construct
                    .form
                    .bodies()
                    .into_iter()
                    .for_each(|inner| self.prune(inner));
                true
            }
            other => !matches!(other, Statement::Construct(_)),
        });
    }

    fn prune_parameters(&mut self, join: usize) {
        let (join, live) = (&mut self.code.joins[join], &self.live_values);
        for &edge in &join.edges {
            let mut parameters = join.parameters.iter();
            self.code.edges[edge].arguments.retain(|_| {
                parameters
                    .next()
                    .is_some_and(|parameter| live[parameter.index()])
            });
        }
        join.parameters.retain(|parameter| live[parameter.index()]);
    }
}

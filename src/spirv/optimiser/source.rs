//! What the optimiser knows of a module before it walks any function.

use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::declined::{Declined, Result};
use super::instructions::can_be_in_slot;
use super::lift::Lifter;
use super::returns;
use super::styles::Styles;
use super::tree::{Body, Fresh, Function, Node, each_node};
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::{Functions, Index, Instruction};

const DEEPEST_CALL: usize = 256;

pub struct Callee<'a> {
    /// With no return in it.
    pub function: Function<'a>,
    /// The slot of the result.
    pub result: Option<Id>,
    /// The parameters and private variables that it may write.
    writes: Vec<Id>,
}

pub struct Source<'a> {
    pub index: &'a Index<'a>,
    /// The entry points, and the functions that an instruction other than a call names.
    pub roots: Vec<Id>,
    pub whole: FxHashMap<Id, Function<'a>>,
    pub callees: FxHashMap<Id, Callee<'a>>,
    pub styles: Styles<'a>,
    /// With their initialisers. None is listed if a function is run other than by a call, since that shares them.
    pub private_variables: Vec<(Id, Option<Id>)>,
    /// Whether some access to memory must be made even if nothing uses its result.
    pub has_volatile_memory: bool,
    /// The instructions between and after the functions.
    pub trailing: Vec<Encoded<'a>>,
    /// One more than the largest id, with those of slots.
    pub bound: u32,
}

impl<'a> Source<'a> {
    pub fn of(index: &'a Index<'a>) -> Result<Self> {
        let (module, functions) = (index.module, Functions::of(index.module)?);
        let mut fresh = Fresh(module.header().bound);
        let mut lifter = Lifter::new(index, &mut fresh);
        let lift = |function| {
            Ok((
                function,
                lifter.function(function, functions.blocks(function))?,
            ))
        };
        let lifted: Vec<_> = functions.iter().map(lift).collect::<Result<_>>()?;
        let starts = functions
            .iter()
            .map(|function| function.offsets.start)
            .skip(1)
            .chain([module.words().len()]);
        let gaps = functions
            .iter()
            .zip(starts)
            .flat_map(|(function, next)| module.between(function.offsets.end..next));
        let mut source = Self {
            index,
            roots: Vec::new(),
            whole: FxHashMap::default(),
            callees: FxHashMap::default(),
            styles: Styles::of(
                index,
                functions
                    .iter()
                    .next()
                    .map_or(usize::MAX, |first| first.offsets.start),
            )?,
            private_variables: Vec::new(),
            has_volatile_memory: false,
            trailing: gaps
                .filter(|encoded| !encoded.is(Op::Line) && !encoded.is(Op::NoLine))
                .collect(),
            bound: 0,
        };
        source.read_globals();
        let entry_points = source.roots.len();
        lifted
            .iter()
            .for_each(|(_, function)| source.add_callbacks(&function.body));
        if source.roots.len() > entry_points {
            source.private_variables.clear();
        }
        let mut waiting: FxHashMap<_, _> = lifted
            .into_iter()
            .map(|(function, lifted)| (function.id, lifted))
            .collect();
        for root in source.roots.clone() {
            let mut function = waiting.get(&root).ok_or(Declined::Malformed(root))?.clone();
            source.note_writes(&mut function.body, &mut waiting, &mut fresh, 0)?;
            source.whole.insert(root, function);
        }
        source.bound = fresh.0;
        Ok(source)
    }

    fn read_globals(&mut self) {
        for encoded in self.index.module.globals() {
            match encoded.decode() {
                Instruction::EntryPoint { entry_point, .. }
                    if !self.roots.contains(&entry_point) =>
                {
                    self.roots.push(entry_point)
                }
                Instruction::Variable {
                    result,
                    storage_class: StorageClass::Private,
                    initializer,
                    ..
                } => self.private_variables.push((result, initializer)),
                Instruction::Decorate {
                    decoration,
                    parameters,
                    ..
                }
                | Instruction::MemberDecorate {
                    decoration,
                    parameters,
                    ..
                } => {
                    self.has_volatile_memory |=
                        matches!(decoration, Decoration::Volatile | Decoration::Coherent)
                            || (decoration == Decoration::BuiltIn && self.can_change(parameters));
                }
                _ => {}
            }
        }
    }

    /// Whether a built-in input can change while an invocation runs, though it need not be decorated as volatile.
    fn can_change(&self, built_in: &[u32]) -> bool {
        use BuiltIn::*;
        // A call of another shader may resume the invocation in another subgroup.
        let traces_rays = || {
            let mut capabilities = self.index.module.capabilities();
            capabilities.any(|found| {
                matches!(
                    found,
                    Ok(Capability::RayTracingKHR | Capability::RayTracingNV)
                )
            })
        };
        match built_in.first().copied().and_then(BuiltIn::from_u32) {
            Some(HelperInvocation | RayTmaxKHR) => true,
            Some(
                SubgroupSize
                | SubgroupLocalInvocationId
                | SubgroupEqMask
                | SubgroupGeMask
                | SubgroupGtMask
                | SubgroupLeMask
                | SubgroupLtMask
                | SMIDNV
                | WarpIDNV,
            ) => traces_rays(),
            _ => false,
        }
    }

    fn add_callbacks(&mut self, body: &Body) {
        each_node(body, &mut |node| {
            // Of the instructions in the grammar's core, only a call names a function.
            if let Node::Op(op) = node
                && op.encoded.opcode().0 > Op::PtrDiff as u16
            {
                let words = op.encoded.words();
                for place in op
                    .references
                    .places(words.len())
                    .chain(op.references.explained as usize..words.len())
                {
                    let id = Id(words[place]);
                    if self.index.is(id, Op::Function) && !self.roots.contains(&id) {
                        self.roots.push(id);
                    }
                }
            }
        });
    }

    fn prepare(
        &mut self,
        id: Id,
        waiting: &mut FxHashMap<Id, Function<'a>>,
        fresh: &mut Fresh,
        depth: usize,
    ) -> Result<&Callee<'a>> {
        if !self.callees.contains_key(&id) {
            // One that calls itself is no longer waiting.
            let mut function = waiting
                .remove(&id)
                .filter(|_| depth < DEEPEST_CALL)
                .ok_or(Declined::Malformed(id))?;
            let result_type = self
                .index
                .type_of(id)
                .filter(|&ty| !self.index.is(ty, Op::TypeVoid));
            if result_type.is_some_and(|ty| !can_be_in_slot(self.index, ty)) {
                return Err(Declined::Escapes(id));
            }
            if self.roots.contains(&id) {
                return Err(Declined::ControlFlow(id));
            }
            let result = returns::remove(&mut function, result_type, fresh);
            let mut writes = self.note_writes(&mut function.body, waiting, fresh, depth + 1)?;
            writes.retain(|&id| {
                self.index
                    .pointee(id)
                    .is_some_and(|(class, _)| class == StorageClass::Private)
                    || self.index.is(id, Op::FunctionParameter)
            });
            self.callees.insert(
                id,
                Callee {
                    function,
                    result,
                    writes,
                },
            );
        }
        Ok(&self.callees[&id])
    }

    /// Gives what `body` may write, and tells each loop in it of its own share.
    fn note_writes(
        &mut self,
        body: &mut Body<'a>,
        waiting: &mut FxHashMap<Id, Function<'a>>,
        fresh: &mut Fresh,
        depth: usize,
    ) -> Result<Vec<Id>> {
        let (index, mut writes) = (self.index, Vec::new());
        for node in body {
            match node {
                Node::Set { slot, .. } | Node::SetFlag { slot, .. } => writes.push(*slot),
                Node::Op(op) => match op.encoded.decode() {
                    Instruction::Store { pointer, .. } => writes.push(index.root_of(pointer)),
                    Instruction::FunctionCall {
                        function,
                        arguments,
                        ..
                    } => {
                        let callee = self.prepare(function, waiting, fresh, depth)?;
                        let argument = |id| {
                            callee
                                .function
                                .parameters
                                .iter()
                                .zip(arguments)
                                .find(|(parameter, _)| parameter.result == Some(id))
                        };
                        writes.extend(callee.writes.iter().map(|&id| {
                            argument(id).map_or(id, |(_, &pointer)| index.root_of(pointer))
                        }));
                    }
                    _ => {}
                },
                _ => {
                    let start = writes.len();
                    for inner in node.bodies_mut() {
                        writes.extend(self.note_writes(inner, waiting, fresh, depth)?);
                    }
                    if let Node::Loop(it) = node {
                        it.writes = writes[start..].to_vec();
                    }
                }
            }
        }
        writes.sort_unstable();
        writes.dedup();
        Ok(writes)
    }
}

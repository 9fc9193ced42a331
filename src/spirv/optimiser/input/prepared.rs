//! The input module, with its functions ready to be walked.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::call_graph::{CallGraph, can_inline, result_type};
use super::globals::{Globals, PrivateVariable};
use super::lift::Lifter;
use super::locals::{self, CallWrites};
use super::returns;
use super::tree::{FreshNames, LiftedFunction, each_original};
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::{Functions, Index};
use crate::spirv::optimiser::declined::{Declined, Result};
use crate::spirv::optimiser::decorations::Decorations;
use crate::spirv::optimiser::table::Table;

const DEEPEST_CALL: usize = 256;

/// A function whose body takes the place of each call. It has no return in it.
pub struct Inlined<'a> {
    pub function: LiftedFunction<'a>,
    /// The id that stands for its result at the end of its body.
    pub result: Option<Id>,
}

pub struct Input<'a> {
    pub index: &'a Index<'a>,
    pub decorations: Decorations<'a>,
    pub globals: Globals,
    /// The functions that stay: the entry points first, then the callbacks and those that are not inlined.
    pub standalone: Vec<LiftedFunction<'a>>,
    pub inlined: FxHashMap<Id, Inlined<'a>>,
    /// The inlined functions that should stay functions if the module grows too large.
    pub costly_to_inline: Vec<Id>,
    /// The private variables that only entry points and inlined functions use, so that they can be treated as locals.
    pub unshared_variables: Vec<PrivateVariable>,
    /// The instructions between and after the functions.
    pub trailing: Vec<Encoded<'a>>,
    /// One more than the largest id, with those of carriers.
    pub bound: u32,
}

struct Preparer<'a, 'b> {
    index: &'a Index<'a>,
    graph: &'b CallGraph,
    /// The functions whose calls stay calls.
    called: FxHashSet<Id>,
    /// The functions that have not been prepared for inlining yet.
    waiting: FxHashMap<Id, LiftedFunction<'a>>,
    inlined: FxHashMap<Id, Inlined<'a>>,
    writes: FxHashMap<Id, CallWrites>,
    roots: Table<Id, Option<Id>>,
    fresh: FreshNames,
}

impl<'a> Input<'a> {
    /// The functions in `not_inlined` stay functions.
    pub fn of(index: &'a Index<'a>, not_inlined: &FxHashSet<Id>) -> Result<Self> {
        let functions = Functions::of(index.module)?;
        let code = functions
            .iter()
            .next()
            .map_or(usize::MAX, |first| first.offsets.start);
        let decorations = Decorations::of(index, code)?;
        let globals = Globals::of(index);
        let bound = index.module.header().bound;
        let mut fresh = FreshNames { bound };
        let mut lifter = Lifter::new(index, &decorations, &mut fresh);
        let lifted = functions
            .iter()
            .map(|it| lifter.function(it, functions.blocks(it)));
        let lifted = lifted.collect::<Result<Vec<_>>>()?;

        let graph = CallGraph::of(index, &lifted);
        let reachable = graph.reachable(&globals.entry_points);
        let others = reachable[globals.entry_points.len()..].iter().copied();
        let stays_called = |id: &Id| not_inlined.contains(id) || !can_inline(index, *id);
        let called = FxHashSet::from_iter(others.clone().filter(stays_called));
        let helpers =
            Vec::from_iter(others.filter(|&id| called.contains(&id) || graph.is_callback(id)));
        let mut costly_to_inline = graph.costly_to_inline(&reachable);
        costly_to_inline.retain(|id| !called.contains(id));
        let unshared_variables = unshared(&globals, &lifted, &graph.reachable(&helpers));

        let mut preparer = Preparer {
            index,
            graph: &graph,
            called,
            waiting: lifted.into_iter().map(|it| (it.id, it)).collect(),
            inlined: FxHashMap::default(),
            writes: FxHashMap::default(),
            roots: Table::filled(bound as usize, None),
            fresh,
        };
        for variable in &unshared_variables {
            preparer.roots[variable.id] = Some(variable.id);
        }
        let standalone = preparer.standalone(&globals.entry_points, &helpers)?;
        Ok(Self {
            index,
            decorations,
            globals,
            standalone,
            inlined: preparer.inlined,
            costly_to_inline,
            unshared_variables,
            trailing: trailing(index, &functions),
            bound: preparer.fresh.bound,
        })
    }
}

/// Gives the private variables that none of the `sharers` mentions.
fn unshared(
    globals: &Globals,
    functions: &[LiftedFunction],
    sharers: &[Id],
) -> Vec<PrivateVariable> {
    let mut mentioned = FxHashSet::default();
    for function in functions.iter().filter(|it| sharers.contains(&it.id)) {
        each_original(&function.body, &mut |original| {
            mentioned.extend(original.operands())
        });
    }
    let variables = globals.private_variables.iter().copied();
    variables.filter(|it| !mentioned.contains(&it.id)).collect()
}

fn trailing<'a>(index: &Index<'a>, functions: &Functions) -> Vec<Encoded<'a>> {
    let module = index.module;
    let starts = functions.iter().map(|function| function.offsets.start);
    let gap_ends = starts.skip(1).chain([module.words().len()]);
    let gaps = functions.iter().zip(gap_ends);
    let between = gaps.flat_map(|(function, end)| module.between(function.offsets.end..end));
    between
        .filter(|it| !it.is(Op::Line) && !it.is(Op::NoLine))
        .collect()
}

impl<'a> Preparer<'a, '_> {
    fn standalone(
        &mut self,
        entry_points: &[Id],
        helpers: &[Id],
    ) -> Result<Vec<LiftedFunction<'a>>> {
        let mut functions = Vec::new();
        for &id in entry_points {
            functions.push(self.waiting.remove(&id).ok_or(Declined::Malformed(id))?);
        }
        // A callback may also be called, and then it is inlined there.
        for &id in helpers {
            functions.push(
                self.waiting
                    .get(&id)
                    .ok_or(Declined::Malformed(id))?
                    .clone(),
            );
        }
        for function in &mut functions {
            self.prepare_callees(function.id, 0)?;
            locals::place(function, &mut self.roots, &self.writes);
        }
        Ok(functions)
    }

    fn prepare_callees(&mut self, caller: Id, depth: usize) -> Result {
        if depth > DEEPEST_CALL {
            return Err(Declined::TooLarge);
        }
        for &id in self.graph.callees(caller) {
            if self.called.contains(&id) || self.inlined.contains_key(&id) {
                continue;
            }
            // A function that calls itself is no longer waiting.
            let mut function = self.waiting.remove(&id).ok_or(Declined::Malformed(id))?;
            self.prepare_callees(id, depth + 1)?;
            let result =
                returns::remove(&mut function, result_type(self.index, id), &mut self.fresh);
            let writes = locals::place(&mut function, &mut self.roots, &self.writes);
            self.writes.insert(id, writes);
            self.inlined.insert(id, Inlined { function, result });
        }
        Ok(())
    }
}

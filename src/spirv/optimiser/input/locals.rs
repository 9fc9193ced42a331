//! Works out where each local of a function lives, and which ones each loop writes.
//!
//! glslang declares every variable at the top of its function. Here each is opened in the innermost body that can hold
//! it, so that the joins and loops outside that body need no phi for it.

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::original::Original;
use super::tree::{LiftedFunction, Local, LocalKind, Node, Nodes};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::table::{Key, Table, key};

key! {
    /// A body of the function, counted in the order in which the bodies start.
    BodyNumber
}

/// What a call of an inlined function may write.
#[derive(Default)]
pub struct CallWrites {
    /// The positions of the pointer parameters that it writes through.
    pub parameters: Vec<usize>,
    pub private_variables: Vec<Id>,
}

struct Region {
    parent: BodyNumber,
    /// The innermost body around it, or itself, that is in no loop.
    outside_loops: BodyNumber,
    is_open: bool,
    /// What the nodes of this body write, without those of the bodies inside it.
    writes: Vec<Id>,
    opens: Vec<Local>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mention {
    Read,
    WriteOfPart,
    WriteOfAll,
}

#[derive(Clone, Copy)]
struct Usage {
    /// The innermost body that holds all mentions so far.
    home: BodyNumber,
    /// The body of the first mention, if that overwrites all of the local.
    overwritten_in: Option<BodyNumber>,
    writes_of_all: u32,
    has_write_of_part: bool,
}

struct Survey<'b> {
    /// For each pointer, the variable or the parameter that it leads into.
    roots: &'b mut Table<Id, Option<Id>>,
    calls: &'b FxHashMap<Id, CallWrites>,
    regions: Table<BodyNumber, Region>,
    usages: FxHashMap<Id, Usage>,
}

/// Puts a node that opens each local into the function, and tells each loop what it writes.
///
/// `roots` maps each private variable to itself. `calls` describes the functions that are inlined into this one.
pub fn place(
    function: &mut LiftedFunction,
    roots: &mut Table<Id, Option<Id>>,
    calls: &FxHashMap<Id, CallWrites>,
) -> CallWrites {
    let parameters = Vec::from_iter(function.parameters.iter().filter_map(Original::result));
    for id in function
        .locals
        .iter()
        .map(|local| local.id)
        .chain(parameters.iter().copied())
    {
        if let Some(root) = roots.get_mut(id) {
            *root = Some(id);
        }
    }
    let mut survey = Survey {
        roots,
        calls,
        regions: Table::default(),
        usages: FxHashMap::default(),
    };
    let top = BodyNumber::at(0);
    survey.body(&function.body, top, None);
    for local in std::mem::take(&mut function.locals) {
        survey.give_home(local);
    }
    let mut next_body = top;
    let mut call = CallWrites::default();
    for written in survey.rewrite(&mut function.body, &mut next_body) {
        match parameters
            .iter()
            .position(|&parameter| parameter == written)
        {
            Some(position) => call.parameters.push(position),
            None => call.private_variables.push(written),
        }
    }
    call
}

impl Survey<'_> {
    /// `around_loops` is given for a body inside a loop, and is the body that holds the outermost one.
    fn body(&mut self, nodes: &[Node], parent: BodyNumber, around_loops: Option<BodyNumber>) {
        let here = self.regions.next_key();
        self.regions.push(Region {
            parent,
            outside_loops: around_loops.unwrap_or(here),
            is_open: true,
            writes: Vec::new(),
            opens: Vec::new(),
        });
        for node in nodes {
            match *node {
                Node::Original(ref original) | Node::Stop(ref original) => {
                    self.original(original, here)
                }
                Node::Set { carrier, .. } | Node::SetFlag { carrier, .. } => {
                    self.mention(carrier, Mention::WriteOfAll, here)
                }
                Node::Get { carrier, .. } => self.mention(carrier, Mention::Read, here),
                _ => {
                    let starts_loop = matches!(node, Node::Loop(_)).then_some(here);
                    for inner in node.bodies() {
                        self.body(inner, here, around_loops.or(starts_loop));
                    }
                }
            }
        }
        self.regions[here].is_open = false;
    }

    fn root(&self, pointer: Id) -> Option<Id> {
        self.roots.get(pointer).copied().flatten()
    }

    fn original(&mut self, original: &Original, here: BodyNumber) {
        let encoded = original.encoded;
        if encoded.is(Op::Store)
            && let Instruction::Store { pointer, .. } = encoded.decode()
            && let Some(root) = self.root(pointer)
        {
            let mention = match root == pointer {
                true => Mention::WriteOfAll,
                false => Mention::WriteOfPart,
            };
            self.mention(root, mention, here);
        }
        for operand in original.operands() {
            if let Some(root) = self.root(operand) {
                self.mention(root, Mention::Read, here);
            }
        }
        match encoded.op() {
            Some(Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject) => {
                if let Some(result) = original.result() {
                    self.roots[result] =
                        original.operands().next().and_then(|base| self.root(base));
                }
            }
            Some(Op::FunctionCall) => self.call(encoded.decode(), here),
            _ => {}
        }
    }

    /// A variable that is passed to a function which is not inlined stays in memory, so its writes do not matter here.
    fn call(&mut self, call: Instruction, here: BodyNumber) {
        let Instruction::FunctionCall {
            function,
            arguments,
            ..
        } = call
        else {
            return;
        };
        let Some(writes) = self.calls.get(&function) else {
            return;
        };
        let pointers = writes
            .parameters
            .iter()
            .filter_map(|&position| arguments.get(position));
        for &pointer in pointers.chain(&writes.private_variables) {
            if let Some(root) = self.root(pointer) {
                self.mention(root, Mention::WriteOfPart, here);
            }
        }
    }

    fn mention(&mut self, root: Id, mention: Mention, here: BodyNumber) {
        let usage = self.usages.entry(root).or_insert(Usage {
            home: here,
            overwritten_in: (mention == Mention::WriteOfAll).then_some(here),
            writes_of_all: 0,
            has_write_of_part: false,
        });
        while !self.regions[usage.home].is_open {
            usage.home = self.regions[usage.home].parent;
        }
        usage.writes_of_all += u32::from(mention == Mention::WriteOfAll);
        usage.has_write_of_part |= mention == Mention::WriteOfPart;
        if mention != Mention::Read {
            self.regions[here].writes.push(root);
        }
    }

    fn give_home(&mut self, mut local: Local) {
        let Some(usage) = self.usages.get(&local.id) else {
            return;
        };
        // Unless it is overwritten first, it may bring a value from one turn of a loop to the next.
        let home = match usage.overwritten_in == Some(usage.home) {
            true => usage.home,
            false => self.regions[usage.home].outside_loops,
        };
        if let LocalKind::Variable {
            initialiser,
            is_assigned_once,
        } = &mut local.kind
        {
            let assignments = usage.writes_of_all + u32::from(initialiser.is_some());
            *is_assigned_once = assignments == 1 && !usage.has_write_of_part;
        }
        self.regions[home].opens.push(local);
    }

    /// Goes through the bodies in the order of the survey. Gives what `body` writes of the things that outlive it.
    fn rewrite(&mut self, body: &mut Nodes, next_body: &mut BodyNumber) -> Vec<Id> {
        let here = *next_body;
        *next_body = BodyNumber::at(here.position() + 1);
        let mut writes = std::mem::take(&mut self.regions[here].writes);
        for node in body
            .iter_mut()
            .filter(|node| !matches!(node, Node::Original(_)))
        {
            let start = writes.len();
            for inner in node.bodies_mut() {
                writes.extend(self.rewrite(inner, next_body));
            }
            if let Node::Loop(it) = node {
                it.writes = writes[start..].to_vec();
            }
        }
        let mut opens = std::mem::take(&mut self.regions[here].opens);
        opens.sort_unstable_by_key(|local| local.id);
        writes.sort_unstable();
        writes.dedup();
        writes.retain(|id| opens.binary_search_by_key(id, |local| local.id).is_err());
        body.splice(..0, opens.into_iter().map(Node::Open));
        writes
    }
}

//! Checks the rules of a lifted function.

use rspirv::spirv::{Op, StorageClass};

use crate::spirv::binary::Id;
use crate::spirv::ir::Index;
use crate::spirv::optimiser::input::Input;
use crate::spirv::optimiser::input::tree::{Label, Node};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BrokenInput {
    #[error("a body does not end with the one node that leaves it")]
    Ending,
    #[error("a jump leads to no construct around it")]
    StrayJump,
    #[error("a turn ends outside a continue construct")]
    StrayLatch,
    #[error("a function that is inlined has a return")]
    Return,
    #[error("the local {0} is used where it is not open")]
    NotOpen(Id),
}

struct InputVerifier<'a> {
    index: &'a Index<'a>,
    is_inlined: bool,
    labels: Vec<Label>,
    open: Vec<Id>,
}

pub fn verify_input(input: &Input) -> Result<(), BrokenInput> {
    let verifier = |is_inlined| InputVerifier {
        index: input.index,
        is_inlined,
        labels: Vec::new(),
        open: Vec::new(),
    };
    for function in &input.standalone {
        verifier(false).body(&function.body, &[], false)?;
    }
    for inlined in input.inlined.values() {
        verifier(true).nodes(&inlined.function.body)?;
    }
    Ok(())
}

fn leaves(node: &Node) -> bool {
    matches!(
        node,
        Node::Jump(_) | Node::Latch(_) | Node::Return(_) | Node::Unreachable | Node::Stop(_)
    )
}

impl InputVerifier<'_> {
    /// `labels` are those that the body's own construct adds.
    fn body(
        &mut self,
        body: &[Node],
        labels: &[Label],
        ends_turn: bool,
    ) -> Result<(), BrokenInput> {
        let (last, before) = body.split_last().ok_or(BrokenInput::Ending)?;
        if !leaves(last) || before.iter().any(leaves) {
            return Err(BrokenInput::Ending);
        }
        if matches!(last, Node::Latch(_)) && !ends_turn {
            return Err(BrokenInput::StrayLatch);
        }
        self.labels.extend(labels);
        self.nodes(body)?;
        self.labels.truncate(self.labels.len() - labels.len());
        Ok(())
    }

    fn nodes(&mut self, nodes: &[Node]) -> Result<(), BrokenInput> {
        let outer = self.open.len();
        nodes.iter().try_for_each(|node| self.node(node))?;
        self.open.truncate(outer);
        Ok(())
    }

    fn must_be_open(&self, local: Id) -> Result<(), BrokenInput> {
        self.open
            .contains(&local)
            .then_some(())
            .ok_or(BrokenInput::NotOpen(local))
    }

    fn node(&mut self, node: &Node) -> Result<(), BrokenInput> {
        match node {
            Node::Open(local) => self.open.push(local.id),
            Node::Original(original) => {
                let is_local = |&id: &Id| {
                    let class = self.index.pointee(id).map(|(class, _)| class);
                    self.index.is(id, Op::Variable) && class == Some(StorageClass::Function)
                };
                original
                    .operands()
                    .filter(is_local)
                    .try_for_each(|it| self.must_be_open(it))?;
            }
            Node::Set { carrier, .. }
            | Node::SetFlag { carrier, .. }
            | Node::Get { carrier, .. } => self.must_be_open(*carrier)?,
            Node::Jump(label) if !self.labels.contains(label) => {
                return Err(BrokenInput::StrayJump);
            }
            Node::Return(_) if self.is_inlined => return Err(BrokenInput::Return),
            Node::If(it) => it
                .arms
                .iter()
                .try_for_each(|arm| self.body(arm, &[it.exit], false))?,
            Node::Scope { exit, body } => self.body(body, &[*exit], false)?,
            Node::Switch(it) => {
                for (position, case) in it.cases.iter().enumerate() {
                    let next = it
                        .cases
                        .get(position + 1)
                        .map_or(it.exit, |next| next.entry);
                    self.body(&case.body, &[it.exit, next], false)?;
                }
            }
            Node::Loop(it) => {
                self.body(&it.body, &[it.exit, it.next], false)?;
                self.body(&it.continuing, &[], true)?;
            }
            _ => {}
        }
        Ok(())
    }
}

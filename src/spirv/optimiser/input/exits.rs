//! Where structured control flow lets a body branch to.

use super::tree::Label;
use crate::spirv::binary::Id;

/// A block, and the label that stands for it in the tree.
#[derive(Clone, Copy)]
pub struct Exit {
    pub block: Id,
    pub label: Label,
}

#[derive(Clone, Copy, Default)]
pub struct Exits {
    /// The end of the innermost construct.
    pub own: Option<Exit>,
    pub next_case: Option<Exit>,
    pub switch: Option<Exit>,
    pub loop_exit: Option<Exit>,
    pub loop_next: Option<Exit>,
    /// The header of the loop, for a body that ends a turn.
    pub header: Option<Id>,
}

fn label_of<const N: usize>(block: Id, exits: [Option<Exit>; N]) -> Option<Label> {
    let found = exits.into_iter().flatten().find(|exit| exit.block == block);
    found.map(|exit| exit.label)
}

impl Exits {
    /// Gives the label of a block that a `break` or a `continue` leads to.
    pub fn outer(&self, block: Id) -> Option<Label> {
        label_of(block, [self.switch, self.loop_exit, self.loop_next])
    }

    pub fn any(&self, block: Id) -> Option<Label> {
        label_of(block, [self.own, self.next_case]).or_else(|| self.outer(block))
    }

    /// Gives the exits of a body within a selection that ends at `end`.
    pub fn inside(&self, end: Exit) -> Self {
        Self {
            own: Some(end),
            next_case: None,
            header: None,
            ..*self
        }
    }
}

//! Where structured control flow lets a body branch to.

use super::tree::Label;
use crate::spirv::binary::Id;

/// A block, and the label that stands for it in the tree.
type Target = Option<(Id, Label)>;

#[derive(Clone, Copy, Default)]
pub struct Exits {
    pub own: Target,
    pub next_case: Target,
    pub switch: Target,
    pub loop_exit: Target,
    pub loop_next: Target,
    /// The header, for a body that ends a turn.
    pub header: Option<Id>,
}

impl Exits {
    pub fn outer(&self, block: Id) -> Option<Label> {
        let mut targets = [self.switch, self.loop_exit, self.loop_next]
            .into_iter()
            .flatten();
        targets
            .find(|target| target.0 == block)
            .map(|target| target.1)
    }

    pub fn any(&self, block: Id) -> Option<Label> {
        let own = [self.own, self.next_case]
            .into_iter()
            .flatten()
            .find(|target| target.0 == block);
        own.map(|target| target.1).or_else(|| self.outer(block))
    }

    pub fn inside(&self, merge: Id, exit: Label) -> Self {
        Self {
            own: Some((merge, exit)),
            next_case: None,
            header: None,
            ..*self
        }
    }
}

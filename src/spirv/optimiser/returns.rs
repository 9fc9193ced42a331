//! Rids a function of its returns, so that its body can stand in for a call.
//!
//! What follows an early return moves into the other arm of its selection, where the same invocations run it. A
//! return from anywhere else sets a flag, and leaves one loop or switch after another.

use rspirv::spirv::SelectionControl;

use super::tree::{Body, Fresh, Function, If, Label, Node};
use crate::spirv::binary::Id;

/// Each selection that takes in what follows it nests the rest one level deeper.
const DEEPEST_MOVE: usize = 32;

struct Remover<'a> {
    fresh: &'a mut Fresh,
    result: Id,
    has_returned: Option<Id>,
}

/// Gives the slot that holds the result afterwards. The body then runs to its end.
pub fn remove(function: &mut Function, result_type: Option<Id>, fresh: &mut Fresh) -> Option<Id> {
    let (exit, result) = (fresh.label(), fresh.id());
    let mut remover = Remover {
        fresh,
        result,
        has_returned: None,
    };
    let mut body = std::mem::take(&mut function.body);
    remover.at_end(&mut body, exit, 0);
    remover.anywhere(&mut body, exit, false);
    if let Some(slot) = remover.has_returned {
        function.slots.push((slot, None));
        function.body.push(Node::SetFlag { slot, value: false });
    }
    function.body.push(Node::Scope { exit, body });
    function
        .slots
        .extend(result_type.map(|ty| (result, Some(ty))));
    result_type.map(|_| result)
}

fn leaves(body: &Body) -> bool {
    matches!(body.last(), Some(Node::Return(_) | Node::Unreachable))
}

impl Remover<'_> {
    /// Nothing more happens in the function after a jump from `body` to `end`.
    fn at_end(&mut self, body: &mut Body, end: Label, depth: usize) {
        let returns_early =
            |node: &Node| matches!(node, Node::If(it) if it.arms.iter().any(leaves));
        if let Some(position) = body
            .iter()
            .position(returns_early)
            .filter(|_| depth < DEEPEST_MOVE)
        {
            let mut rest = body.split_off(position + 1);
            if let Some(Node::If(If { exit, arms, .. })) = body.last_mut() {
                if let Some(Node::Jump(last)) = rest.last_mut() {
                    *last = *exit;
                }
                for arm in arms {
                    if matches!(arm.last(), Some(Node::Jump(target)) if target == exit) {
                        arm.pop();
                        arm.append(&mut rest);
                    }
                    self.at_end(arm, *exit, depth + 1);
                }
            }
            body.push(Node::Jump(end));
        } else if let Some(&Node::Return(value)) = body.last() {
            body.pop();
            body.extend(value.map(|value| Node::Set {
                slot: self.result,
                value,
            }));
            body.push(Node::Jump(end));
        }
    }

    /// `exit` is that of the innermost loop or switch, if `is_inner`. Gives whether `body` may return.
    fn anywhere(&mut self, body: &mut Body, exit: Label, is_inner: bool) -> bool {
        let mut may_return = false;
        for mut node in std::mem::take(body) {
            if let Node::Return(value) = node {
                body.extend(value.map(|value| Node::Set {
                    slot: self.result,
                    value,
                }));
                if is_inner {
                    let slot = *self.has_returned.get_or_insert_with(|| self.fresh.id());
                    body.push(Node::SetFlag { slot, value: true });
                }
                body.push(Node::Jump(exit));
                return true;
            }
            let own_exit = match &node {
                Node::Loop(it) => Some(it.exit),
                Node::Switch(it) => Some(it.exit),
                _ => None,
            };
            let mut returns_inside = false;
            for inner in node.bodies_mut() {
                returns_inside |= self.anywhere(
                    inner,
                    own_exit.unwrap_or(exit),
                    is_inner || own_exit.is_some(),
                );
            }
            may_return |= returns_inside;
            body.push(node);
            if let Some(slot) = self
                .has_returned
                .filter(|_| returns_inside && own_exit.is_some())
            {
                let (condition, after) = (self.fresh.id(), self.fresh.label());
                let arms = [vec![Node::Jump(exit)], vec![Node::Jump(after)]];
                body.push(Node::Get {
                    result: condition,
                    slot,
                });
                body.push(Node::If(If {
                    condition,
                    control: SelectionControl::NONE,
                    exit: after,
                    arms,
                    line: 0,
                }));
            }
        }
        may_return
    }
}

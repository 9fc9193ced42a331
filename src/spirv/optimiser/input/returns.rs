//! Rids a function of its returns, so that its body can stand in for a call.
//!
//! What follows an early return moves into the other arm of its selection, where the same invocations run it. A
//! return from anywhere else sets a flag, and leaves one loop or switch after another.

use rspirv::spirv::SelectionControl;

use super::tree::{FreshNames, If, Label, LiftedFunction, Local, LocalKind, Node, Nodes};
use crate::spirv::binary::Id;

/// Each selection that takes in what follows it nests the rest one level deeper.
const DEEPEST_MOVE: usize = 32;

struct Remover<'a> {
    fresh: &'a mut FreshNames,
    /// The carrier of the function's result.
    returned: Id,
    /// The flag that says that a return is on its way out.
    has_returned: Option<Id>,
}

/// The body then runs to its end. Gives the id that stands for the result from there on.
pub fn remove(
    function: &mut LiftedFunction,
    result_type: Option<Id>,
    fresh: &mut FreshNames,
) -> Option<Id> {
    let exit = fresh.label();
    let returned = fresh.id();
    let mut remover = Remover {
        fresh,
        returned,
        has_returned: None,
    };
    let mut body = std::mem::take(&mut function.body);
    remover.at_end(&mut body, exit, 0);
    remover.anywhere(&mut body, exit, false);
    if let Some(carrier) = remover.has_returned {
        function.locals.push(Local {
            id: carrier,
            kind: LocalKind::Flag,
        });
        function.body.push(Node::SetFlag {
            carrier,
            value: false,
        });
    }
    function.body.push(Node::Scope { exit, body });
    function.locals.push(Local {
        id: returned,
        kind: LocalKind::Carrier { ty: result_type? },
    });
    let result = fresh.id();
    function.body.push(Node::Get {
        result,
        carrier: returned,
    });
    Some(result)
}

fn leaves(body: &Nodes) -> bool {
    matches!(body.last(), Some(Node::Return(_) | Node::Unreachable))
}

impl Remover<'_> {
    fn set_result<'a>(&self, value: Option<Id>) -> Option<Node<'a>> {
        let carrier = self.returned;
        value.map(|value| Node::Set { carrier, value })
    }

    /// Nothing more happens in the function after a jump from `body` to `end`.
    fn at_end(&mut self, body: &mut Nodes, end: Label, depth: usize) {
        let returns_early =
            |node: &Node| matches!(node, Node::If(it) if it.arms.iter().any(leaves));
        if let Some(position) = body.iter().position(returns_early)
            && depth < DEEPEST_MOVE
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
            body.extend(self.set_result(value));
            body.push(Node::Jump(end));
        }
    }

    /// `exit` is that of the innermost loop or switch, if `is_inner`. Gives whether `body` may return.
    fn anywhere(&mut self, body: &mut Nodes, exit: Label, is_inner: bool) -> bool {
        let mut may_return = false;
        let mut position = 0;
        while let Some(node) = body.get_mut(position) {
            position += 1;
            let own_exit = match *node {
                Node::Return(value) => {
                    body.truncate(position - 1);
                    body.extend(self.set_result(value));
                    if is_inner {
                        let carrier = *self.has_returned.get_or_insert_with(|| self.fresh.id());
                        body.push(Node::SetFlag {
                            carrier,
                            value: true,
                        });
                    }
                    body.push(Node::Jump(exit));
                    return true;
                }
                Node::Loop(ref it) => Some(it.exit),
                Node::Switch(ref it) => Some(it.exit),
                Node::If(_) => None,
                _ => continue,
            };
            let mut returns_inside = false;
            for inner in node.bodies_mut() {
                let is_inner = is_inner || own_exit.is_some();
                returns_inside |= self.anywhere(inner, own_exit.unwrap_or(exit), is_inner);
            }
            may_return |= returns_inside;
            if let Some(flag) = self.has_returned
                && returns_inside
                && own_exit.is_some()
            {
                body.splice(position..position, self.leave_if(flag, exit));
                position += 2;
            }
        }
        may_return
    }

    fn leave_if<'a>(&mut self, flag: Id, exit: Label) -> [Node<'a>; 2] {
        let condition = self.fresh.id();
        let after = self.fresh.label();
        let test = If {
            condition,
            control: SelectionControl::NONE,
            exit: after,
            arms: [vec![Node::Jump(exit)], vec![Node::Jump(after)]],
            line: None,
        };
        let get = Node::Get {
            result: condition,
            carrier: flag,
        };
        [get, Node::If(test)]
    }
}

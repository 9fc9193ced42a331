//! Which blocks lie on every path from the entry to another, by the iterative method of Cooper, Harvey and Kennedy.

use super::control_flow::ControlFlow;

pub struct Dominators {
    /// The immediate dominator of each block that the entry reaches; the entry has itself.
    parents: Vec<Option<usize>>,
}

impl Dominators {
    pub fn of(flow: &ControlFlow, block_count: usize) -> Self {
        let mut rank = vec![0; block_count];
        flow.reverse_postorder
            .iter()
            .enumerate()
            .for_each(|(number, &block)| rank[block] = number);
        let mut parents = vec![None; block_count];
        if let Some(entry) = parents.first_mut() {
            *entry = Some(0);
        }
        let common_ancestor = |parents: &[Option<usize>], mut a: usize, mut b: usize| {
            while a != b {
                let later = if rank[a] > rank[b] { &mut a } else { &mut b };
                *later = parents[*later].expect("only blocks that have a dominator are walked");
            }
            a
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in flow.reverse_postorder.iter().skip(1) {
                let placed = flow
                    .predecessors(block)
                    .iter()
                    .copied()
                    .filter(|&from| parents[from].is_some());
                let parent = placed.reduce(|a, b| common_ancestor(&parents, a, b));
                changed |= std::mem::replace(&mut parents[block], parent) != parent;
            }
        }
        Self { parents }
    }

    /// `None` for the entry, and for a block that it does not reach.
    pub fn immediate(&self, block: usize) -> Option<usize> {
        self.parents[block].filter(|_| block != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spirv::ir::{Functions, Index};
    use crate::spirv::samples::with_main;

    /// Whether the entry reaches `goal` when it may not pass through `avoided`.
    fn reaches(flow: &ControlFlow, goal: usize, avoided: Option<usize>) -> bool {
        let mut seen = Vec::from_iter(avoided);
        let mut pending = vec![0];
        while let Some(block) = pending.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                pending.extend(flow.successors(block));
            }
        }
        Some(goal) != avoided && seen.contains(&goal)
    }

    #[test]
    fn a_block_dominates_exactly_those_that_cannot_be_reached_without_it() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.usize(1..12);
            let block = |n: usize| {
                let [a, b] = [(); 2].map(|()| random.usize(..count));
                format!("%b{n} = OpLabel\nOpBranchConditional %true %b{a} %b{b}\n")
            };
            let module = with_main(&(0..count).map(block).collect::<String>());
            let functions = Functions::of(&module).unwrap();
            let blocks = functions.blocks(functions.iter().next().unwrap());
            let flow = ControlFlow::of(&Index::new(&module), blocks).unwrap();
            let dominators = Dominators::of(&flow, count);
            for block in 0..count {
                let mut found: Vec<usize> =
                    std::iter::successors(dominators.immediate(block), |&up| {
                        dominators.immediate(up)
                    })
                    .collect();
                found.sort_unstable();
                let dominates = |&other: &usize| {
                    other != block
                        && reaches(&flow, block, None)
                        && !reaches(&flow, block, Some(other))
                };
                assert_eq!(
                    found,
                    (0..count).filter(dominates).collect::<Vec<_>>(),
                    "seed {seed}"
                );
            }
        }
    }
}

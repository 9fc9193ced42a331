//! Chooses few of one pipeline's dispatches: small ones that differ in what they reach, and those that show a fault.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::draft::Draft;
use crate::devices::simulator::program::Precision;
use crate::devices::simulator::{Budget, Portion, Simulator};
use crate::dispatch::executor::Executor;
use crate::recorder::spool::{Dispatch, Spool};
use crate::scenarios::cases::{self, DataFile, Evaluator};
use crate::scenarios::subject::Subject;
use crate::scenarios::trials::Workbench;
use crate::support::diagnostic::Diagnostic;
use crate::support::source_file::SourceFile;

/// Of one pipeline, beside those that show a new fault.
const MOST_CASES: usize = 4;
const MOST_FOR_FAULTS: usize = 4;
/// A dispatch that the simulator cannot run is kept only while there are fewer cases than this.
const MOST_UNTRIED: usize = 2;
/// The first and the last workgroup are run whatever they cost.
const BUDGET: Budget = Budget {
    turns: 1 << 20,
    group: 1 << 26,
    run: 1 << 21,
};
/// The steps that one pipeline gets, and those that each of its dispatches adds.
const STEPS: u64 = 1 << 25;
const STEPS_FOR_EACH: u64 = 1 << 21;
/// What reading and lowering costs, for each word of the module.
const STEPS_FOR_A_WORD: u64 = 200;

pub type Candidate<'a> = (&'a Spool, &'a Dispatch);

fn feature(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Adds features to those that are known, and gives whether one was new.
fn grows(known: &mut HashSet<u64>, features: &[u64]) -> bool {
    let count = known.len();
    known.extend(features);
    known.len() > count
}

/// What may set a dispatch apart, without running it: which of its numbers are 0, 1, or multiples of which power of two.
fn outward_features(dispatch: &Dispatch) -> Vec<u64> {
    let class = |number: u64| (number.min(2), number.trailing_zeros().min(8));
    let words = dispatch
        .push
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .chain(dispatch.groups.into_iter().flatten());
    let numbers = words
        .map(u64::from)
        .chain(dispatch.resources.iter().map(|resource| resource.size));
    numbers
        .enumerate()
        .map(|(place, number)| feature((place, class(number))))
        .collect()
}

/// The order in which they are worth trying: whole and small ones, and first those that look new.
pub fn ordered<'a>(mut candidates: Vec<(Candidate<'a>, Draft)>) -> Vec<(Candidate<'a>, Draft)> {
    candidates.sort_by(|(_, a), (_, b)| {
        (!a.is_whole, a.size, &a.body).cmp(&(!b.is_whole, b.size, &b.body))
    });
    candidates.dedup_by(|(_, a), (_, b)| a.body == b.body);
    let mut seen = HashSet::new();
    let (new, others): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .partition(|((_, dispatch), _)| grows(&mut seen, &outward_features(dispatch)));
    new.into_iter().chain(others).collect()
}

struct Seen {
    blocks: Vec<u64>,
    faults: Vec<u64>,
    cost: u64,
}

/// Runs a draft as `check` would. `None` if the simulator cannot.
fn tried(draft: &Draft, subject: &Subject, evaluator: &Evaluator) -> Option<Seen> {
    let in_memory = |name: &str| {
        draft
            .files
            .get(name)
            .cloned()
            .map(DataFile::InMemory)
            .ok_or_else(|| Diagnostic::new("the draft has no such file"))
    };
    let case = cases::cases_in(
        &SourceFile::holding("draft".as_ref(), draft.text("")),
        &in_memory,
    )
    .ok()?
    .pop()?;
    let (subject, bound) =
        cases::bound(&case, subject, Simulator::new(32).device(), evaluator).ok()?;
    let bench = Workbench::new(&subject, 32, false).ok()?;
    let mut pipeline = bench.pipeline(&bound.plan, 32, Precision::Declared).ok()?;
    let trial = pipeline.run(
        bound.plan.job.runs[0].clone(),
        bound.origins,
        Portion::Sample,
        BUDGET,
    );
    let all = trial.ran.reached.first().copied();
    let blocks = trial
        .ran
        .reached
        .iter()
        .enumerate()
        .filter(|&(_, &lanes)| lanes > 0);
    Some(Seen {
        blocks: blocks
            .flat_map(|(block, &lanes)| [feature(block), feature((block, Some(lanes) == all))])
            .collect(),
        faults: trial
            .log
            .faults
            .iter()
            .map(|fault| feature((fault.at.site, std::mem::discriminant(&fault.cause))))
            .collect(),
        cost: trial.ran.cost + subject.module.words().len() as u64 * STEPS_FOR_A_WORD,
    })
}

/// Why a dispatch is kept. The earlier reasons get their contents first when a budget is short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merit {
    /// It shows a fault that none before it does.
    Fault,
    First,
    /// It reaches more code, and so many were kept before it for that.
    Reach(usize),
}

/// What a dispatch shows that none before it does.
#[derive(Clone, Copy)]
struct News {
    has_fault: bool,
    has_block: bool,
}

/// Gives the reason to keep one more dispatch, if there is one. It has no `news` if the simulator cannot run it.
fn merit(kept: &[Merit], news: Option<News>) -> Option<Merit> {
    // The first is kept anyway, so it counts for its reach even if it shows a fault.
    let for_faults = kept
        .iter()
        .skip(1)
        .filter(|&&it| it == Merit::Fault)
        .count();
    let for_reach = kept.len() - for_faults;
    match news {
        Some(news) if news.has_fault && for_faults < MOST_FOR_FAULTS => Some(Merit::Fault),
        _ if kept.is_empty() => Some(Merit::First),
        Some(news) => (news.has_block && for_reach < MOST_CASES).then_some(Merit::Reach(for_reach)),
        None => (for_reach < MOST_UNTRIED).then_some(Merit::Reach(for_reach)),
    }
}

/// Keeps the first, and the others that are worth it. The drafts lack their files, which `with_files` reads.
pub fn chosen<'a>(
    ordered: Vec<(Candidate<'a>, Draft)>,
    with_files: impl Fn(Candidate<'a>) -> Option<Draft>,
    subject: &Subject,
    evaluator: &Evaluator,
) -> Vec<(Merit, Candidate<'a>, Draft)> {
    let has_choice = ordered.len() > 1;
    let mut left = STEPS + STEPS_FOR_EACH * ordered.len() as u64;
    let mut blocks = HashSet::new();
    let mut faults = HashSet::new();
    let mut merits = Vec::new();
    let mut kept = Vec::new();
    for (candidate, draft) in ordered {
        let whole = has_choice.then(|| with_files(candidate)).flatten();
        let seen = whole.and_then(|whole| tried(&whole, subject, evaluator));
        let news = seen.as_ref().map(|seen| News {
            has_fault: grows(&mut faults, &seen.faults),
            has_block: grows(&mut blocks, &seen.blocks),
        });
        if let Some(merit) = merit(&merits, news) {
            merits.push(merit);
            kept.push((merit, candidate, draft));
        }
        match seen {
            Some(seen) if seen.cost > left => break,
            Some(seen) => left -= seen.cost,
            None if blocks.is_empty() && kept.len() == MOST_UNTRIED => break,
            None => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::Merit::*;
    use super::*;

    #[test]
    fn a_dispatch_is_kept_for_what_is_new_until_its_kind_is_full() {
        let news = |has_fault, has_block| {
            Some(News {
                has_fault,
                has_block,
            })
        };
        let reaching = [First, Reach(1), Reach(2), Reach(3)];
        let table: [(&[Merit], _, _); 10] = [
            (&[], news(false, false), Some(First)),
            (&[], news(true, true), Some(Fault)),
            (&[], None, Some(First)),
            (&[First], news(false, false), None),
            (&[Fault, Fault], news(false, true), Some(Reach(1))),
            (&[Fault; 5], news(true, false), None),
            (&reaching, news(false, true), None),
            (&reaching, news(true, true), Some(Fault)),
            (&[First], None, Some(Reach(1))),
            (&[First, Reach(1)], None, None),
        ];
        for (row, (kept, news, expected)) in table.into_iter().enumerate() {
            assert_eq!(merit(kept, news), expected, "row {row}");
        }
    }
}

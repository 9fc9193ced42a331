//! Which macros a text may read, in any branch and in any language.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::build::source::{directive, identifiers, without_comments};
use crate::build::template::Expansion;
use crate::support::digest::Digest;

/// Reads each distinct text once, and only when it is asked about.
#[derive(Default)]
pub struct Mentions(RefCell<Known>);

/// Both are by the digest of a text.
#[derive(Default)]
struct Known {
    parts: FxHashMap<Digest, [Rc<Words>; 2]>,
    words: FxHashMap<Digest, Rc<Words>>,
}

#[derive(Default)]
struct Words {
    /// All but the name that a `#define` gives.
    whole: FxHashSet<String>,
    /// Those before a `##`, and those after one.
    starts: FxHashSet<String>,
    ends: FxHashSet<String>,
}

impl Mentions {
    pub fn has(&self, expansion: &Expansion, name: &str) -> bool {
        let mut known = self.0.borrow_mut();
        let Known { parts, words } = &mut *known;
        // The variants of a plain shader differ only in the lines that spvkiln adds at the top.
        let parts = parts.entry(expansion.scan.exact).or_insert_with(|| {
            expansion.split_after_added_lines().map(|part| {
                let read = || Rc::new(Words::of(part));
                words.entry(Digest::of(part)).or_insert_with(read).clone()
            })
        });
        parts.iter().any(|words| words.has(name))
    }
}

impl Words {
    fn has(&self, name: &str) -> bool {
        self.whole.contains(name)
            || self.starts.iter().any(|start| name.starts_with(start))
            || self.ends.iter().any(|end| name.ends_with(end))
    }

    fn of(text: &str) -> Self {
        let mut words = Self::default();
        let code = without_comments(text);
        let mut whole = FxHashSet::default();
        for line in code.lines() {
            let is_definition = directive(line).is_some_and(|rest| rest.starts_with("define"));
            whole.extend(identifiers(line).skip(if is_definition { 2 } else { 0 }));
            for (at, _) in line
                .contains('#')
                .then(|| line.match_indices("##"))
                .into_iter()
                .flatten()
            {
                words
                    .starts
                    .extend(identifiers(&line[..at]).last().map(str::to_owned));
                words
                    .ends
                    .extend(identifiers(&line[at..]).next().map(str::to_owned));
            }
        }
        words.whole = whole.into_iter().map(str::to_owned).collect();
        words
    }
}

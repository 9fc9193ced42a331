//! Puts the chosen cases into a folder, within a budget, and replaces no file that is there.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::choice::{Candidate, Merit, chosen, ordered};
use super::draft::{Draft, Drafter};
use super::modules::{Known, Target};
use crate::manifest::Interface;
use crate::recorder::spool::{Miss, Setup, Span, Spool, Tally};
use crate::scenarios::builds::Builds;
use crate::scenarios::cases::Evaluator;
use crate::spirv::specialised::specialise_interface;
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;
use crate::support::files::write_whole;
use crate::support::{text, workers};

/// The folder for modules that no build holds.
pub const SAVED_MODULES: &str = "modules";
/// Past the budget, a case that must be kept has the contents only of resources as small as this.
const SMALL_BYTES: usize = 1024;

#[derive(Default)]
pub struct Recording {
    pub tally: Tally,
    pub pipelines: usize,
    /// The cases that were written, and those that the folder had.
    pub new: usize,
    pub known: usize,
    /// Of those that it had, the ones that expect other results than the device has now given.
    pub contradicted: Vec<PathBuf>,
    /// Of the new ones, those that lack some contents.
    pub partial: usize,
    pub over_budget: usize,
    pub bytes: usize,
    pub has_contents: bool,
    /// The variants that were dispatched.
    pub variants: BTreeSet<String>,
}

/// The dispatches of one pipeline.
struct Group<'a> {
    target: &'a Target,
    /// That of the target, with the pipeline's constants set.
    interface: OnceLock<Interface>,
    candidates: Vec<Candidate<'a>>,
}

/// A case that has been chosen. Its contents are read again when it is written, so that few are in memory at once.
struct Kept<'a> {
    group: &'a Group<'a>,
    candidate: Candidate<'a>,
    merit: Merit,
    cost: usize,
    /// What it takes with only small contents, if it must be kept. Otherwise it is 0.
    least_cost: usize,
    body: String,
}

impl<'a> Group<'a> {
    fn draft(
        &self,
        (spool, dispatch): Candidate,
        most_bytes: usize,
    ) -> Result<Result<Draft, Miss>, Diagnostic> {
        let subject = &self.target.subject;
        let interface = self.interface.get_or_init(|| {
            let mut interface = subject.variant.interface.clone();
            specialise_interface(
                &mut interface,
                &subject.module,
                &Vec::from_iter(dispatch.setup.constants.clone()),
            );
            interface
        });
        Drafter {
            target: self.target,
            interface,
            spool,
            dispatch,
            most_bytes,
        }
        .draft()
    }

    fn choose(&'a self, evaluator: &Evaluator) -> Result<(Vec<Kept<'a>>, Tally), Diagnostic> {
        let mut tally = Tally::default();
        let mut drafts = Vec::new();
        for &candidate in &self.candidates {
            match self.draft(candidate, usize::MAX)? {
                Ok(draft) => drafts.push((
                    candidate,
                    Draft {
                        files: BTreeMap::new(),
                        ..draft
                    },
                )),
                Err(miss) => tally.miss(miss),
            }
        }
        let with_files = |candidate| self.draft(candidate, usize::MAX).ok()?.ok();
        let chosen = chosen(ordered(drafts), with_files, &self.target.subject, evaluator);
        let mut kept = Vec::new();
        for (merit, candidate, draft) in chosen {
            let least_cost = match merit {
                Merit::Reach(_) => 0,
                _ => self.draft(candidate, SMALL_BYTES)?.map_or(0, |it| it.cost),
            };
            kept.push(Kept {
                group: self,
                candidate,
                merit,
                cost: draft.cost,
                least_cost,
                body: draft.body,
            });
        }
        Ok((kept, tally))
    }
}

impl Recording {
    /// `budget` is in bytes.
    pub fn write(
        spools: &[Spool],
        builds: &Builds,
        folder: &Path,
        budget: usize,
    ) -> Result<Self, Diagnostic> {
        let mut recording = Self::default();
        let known = Known::new(builds);
        let mut digests = HashMap::<(usize, Span), Digest>::new();
        let mut targets = HashMap::new();
        let mut by_pipeline = HashMap::<(Digest, &Setup), Vec<Candidate>>::new();
        for (number, spool) in spools.iter().enumerate() {
            recording.tally.add(&spool.tally);
            // A dispatch of no workgroups does nothing.
            for dispatch in spool
                .dispatches
                .iter()
                .filter(|dispatch| dispatch.groups.is_none_or(|groups| !groups.contains(&0)))
            {
                let digest = match digests.get(&(number, dispatch.module)) {
                    Some(&digest) => digest,
                    None => {
                        let bytes = spool.bytes(dispatch.module)?;
                        let digest = *digests
                            .entry((number, dispatch.module))
                            .or_insert(Digest::of(&bytes));
                        targets.entry(digest).or_insert_with(|| known.target(bytes));
                        digest
                    }
                };
                by_pipeline
                    .entry((digest, &dispatch.setup))
                    .or_default()
                    .push((spool, dispatch));
            }
        }
        let mut groups = Vec::new();
        for ((digest, _), candidates) in by_pipeline {
            match &targets[&digest] {
                Ok(target) => groups.push(Group {
                    target,
                    interface: OnceLock::new(),
                    candidates,
                }),
                Err(_) => candidates
                    .iter()
                    .for_each(|_| recording.tally.miss(Miss::NoModule)),
            }
        }
        recording.pipelines = groups.len();
        recording
            .variants
            .extend(groups.iter().flat_map(|group| group.target.names.clone()));
        // No expression is ever evaluated, so it starts no worker.
        let evaluator = Evaluator::new(Duration::ZERO);
        let mut kept = Vec::new();
        for outcome in workers::parallel_map(
            workers::default_count(),
            &Vec::from_iter(&groups),
            |group| group.choose(&evaluator),
        ) {
            let (more, tally) = outcome?;
            kept.extend(more);
            recording.tally.add(&tally);
        }
        kept.sort_by(|a, b| (a.merit, a.cost, &a.body).cmp(&(b.merit, b.cost, &b.body)));
        let modules = targets.values().flatten().flat_map(|it| &it.saved);
        let least = kept.iter().map(|case| case.least_cost);
        let taken = modules.map(Vec::len).chain(least).sum();
        recording.store(&kept, folder, budget.saturating_sub(taken))?;
        Ok(recording)
    }

    /// `room` is what the budget leaves for contents, and for the cases that may be left out.
    fn store(&mut self, kept: &[Kept], folder: &Path, mut room: usize) -> Result<(), Diagnostic> {
        let mut namesakes = BTreeMap::<Digest, usize>::new();
        for case in kept {
            let rest = room.checked_sub(case.cost.saturating_sub(case.least_cost));
            let fits = rest.is_some();
            room = rest.unwrap_or(room);
            if !fits && matches!(case.merit, Merit::Reach(_)) {
                self.over_budget += 1;
                continue;
            }
            let target = case.group.target;
            if let Ok(draft) = case
                .group
                .draft(case.candidate, if fits { usize::MAX } else { SMALL_BYTES })?
            {
                let count = namesakes
                    .entry(draft.signature)
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                let name = draft.signature.to_string()[..8].to_owned()
                    + &if *count > 1 {
                        format!("-{count}")
                    } else {
                        String::new()
                    };
                if let Some(bytes) = &target.saved {
                    self.add_file(
                        &folder
                            .join(SAVED_MODULES)
                            .join(format!("{}.spv", target.names[0])),
                        bytes,
                    )?;
                }
                let own = folder.join(&target.names[0]);
                let path = own.join(format!("{name}.test.yaml"));
                if path.symlink_metadata().is_ok() {
                    self.known += 1;
                    if text::read(&path).is_ok_and(|earlier| draft.contradicts(&name, &earlier)) {
                        self.contradicted.push(path);
                    }
                    continue;
                }
                // The case comes last, so that none is ever without its files.
                for (name, bytes) in &draft.files {
                    self.add_file(&own.join(name), bytes)?;
                }
                self.add_file(&path, draft.text(&name).as_bytes())?;
                self.new += 1;
                self.partial += usize::from(!draft.is_whole);
                self.has_contents |= draft.body.contains("\n  inputs:");
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
        if path.symlink_metadata().is_err() {
            self.bytes += bytes.len();
            write_whole(path, bytes)?;
        }
        Ok(())
    }
}

//! Tests a variant only if the cache does not know the result.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;
use serde_bytes::ByteBuf;

use super::kept::Kept;
use super::lines::{Line, Lines, SourceLines};
use super::outline::{Excerpt, Outliner};
use super::record::Record;
use super::tester::Tester;
use super::verdict::Policy;
use crate::dispatch::job::Job;
use crate::manifest::Variant;
use crate::scenarios::builds::Stored;
use crate::scenarios::cases::Case;
use crate::spirv::binary::Module;
use crate::support::cache::Cache;
use crate::support::digest::Digest;

pub struct Recall<'a> {
    cache: &'a Cache,
    /// What shapes the device's results, and its description does not tell.
    settings: Digest,
    /// Whether the job that failed must be given. Such a variant is run again.
    wants_failed_jobs: bool,
    outliner: Outliner,
    recalled: AtomicUsize,
}

/// One stage, with nothing that a comment changes.
#[derive(Serialize)]
struct Stage {
    variant: Variant,
    module: ByteBuf,
    excerpt: Option<Excerpt>,
}

impl<'a> Recall<'a> {
    pub fn new(cache: &'a Cache, settings: Digest, wants_failed_jobs: bool) -> Self {
        Self {
            cache,
            settings,
            wants_failed_jobs,
            outliner: Outliner::default(),
            recalled: AtomicUsize::new(0),
        }
    }

    /// How many results have come from the cache.
    pub fn count(&self) -> usize {
        self.recalled.load(Ordering::Relaxed)
    }

    /// Gives what [`Tester::test`] does.
    pub fn test(
        &self,
        tester: &Tester,
        variant: &Variant,
        stored: Stored,
        cases: &[&Case],
    ) -> (Record, Option<Job>) {
        let Some((key, lines)) = self.key(tester, variant, stored, cases) else {
            return tester.test(variant, stored, cases);
        };
        let kept = self
            .cache
            .get::<Kept>(key)
            .filter(|kept| !(self.wants_failed_jobs && kept.has_failed_job));
        let (facts, journal) = if let Some(kept) = kept {
            self.recalled.fetch_add(1, Ordering::Relaxed);
            kept.observed(&lines, cases)
        } else {
            let (facts, journal) = tester.observe(variant, stored, cases);
            if let Some(kept) = Kept::of(&facts, &journal, &lines, cases) {
                self.cache.put(key, &kept);
            }
            (facts, journal)
        };
        tester.conclude(stored, facts, journal)
    }

    /// Covers all that a result depends on, and also gives the lines that it may name. There is none for a comparison,
    /// nor where an input cannot be read, which the run then reports.
    fn key(
        &self,
        tester: &Tester,
        variant: &Variant,
        stored: Stored,
        cases: &[&Case],
    ) -> Option<(Digest, Vec<Line>)> {
        // Each field is named, so that a new one must find its way into the key.
        let Tester {
            executor,
            reference_executor: None,
            others: None,
            evaluator: _,
            policy:
                Policy {
                    deny_warnings: _,
                    allowed,
                    baseline,
                    accepts_all,
                },
            sources,
            tries_other_subgroup_sizes,
            runs_only_cases,
            coverage: _,
        } = tester
        else {
            return None;
        };
        if matches!(self.cache, Cache::KeepsNothing) {
            return None;
        }
        let mut lines = Vec::new();
        let mut stages = Vec::new();
        for (variant, stored) in stored.earlier().chain([(variant, stored)]) {
            stages.push(self.stage(variant, stored, *sources, &mut lines)?);
        }
        let cases = cases
            .iter()
            .map(|case| case.digest())
            .collect::<Option<Vec<_>>>()?;
        let baseline = baseline.about(
            |template| template == variant.template,
            |name| name == variant.name,
        );
        let flags = (
            self.settings,
            tries_other_subgroup_sizes,
            runs_only_cases,
            allowed,
            accepts_all,
        );
        Some((
            Digest::of_fields(&("verdict", executor.device(), flags, baseline, stages, cases)),
            lines,
        ))
    }

    fn stage(
        &self,
        variant: &Variant,
        stored: Stored,
        sources: Option<&dyn SourceLines>,
        lines: &mut Vec<Line>,
    ) -> Option<Stage> {
        let bytes = stored.read().ok()?;
        let (module, excerpt) = match sources {
            Some(sources) => {
                let outline = self.outliner.outline(
                    &Module::from_bytes(&bytes).ok()?,
                    &variant.name,
                    sources,
                )?;
                lines.extend(outline.lines);
                (outline.module.to_bytes(), Some(outline.excerpt))
            }
            None => {
                lines.push(Lines::stand_in(variant));
                (bytes.into_owned(), None)
            }
        };
        let mut variant = Variant {
            size: 0,
            sha256: Digest::default(),
            ..variant.clone()
        };
        variant.forget_comments();
        Some(Stage {
            variant,
            module: module.into(),
            excerpt,
        })
    }
}

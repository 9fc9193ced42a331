//! Shares variants among the workers.
//!
//! Variants are translated first. Then each distinct module is finished once, the largest first, so that
//! no core is left waiting for a late long job. An error stops no other variant, so the cache keeps them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::explain;
use crate::build::context::BuildContext;
use crate::build::context::jobs::{CompilerJob, Finishing, Translating};
use crate::build::expand::VariantSources;
use crate::build::toolchain::{Finish, Finished, Remarks, TranslateError};
use crate::manifest::target::Optimization;
use crate::manifest::{Fallback, Interface};
use crate::spirv::binary::Module;
use crate::support::diagnostic::{Diagnostic, Hint};
use crate::support::digest::Digest;
use crate::support::workers::{Death, Worker};

/// Once so many templates have run into a limit, no further variant is compiled. They may all share the cause.
const MOST_STALLED: usize = 4;

/// What the cache keeps of a translation.
#[derive(Serialize, Deserialize)]
struct Translation {
    module: Digest,
    interface: Interface,
    warnings: Vec<TranslateError>,
}

/// What the cache keeps of a finished module.
#[derive(Clone, Serialize, Deserialize)]
pub struct Product {
    pub bytes: Arc<serde_bytes::ByteBuf>,
    pub sha256: Digest,
    pub remarks: Remarks,
    /// The limit that an optimiser ran into. With a higher one, it gets another try.
    gave_up_after: Option<Duration>,
}

enum State {
    Cached(Product),
    /// Translated anew, to a module that has been finished before.
    Known(Product),
    Waiting(Digest, Module),
}

pub struct Made {
    pub interface: Interface,
    pub warnings: Vec<TranslateError>,
    pub product: Product,
    pub cached: bool,
}

pub struct Batches<'a> {
    context: &'a BuildContext<'a>,
    /// The templates that have run into a limit. Their other variants might each take as long.
    stalled: Mutex<HashSet<String>>,
}

/// Why a variant has no module.
pub enum Miss {
    Failed(Diagnostic),
    NotTried,
}

type Attempt<T> = Result<T, Miss>;

impl<'a> Batches<'a> {
    pub fn new(context: &'a BuildContext) -> Self {
        Self {
            context,
            stalled: Mutex::default(),
        }
    }

    pub fn run(&self, jobs: &[(usize, VariantSources)]) -> Vec<Attempt<Made>> {
        let BuildContext { pool, timeline, .. } = self.context;
        timeline.begin("compiling", jobs.len());
        let translated = pool.map(jobs, |worker, (_, sources)| {
            let attempt = self.translate(worker, sources);
            timeline.advance();
            attempt
        });

        let mut waiting: Vec<(&VariantSources, Digest, &Module)> = Vec::new();
        for ((_, sources), attempt) in jobs.iter().zip(&translated) {
            if let Ok((_, State::Waiting(key, module))) = attempt {
                waiting.push((sources, *key, module));
            }
        }
        waiting.sort_by_key(|(_, key, module)| (std::cmp::Reverse(module.words().len()), *key));
        waiting.dedup_by_key(|(_, key, _)| *key);
        timeline.begin("optimising", waiting.len());
        let products: HashMap<Digest, Result<Product, Diagnostic>> =
            HashMap::from_iter(pool.map(&waiting, |worker, &(sources, key, module)| {
                let attempt = self.finish(worker, sources, key, module);
                timeline.advance();
                (key, attempt)
            }));

        let made =
            |((_, sources), attempt): (&(usize, VariantSources), Attempt<(Translation, State)>)| {
                let (
                    Translation {
                        interface,
                        warnings,
                        ..
                    },
                    state,
                ) = attempt?;
                let cached = matches!(state, State::Cached(_));
                let product = match state {
                    State::Cached(product) | State::Known(product) => product,
                    State::Waiting(key, _) => products[&key].clone().map_err(|error| {
                        Miss::Failed(
                            error
                                .at(explain::template(sources))
                                .in_variant(&sources.variant.label),
                        )
                    })?,
                };
                Ok(Made {
                    interface,
                    warnings,
                    product,
                    cached,
                })
            };
        jobs.iter().zip(translated).map(made).collect()
    }

    fn translate(
        &self,
        worker: &mut Worker,
        sources: &VariantSources,
    ) -> Attempt<(Translation, State)> {
        let cache = &self.context.cache;
        let input = sources.compiler_input();
        let key = sources.translation_key(&input);
        if let Some(known) = key.and_then(|key| cache.get::<Translation>(key))
            && let Some(product) = self.cached_product(sources.finishing_key(known.module))
        {
            return Ok((known, State::Cached(product)));
        }
        let template = &sources.unit.template.name;
        let stalled = || self.stalled.lock().expect("nothing panics under this lock");
        if stalled().len() >= MOST_STALLED || stalled().contains(template) {
            return Err(Miss::NotTried);
        }
        let request = CompilerJob::Translate(input, self.context.compile_limit);
        let reply: Result<Translating, Death> = self.call(worker, sources, request);
        let met_limit = match &reply {
            Ok(outcome) => outcome.as_ref().is_err_and(TranslateError::is_time_out),
            Err(death) => matches!(death, Death::TimedOut(_) | Death::OutOfMemory),
        };
        if met_limit {
            stalled().insert(template.clone());
        }
        let translated = reply
            .map_err(|death| {
                died("the compiler", &death)
                    .at(explain::template(sources))
                    .in_variant(&sources.variant.label)
            })
            .and_then(|outcome| outcome.map_err(|error| explain::translate_error(sources, &error)))
            .map_err(Miss::Failed)?;
        let translation = Translation {
            module: Digest::of(translated.module.to_bytes()),
            interface: translated.interface,
            warnings: translated.warnings,
        };
        if let Some(key) = key {
            cache.put(key, &translation);
        }
        let key = sources.finishing_key(translation.module);
        let state = self
            .cached_product(key)
            .map_or(State::Waiting(key, translated.module), State::Known);
        Ok((translation, state))
    }

    fn cached_product(&self, key: Digest) -> Option<Product> {
        let product: Product = self.context.cache.get(key)?;
        let has_more_time = product
            .gave_up_after
            .is_some_and(|limit| limit < self.context.compile_limit);
        (!has_more_time).then_some(product)
    }

    /// The error has no place yet, since several variants may share the module.
    fn finish(
        &self,
        worker: &mut Worker,
        sources: &VariantSources,
        key: Digest,
        module: &Module,
    ) -> Result<Product, Diagnostic> {
        let how = &sources.variant.finish;
        let limit = self.context.compile_limit;
        let mut attempt = |how: &Finish| -> Result<Finishing, Death> {
            self.call(
                worker,
                sources,
                CompilerJob::Finish(Cow::Borrowed(module), Cow::Borrowed(how), limit),
            )
        };
        let reply = match attempt(how) {
            Err(death)
                if how.optimization != Optimization::None
                    && !matches!(death, Death::NotStarted(_)) =>
            {
                let unoptimised = Finish {
                    optimization: Optimization::None,
                    ..how.clone()
                };
                let mut reply = attempt(&unoptimised);
                if let Ok(Ok(Finished { remarks, .. })) = &mut reply {
                    remarks.fallback = Some(Fallback {
                        requested: how.optimization,
                        reason: setback(&death),
                    });
                    remarks.timed_out = matches!(death, Death::TimedOut(_));
                }
                reply
            }
            reply => reply,
        };
        let Finished { module, remarks } = reply
            .map_err(|death| died("the validator", &death))?
            .map_err(Diagnostic::new)?;
        let bytes = module.to_bytes();
        let product = Product {
            sha256: Digest::of(&bytes),
            bytes: Arc::new(bytes.into()),
            gave_up_after: remarks.timed_out.then_some(limit),
            remarks,
        };
        self.context.cache.put(key, &product);
        Ok(product)
    }

    fn call<Reply: DeserializeOwned>(
        &self,
        worker: &mut Worker,
        sources: &VariantSources,
        request: CompilerJob,
    ) -> Result<Reply, Death> {
        let BuildContext {
            timeline,
            compile_limit,
            ..
        } = self.context;
        let half = match request {
            CompilerJob::Finish(..) => "finish",
            _ => "translate",
        };
        timeline.record(half, &sources.variant.name, Some(worker.number), || {
            worker.compute(&request, *compile_limit)
        })
    }
}

fn died(who: &str, death: &Death) -> Diagnostic {
    let error = Diagnostic::new(format!("{who} {death}"));
    match death {
        Death::TimedOut(_) => error.hint(Hint::RaiseCompileTimeout),
        _ => error,
    }
}

/// This reaches the manifest, so it leaves out how a crash ended, which may differ between runs.
fn setback(death: &Death) -> String {
    match death {
        Death::Crashed(_) | Death::GaveUp(_) => "the optimiser crashed".into(),
        _ => format!("the optimiser {death}"),
    }
}

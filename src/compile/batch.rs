//! Shares variants among the workers.
//!
//! Variants are translated first. Then each distinct module is finished once, the largest first, so that
//! no core is left waiting for a late long job. An error stops no other variant, so the cache keeps them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::explain;
use crate::context::BuildContext;
use crate::context::jobs::{CompilerJob, Finishing, Translating};
use crate::diagnostic::{Diagnostic, Hint};
use crate::digest::Digest;
use crate::expand::VariantSources;
use crate::manifest::Interface;
use crate::spirv::binary::Module;
use crate::toolchain::{Finished, MOST_TOOL_RUNS, Remarks, TranslateError};
use crate::workers::{Death, Worker};

/// An external program is stopped by its worker; the parent steps in when that fails.
const EXTERNAL_GRACE: Duration = Duration::from_secs(5);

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
    /// Set when a worker dies: the other variants of a shader that hangs would each take the whole limit.
    stopped: AtomicBool,
}

/// `None` is a job that was not tried, because another has failed.
type Attempt<T> = Result<T, Option<Diagnostic>>;

impl<'a> Batches<'a> {
    pub fn new(context: &'a BuildContext) -> Self {
        Self {
            context,
            stopped: AtomicBool::new(false),
        }
    }

    pub fn run(&self, jobs: &[(usize, VariantSources)]) -> Vec<Attempt<Made>> {
        let BuildContext {
            pool,
            timeline,
            cache,
            ..
        } = self.context;
        timeline.begin("compiling", jobs.len());
        let translated = pool.map(jobs, |worker, (_, sources)| {
            let attempt = self.translate(worker, sources);
            timeline.advance();
            attempt
        });
        if !cache.keeps() && translated.iter().any(Result::is_err) {
            self.stopped.store(true, Ordering::Relaxed);
        }

        let mut waiting: Vec<(&VariantSources, Digest, &Module)> = Vec::new();
        for ((_, sources), attempt) in jobs.iter().zip(&translated) {
            if let Ok((_, State::Waiting(key, module))) = attempt {
                waiting.push((sources, *key, module));
            }
        }
        waiting.sort_by_key(|(_, key, module)| (std::cmp::Reverse(module.words().len()), *key));
        waiting.dedup_by_key(|(_, key, _)| *key);
        timeline.begin("optimising", waiting.len());
        let mut products: HashMap<Digest, Attempt<Product>> =
            HashMap::from_iter(pool.map(&waiting, |worker, &(sources, key, module)| {
                let attempt = self.finish(worker, sources, key, module);
                timeline.advance();
                (key, attempt)
            }));

        let made = |attempt: Attempt<(Translation, State)>| {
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
                // A module's error is reported once.
                State::Waiting(key, _) => match products.get_mut(&key).ok_or(None)? {
                    Ok(product) => product.clone(),
                    Err(error) => return Err(error.take()),
                },
            };
            Ok(Made {
                interface,
                warnings,
                product,
                cached,
            })
        };
        translated.into_iter().map(made).collect()
    }

    fn translate(
        &self,
        worker: &mut Worker,
        sources: &VariantSources,
    ) -> Attempt<(Translation, State)> {
        let cache = &self.context.cache;
        let input = sources.compiler_input();
        let key = sources.translation_key(&input);
        if let Some(known) = cache.get::<Translation>(key)
            && let Some(product) = cache.get(sources.finishing_key(known.module))
        {
            return Ok((known, State::Cached(product)));
        }
        let reply: Translating = self.call(
            worker,
            sources,
            CompilerJob::Translate(input, self.context.compile_limit),
        )?;
        let translated = reply.map_err(|error| explain::translate_error(sources, &error))?;
        let translation = Translation {
            module: Digest::of(translated.module.to_bytes()),
            interface: translated.interface,
            warnings: translated.warnings,
        };
        cache.put(key, &translation);
        let key = sources.finishing_key(translation.module);
        Ok((
            translation,
            cache
                .get(key)
                .map_or(State::Waiting(key, translated.module), State::Known),
        ))
    }

    fn finish(
        &self,
        worker: &mut Worker,
        sources: &VariantSources,
        key: Digest,
        module: &Module,
    ) -> Attempt<Product> {
        let request = CompilerJob::Finish(
            Cow::Borrowed(module),
            Cow::Borrowed(&sources.variant.finish),
            self.context.compile_limit,
        );
        let reply: Finishing = self.call(worker, sources, request)?;
        let Finished { module, remarks } = reply.map_err(|cause| explain::about(sources, cause))?;
        let bytes = module.to_bytes();
        let product = Product {
            sha256: Digest::of(&bytes),
            bytes: Arc::new(bytes.into()),
            remarks,
        };
        self.context.cache.put(key, &product);
        Ok(product)
    }

    fn call<T: DeserializeOwned, E: DeserializeOwned>(
        &self,
        worker: &mut Worker,
        sources: &VariantSources,
        request: CompilerJob,
    ) -> Attempt<Result<T, E>> {
        if self.stopped.load(Ordering::Relaxed) {
            return Err(None);
        }
        let BuildContext {
            timeline,
            compile_limit,
            ..
        } = self.context;
        let is_finishing = matches!(request, CompilerJob::Finish(..));
        let half = if is_finishing { "finish" } else { "translate" };
        // Each run of a tool gets the whole limit, and the worker must live to stop it.
        let limit = match sources.variant.tools(is_finishing).next() {
            Some(_) => compile_limit
                .saturating_mul(MOST_TOOL_RUNS)
                .saturating_add(EXTERNAL_GRACE),
            None => *compile_limit,
        };
        let started = timeline.elapsed();
        let reply: Result<Result<T, E>, Death> =
            timeline.record(half, &sources.variant.name, Some(worker.number), || {
                worker.call(&request, limit)
            });
        // Only a job with an error to show may stop the others.
        let stops = match &reply {
            Ok(Ok(_)) => false,
            Ok(Err(_)) => timeline.elapsed() - started >= *compile_limit,
            Err(_) => true,
        };
        self.stopped.fetch_or(stops, Ordering::Relaxed);
        reply.map_err(|death| {
            let who = if is_finishing {
                "the optimiser or validator"
            } else {
                "the compiler"
            };
            let mut error = explain::about(sources, format!("{who} {death}"));
            if let Death::TimedOut(_) = death {
                error = error.hint(Hint::RaiseCompileTimeout);
            }
            if is_finishing {
                error =
                    error.note("the parameter `OPTIMIZE: none` keeps a variant from the optimiser");
            }
            Some(error)
        })
    }
}

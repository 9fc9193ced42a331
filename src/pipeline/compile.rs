//! The second step: from units to modules, each unit with its part of the manifest.
//!
//! Variants are translated first, so that errors come early. Then each distinct module is finished
//! once, the largest first, so that no core is left waiting for a late long job.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::jobs::Request;
use super::unit::Closure;
use super::{Unit, Workshop, explain};
use crate::compile::{self, Finished, MOST_TOOL_RUNS, Translated};
use crate::diagnostic::{Diagnostic, Failure, Result};
use crate::digest::Digest;
use crate::manifest::{self, Fallback, Interface, LeftOut, Needs};
use crate::spirv::{Module, add_feature};
use crate::target::{Optimization, Stage};
use crate::workers::{Death, Worker};

/// Unoptimised modules wait in memory between the halves, so a large build goes in batches.
const BATCH: usize = 2048;
/// An external program is stopped by its worker; the parent steps in when that fails.
const EXTERNAL_GRACE: Duration = Duration::from_secs(5);

/// One template's share of a build.
#[derive(Serialize, Deserialize)]
pub struct Fragment {
    pub template: manifest::Template,
    pub variants: Vec<(manifest::Variant, Arc<serde_bytes::ByteBuf>)>,
    pub left_out: Vec<LeftOut>,
    /// The digests of the external programs that were used.
    pub tools: BTreeMap<String, String>,
    /// How many of `variants` came from the cache. Not stored, since it must reach no output.
    #[serde(skip)]
    pub cached: usize,
}

/// What the cache keeps of a translation.
#[derive(Serialize, Deserialize)]
struct Translation {
    module: Digest,
    interface: Interface,
}

/// What the cache keeps of a finished module.
#[derive(Clone, Serialize, Deserialize)]
struct Product {
    bytes: Arc<serde_bytes::ByteBuf>,
    sha256: Digest,
    needs: Needs,
    fallback: Option<Fallback>,
}

enum State {
    Cached(Product),
    /// Translated anew, to a module that has been finished before.
    Known(Product),
    Waiting(Digest, Module),
}

/// One fragment for each unit, in order.
pub fn compile(units: &[Unit], workshop: &Workshop) -> Result<Vec<Fragment>> {
    let empty = |unit: &Unit| Fragment {
        template: unit.template.clone(),
        variants: Vec::new(),
        left_out: Vec::new(),
        tools: BTreeMap::new(),
        cached: 0,
    };
    let mut fragments: Vec<Fragment> = units.iter().map(empty).collect();
    let numbered = units.iter().enumerate().flat_map(|(number, unit)| {
        unit.variants.iter().map(move |variant| (number, Closure::new(unit, variant)))
    });
    let jobs: Vec<(usize, Closure)> = numbered.collect();
    let run = Run { workshop, stopped: AtomicBool::new(false) };
    let mut misfits = explain::Misfits::default();
    for batch in jobs.chunks(BATCH) {
        for ((number, closure), (variant, bytes, cached)) in batch.iter().zip(run.batch(batch)?) {
            let fragment = &mut fragments[*number];
            match misfits.check(closure, &variant) {
                Some(left_out) => fragment.left_out.push(left_out),
                None => {
                    let tools = closure.variant.tools();
                    fragment
                        .tools
                        .extend(tools.map(|tool| (tool.kind.to_string(), format!("sha256:{}", tool.digest))));
                    fragment.cached += usize::from(cached);
                    fragment.variants.push((variant, bytes));
                }
            }
        }
    }
    Failure::check(misfits.errors(workshop)).map(|()| fragments)
}

struct Run<'a> {
    workshop: &'a Workshop<'a>,
    /// Set when a worker dies: the other variants of a shader that hangs would each take the whole limit.
    stopped: AtomicBool,
}

/// `None` is a job that was not tried, because another has failed.
type Attempt<T> = Result<T, Option<Diagnostic>>;

fn all<T>(attempts: Vec<Attempt<T>>) -> Result<Vec<T>> {
    let mut errors = Vec::new();
    let done = attempts
        .into_iter()
        .filter_map(|attempt| attempt.map_err(|error| errors.extend(error)).ok())
        .collect();
    Failure::check(errors).map(|()| done)
}

impl Run<'_> {
    fn batch(
        &self,
        jobs: &[(usize, Closure)],
    ) -> Result<Vec<(manifest::Variant, Arc<serde_bytes::ByteBuf>, bool)>> {
        let Workshop { pool, timeline, .. } = self.workshop;
        timeline.begin("compiling", jobs.len());
        let translated = all(pool.map(jobs, |worker, (_, closure)| {
            let attempt = self.translate(worker, closure);
            timeline.advance();
            attempt
        }))?;

        let mut waiting: Vec<(&Closure, Digest, &Module)> = Vec::new();
        for ((_, closure), (_, state)) in jobs.iter().zip(&translated) {
            if let State::Waiting(key, module) = state {
                waiting.push((closure, *key, module));
            }
        }
        waiting.sort_by_key(|(_, key, module)| (std::cmp::Reverse(module.words().len()), *key));
        waiting.dedup_by_key(|(_, key, _)| *key);
        timeline.begin("optimising", waiting.len());
        let products: HashMap<Digest, Product> =
            HashMap::from_iter(all(pool.map(&waiting, |worker, &(closure, key, module)| {
                let attempt = self.finish(worker, closure, key, module).map(|product| (key, product));
                timeline.advance();
                attempt
            }))?);

        let described = jobs.iter().zip(translated).map(|((_, closure), (interface, state))| {
            let cached = matches!(state, State::Cached(_));
            let product = match state {
                State::Cached(product) | State::Known(product) => product,
                State::Waiting(key, _) => products[&key].clone(),
            };
            if let Some(fallback) = &product.fallback {
                let warning = Diagnostic::new(format!("left unoptimised, because {}", fallback.reason));
                self.workshop.warn(warning.at(explain::template(closure)).in_variant(&closure.variant.label));
            }
            let bytes = product.bytes.clone();
            (describe(closure, interface, product), bytes, cached)
        });
        Ok(described.collect())
    }

    fn translate(&self, worker: &mut Worker, closure: &Closure) -> Attempt<(Interface, State)> {
        let cache = &self.workshop.cache;
        let program = closure.program();
        let key = closure.translation_key(&program);
        if let Some(known) = cache.get::<Translation>(key)
            && let Some(product) = cache.get(closure.finishing_key(known.module))
        {
            return Ok((known.interface, State::Cached(product)));
        }
        let reply: Result<Translated, compile::Error> = self.call(
            worker,
            closure,
            "translate",
            Request::Translate(program, self.workshop.compile_limit),
        )?;
        let translated = reply.map_err(|error| explain::compile_error(closure, &error))?;
        let translation =
            Translation { module: Digest::of(translated.module.to_bytes()), interface: translated.interface };
        cache.put(key, &translation);
        let key = closure.finishing_key(translation.module);
        Ok((
            translation.interface,
            cache.get(key).map_or(State::Waiting(key, translated.module), State::Known),
        ))
    }

    fn finish(
        &self,
        worker: &mut Worker,
        closure: &Closure,
        key: Digest,
        module: &Module,
    ) -> Attempt<Product> {
        let request = Request::Finish(
            Cow::Borrowed(module),
            Cow::Borrowed(&closure.variant.finish),
            self.workshop.compile_limit,
        );
        let reply: Result<Finished, String> = self.call(worker, closure, "finish", request)?;
        let Finished { module, needs, fallback } =
            reply.map_err(|cause| explain::compile_error(closure, &cause.into()))?;
        let bytes = module.to_bytes();
        let product = Product { sha256: Digest::of(&bytes), bytes: Arc::new(bytes.into()), needs, fallback };
        self.workshop.cache.put(key, &product);
        Ok(product)
    }

    fn call<T: DeserializeOwned, E: DeserializeOwned>(
        &self,
        worker: &mut Worker,
        closure: &Closure,
        half: &'static str,
        request: Request,
    ) -> Attempt<Result<T, E>> {
        if self.stopped.load(Ordering::Relaxed) {
            return Err(None);
        }
        let Workshop { timeline, compile_limit, .. } = self.workshop;
        // Each run of a tool gets the whole limit, and the worker must live to stop it.
        let limit = match closure.variant.tools().next() {
            Some(_) => compile_limit.saturating_mul(MOST_TOOL_RUNS).saturating_add(EXTERNAL_GRACE),
            None => *compile_limit,
        };
        let started = timeline.elapsed();
        let reply: Result<Result<T, E>, Death> =
            timeline
                .record(half, &closure.variant.name, Some(worker.number), || worker.call(&request, limit));
        // Only a job with an error to show may stop the others.
        let stops = match &reply {
            Ok(Ok(_)) => false,
            Ok(Err(_)) => timeline.elapsed() - started >= *compile_limit,
            Err(_) => true,
        };
        self.stopped.fetch_or(stops, Ordering::Relaxed);
        reply.map_err(|death| {
            let who = if half == "finish" { "the optimiser or validator" } else { "the compiler" };
            let mut error = explain::compile_error(closure, &format!("{who} {death}").into());
            error.notes.extend(
                matches!(death, Death::TimedOut(_)).then(|| "--compile-timeout raises the limit".to_owned()),
            );
            error.notes.extend(
                (half == "finish")
                    .then(|| "the parameter `OPTIMIZE: none` keeps a variant from the optimiser".to_owned()),
            );
            Some(error)
        })
    }
}

fn describe(closure: &Closure, interface: Interface, product: Product) -> manifest::Variant {
    let planned = closure.variant;
    let mut variant = manifest::Variant {
        name: planned.name.clone(),
        template: closure.unit.template.name.clone(),
        family: planned.family.clone(),
        parameters: planned.parameters.clone(),
        stage: interface.entry_points.first().map_or(Stage::Compute, |entry| entry.stage),
        target_env: planned.finish.target,
        optimization: if product.fallback.is_some() {
            Optimization::None
        } else {
            planned.finish.optimization
        },
        fallback: product.fallback,
        path: manifest::Variant::path_of(&planned.name),
        size: product.bytes.len(),
        sha256: product.sha256,
        interface,
        needs: product.needs,
        required_subgroup_size: planned.subgroup_size,
        metadata: planned.metadata.clone(),
        options: planned.options.clone(),
        sources: closure.sources(),
    };
    if planned.subgroup_size.is_some() {
        add_feature(&mut variant.needs, "subgroupSizeControl", variant.target_env);
    }
    variant
}

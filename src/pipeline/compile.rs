//! The second step: from units to modules, each unit with its part of the manifest.
//!
//! Variants are translated first. Then each distinct module is finished once, the largest first, so that
//! no core is left waiting for a late long job. An error stops no other variant, so the cache keeps them.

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
use crate::compile::{self, Finished, MOST_TOOL_RUNS, Remarks, Translated};
use crate::diagnostic::{Diagnostic, Failure, Result};
use crate::digest::Digest;
use crate::manifest::{self, Interface, LeftOut};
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
    remarks: Remarks,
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
    let (mut misfits, mut errors) = (explain::Misfits::default(), Vec::new());
    for batch in jobs.chunks(BATCH) {
        for ((number, closure), attempt) in batch.iter().zip(run.batch(batch)) {
            let Ok(Made { interface, product, cached }) = attempt.map_err(|error| errors.extend(error))
            else {
                continue;
            };
            explain::warn_of_module(closure, &interface, &product.remarks, workshop);
            let (fragment, bytes) = (&mut fragments[*number], product.bytes.clone());
            let tools = closure.variant.tools(product.remarks.too_new.is_some() && product.remarks.validated);
            let variant = describe(closure, interface, product);
            match misfits.check(closure, &variant) {
                Some(left_out) => fragment.left_out.push(left_out),
                None => {
                    fragment
                        .tools
                        .extend(tools.map(|tool| (tool.kind.to_string(), format!("sha256:{}", tool.digest))));
                    fragment.cached += usize::from(cached);
                    fragment.variants.push((variant, bytes));
                }
            }
        }
    }
    Failure::check(errors)?;
    Failure::check(misfits.errors(workshop)).map(|()| fragments)
}

struct Made {
    interface: Interface,
    product: Product,
    cached: bool,
}

struct Run<'a> {
    workshop: &'a Workshop<'a>,
    /// Set when a worker dies: the other variants of a shader that hangs would each take the whole limit.
    stopped: AtomicBool,
}

/// `None` is a job that was not tried, because another has failed.
type Attempt<T> = Result<T, Option<Diagnostic>>;

impl Run<'_> {
    fn batch(&self, jobs: &[(usize, Closure)]) -> Vec<Attempt<Made>> {
        let Workshop { pool, timeline, cache, .. } = self.workshop;
        timeline.begin("compiling", jobs.len());
        let translated = pool.map(jobs, |worker, (_, closure)| {
            let attempt = self.translate(worker, closure);
            timeline.advance();
            attempt
        });
        if !cache.keeps() && translated.iter().any(Result::is_err) {
            self.stopped.store(true, Ordering::Relaxed);
        }

        let mut waiting: Vec<(&Closure, Digest, &Module)> = Vec::new();
        for ((_, closure), attempt) in jobs.iter().zip(&translated) {
            if let Ok((_, State::Waiting(key, module))) = attempt {
                waiting.push((closure, *key, module));
            }
        }
        waiting.sort_by_key(|(_, key, module)| (std::cmp::Reverse(module.words().len()), *key));
        waiting.dedup_by_key(|(_, key, _)| *key);
        timeline.begin("optimising", waiting.len());
        let mut products: HashMap<Digest, Attempt<Product>> =
            HashMap::from_iter(pool.map(&waiting, |worker, &(closure, key, module)| {
                let attempt = self.finish(worker, closure, key, module);
                timeline.advance();
                (key, attempt)
            }));

        let made = |attempt: Attempt<(Interface, State)>| {
            let (interface, state) = attempt?;
            let cached = matches!(state, State::Cached(_));
            let product = match state {
                State::Cached(product) | State::Known(product) => product,
                // A module's error is reported once.
                State::Waiting(key, _) => match products.get_mut(&key).ok_or(None)? {
                    Ok(product) => product.clone(),
                    Err(error) => return Err(error.take()),
                },
            };
            Ok(Made { interface, product, cached })
        };
        translated.into_iter().map(made).collect()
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
        let Finished { module, remarks } =
            reply.map_err(|cause| explain::compile_error(closure, &cause.into()))?;
        let bytes = module.to_bytes();
        let product = Product { sha256: Digest::of(&bytes), bytes: Arc::new(bytes.into()), remarks };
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
        let limit = match closure.variant.tools(half == "finish").next() {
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
    let (planned, Remarks { needs, fallback, validated, .. }) = (closure.variant, product.remarks);
    let mut variant = manifest::Variant {
        name: planned.name.clone(),
        template: closure.unit.template.name.clone(),
        family: planned.family.clone(),
        parameters: planned.parameters.clone(),
        stage: interface.entry_points.first().map_or(Stage::Compute, |entry| entry.stage),
        target_env: planned.finish.target,
        optimization: if fallback.is_some() { Optimization::None } else { planned.finish.optimization },
        fallback,
        validated,
        path: manifest::Variant::path_of(&planned.name),
        size: product.bytes.len(),
        sha256: product.sha256,
        interface,
        needs,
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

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
use zerocopy::IntoBytes;

use super::history::{History, Record};
use super::{explain, keys};
use crate::build::context::BuildContext;
use crate::build::context::jobs::{CompilerJob, Finishing, Translating};
use crate::build::expand::{Unit, VariantSources};
use crate::build::preprocess::{Preprocessor, Pruned};
use crate::build::toolchain::{
    CompilerInput, Finish, Finished, Remarks, TranslateError, Translated,
};
use crate::manifest::target::{DebugInfo, Optimization};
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
    /// Why it was compiled; `None` if it came from the cache.
    pub reason: Option<String>,
}

pub struct Batches<'a> {
    context: &'a BuildContext<'a>,
    /// The templates that have run into a limit. Their other variants might each take as long.
    stalled: Mutex<HashSet<String>>,
    history: History,
    /// Those that no thread is using.
    preprocessors: Mutex<Vec<Preprocessor>>,
}

/// Why a variant has no module.
pub enum Miss {
    Failed(Diagnostic),
    NotTried,
}

type Attempt<T> = Result<T, Miss>;

/// A translation, with the key under which the cache keeps it.
struct Found {
    key: Option<Digest>,
    translation: Translation,
    state: State,
}

impl<'a> Batches<'a> {
    pub fn new(units: &[Unit], context: &'a BuildContext) -> Self {
        Self {
            context,
            stalled: Mutex::default(),
            history: History::read(units, &context.cache),
            preprocessors: Mutex::default(),
        }
    }

    pub fn end(self) {
        self.history.write(&self.context.cache);
    }

    pub fn run(&self, jobs: &[(usize, VariantSources)]) -> Vec<Attempt<Made>> {
        let BuildContext { pool, timeline, .. } = self.context;
        timeline.begin("compiling", jobs.len());
        let translated = pool.map(jobs, |worker, (unit, sources)| {
            let attempt = self.translate(worker, *unit, sources);
            timeline.advance();
            attempt
        });

        let mut waiting: Vec<(&VariantSources, Digest, &Module)> = Vec::new();
        for ((_, sources), attempt) in jobs.iter().zip(&translated) {
            if let Ok((
                Found {
                    state: State::Waiting(key, module),
                    ..
                },
                _,
            )) = attempt
            {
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

        let made = |((_, sources), attempt): (&(usize, VariantSources), Attempt<(Found, _)>)| {
            let (found, reason) = attempt?;
            let product = match found.state {
                State::Cached(product) | State::Known(product) => product,
                State::Waiting(key, _) => products[&key]
                    .clone()
                    .map_err(|error| failed(sources, error))?,
            };
            Ok(Made {
                interface: found.translation.interface,
                warnings: found.translation.warnings,
                product,
                reason,
            })
        };
        jobs.iter().zip(translated).map(made).collect()
    }

    /// Also gives the reason, if the variant had to be compiled.
    fn translate(
        &self,
        worker: &mut Worker,
        unit: usize,
        sources: &VariantSources,
    ) -> Attempt<(Found, Option<String>)> {
        let input = sources.compiler_input();
        let key = sources.translation_key(&input);
        let last = self.history.last(unit, &sources.variant.name);
        let unchanged = last
            .and_then(|last| last.keys)
            .filter(|(text, _)| Some(*text) == key);
        let mut unused = Vec::new();
        let found = if let Some(found) = unchanged.and_then(|(_, kept)| self.cached(sources, kept))
        {
            found
        } else if let Some(pruned) = self.prune(sources, &input)?
            && let Some(found) = match self.translate_pruned(worker, sources, &input, &pruned) {
                // A crash leaves the last word to the whole text, as an error does.
                Err(Miss::Failed(_)) if !self.is_stalled(sources) => None,
                attempt => attempt?,
            }
        {
            unused.extend(pruned.unused_keys());
            found
        } else {
            let outcome = self.find_or_compile(worker, sources, &input, key)?;
            outcome.map_err(|error| Miss::Failed(explain::translate_error(sources, &error)))?
        };
        let record = Record::of(sources, key.zip(found.key));
        let reason = (!matches!(found.state, State::Cached(_))).then(|| record.reason(last));
        self.history
            .add(unit, &sources.variant.name, record, unused);
        Ok((found, reason))
    }

    /// `None` if the compiler must have the text as it was written.
    fn prune(&self, sources: &VariantSources, input: &CompilerInput) -> Attempt<Option<Pruned>> {
        if !input.is_for_glslang() {
            return Ok(None);
        }
        let idle = || {
            self.preprocessors
                .lock()
                .expect("nothing panics under this lock")
        };
        let mut preprocessor = idle().pop().unwrap_or_default();
        let pruned = preprocessor.prune(input, &sources.text_digests()).ok();
        idle().push(preprocessor);
        if let Some(name) = pruned
            .as_ref()
            .and_then(|pruned| pruned.oversized_struct.as_ref())
        {
            return Err(Miss::Failed(explain::oversized_struct(sources, name)));
        }
        Ok(pruned.filter(|_| input.debug < DebugInfo::Source))
    }

    /// `None` if glslang has anything to say, of the used code or of the rest. It then says so of the whole text,
    /// where the lines are the user's.
    fn translate_pruned(
        &self,
        worker: &mut Worker,
        sources: &VariantSources,
        input: &CompilerInput,
        pruned: &Pruned,
    ) -> Attempt<Option<Found>> {
        let used = input.with_code(pruned.used_code());
        let outcome = self.find_or_compile(worker, sources, &used, Some(keys::code_key(&used)))?;
        let Some(found) = outcome
            .ok()
            .filter(|found| found.translation.warnings.is_empty())
        else {
            return Ok(None);
        };
        let unchecked = self
            .history
            .with_passed(|passed| pruned.unused_code(|key| passed.contains(key)));
        if let Some(code) = unchecked {
            let outcome = self.compile(worker, sources, &input.with_code(code), "unused")?;
            if !outcome.is_ok_and(|translated| translated.warnings.is_empty()) {
                return Ok(None);
            }
            self.history
                .with_passed(|passed| passed.extend(pruned.unused_keys()));
        }
        Ok(Some(found))
    }

    /// The translation under `key`, if the cache has the finished module too.
    fn cached(&self, sources: &VariantSources, key: Digest) -> Option<Found> {
        let translation: Translation = self.context.cache.get(key)?;
        let product = self.cached_product(sources.finishing_key(translation.module))?;
        Some(Found {
            key: Some(key),
            translation,
            state: State::Cached(product),
        })
    }

    fn find_or_compile(
        &self,
        worker: &mut Worker,
        sources: &VariantSources,
        input: &CompilerInput,
        key: Option<Digest>,
    ) -> Attempt<Result<Found, TranslateError>> {
        if let Some(found) = key.and_then(|key| self.cached(sources, key)) {
            return Ok(Ok(found));
        }
        let keep = |translated: Translated| {
            let translation = Translation {
                module: Digest::of(translated.module.words().as_bytes()),
                interface: translated.interface,
                warnings: translated.warnings,
            };
            if let Some(key) = key {
                self.context.cache.put(key, &translation);
            }
            let finishing_key = sources.finishing_key(translation.module);
            let state = self.cached_product(finishing_key).map_or(
                State::Waiting(finishing_key, translated.module),
                State::Known,
            );
            Found {
                key,
                translation,
                state,
            }
        };
        Ok(self.compile(worker, sources, input, "translate")?.map(keep))
    }

    /// `kind` names the job in the timeline.
    fn compile(
        &self,
        worker: &mut Worker,
        sources: &VariantSources,
        input: &CompilerInput,
        kind: &'static str,
    ) -> Attempt<Translating> {
        if self.is_stalled(sources) {
            return Err(Miss::NotTried);
        }
        let request = CompilerJob::Translate(input.clone(), self.context.compile_limit);
        let reply: Result<Translating, Death> = self.call(worker, sources, kind, request);
        let met_limit = match &reply {
            Ok(outcome) => outcome.as_ref().is_err_and(TranslateError::is_time_out),
            Err(death) => matches!(death, Death::TimedOut(_) | Death::OutOfMemory),
        };
        if met_limit {
            let mut stalled = self.stalled.lock().expect("nothing panics under this lock");
            stalled.insert(sources.unit.template.name.clone());
        }
        reply.map_err(|death| failed(sources, died("the compiler", &death)))
    }

    fn is_stalled(&self, sources: &VariantSources) -> bool {
        let stalled = self.stalled.lock().expect("nothing panics under this lock");
        stalled.len() >= MOST_STALLED || stalled.contains(&sources.unit.template.name)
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
                "finish",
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
        kind: &'static str,
        request: CompilerJob,
    ) -> Result<Reply, Death> {
        let BuildContext {
            timeline,
            compile_limit,
            ..
        } = self.context;
        timeline.record(kind, &sources.variant.name, Some(worker.number), || {
            worker.compute(&request, *compile_limit)
        })
    }
}

fn failed(sources: &VariantSources, error: Diagnostic) -> Miss {
    Miss::Failed(
        error
            .at(explain::template(sources))
            .in_variant(&sources.variant.label),
    )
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

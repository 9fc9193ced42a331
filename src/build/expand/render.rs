//! Runs one file's template for its variants in a worker, or finds the result in the cache.

use std::borrow::Cow;
use std::path::Path;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::Settings;
use super::unit::Text;
use crate::build::context::BuildContext;
use crate::build::context::jobs::{CompilerJob, Expanding};
use crate::build::source::{
    Declared, Language, directive, identifiers, without_comments, without_tera,
};
use crate::build::template::{
    self, Environment, ExpandError, ExpandFault, Expansion, ExpansionJob, Preamble, glsl_version,
};
use crate::build::variants::{BUILT_IN, Entry, Parameters, Value, Variant};
use crate::manifest::SourceDigest;
use crate::manifest::profile::Profile;
use crate::support::diagnostic::{Diagnostic, Location};
use crate::support::digest::Digest;
use crate::support::source_file::SourceFile;
use crate::support::workers::{Death, Worker};
use crate::support::{limits, python};

/// After this long in a template's failing variants, the rest are not tried.
const MOST_TIME_ON_ERRORS: Duration = Duration::from_secs(2);

pub struct Renderer<'a> {
    context: &'a BuildContext<'a>,
    replace_u16vecn: bool,
    pub preludes: Vec<Arc<SourceFile>>,
    pub preamble: Preamble,
    environment: Environment,
    /// Of the four fields above.
    key: Digest,
    /// From `--env`.
    pub entry_point: Option<String>,
    /// The first time-out, which then stands for every template: a prelude that runs away would do so for each.
    gave_up: OnceLock<ExpandError>,
}

/// What one file's variants have used of their limits. Several workers may add to it.
#[derive(Default)]
pub struct Spent {
    bytes: AtomicUsize,
    microseconds_on_errors: AtomicU64,
}

impl Spent {
    fn add_text(
        &self,
        file: &Arc<SourceFile>,
        expansion: &Option<Expansion>,
    ) -> Result<(), Vec<ExpandError>> {
        let bytes = expansion.as_ref().map_or(0, |it| it.text.len());
        if self.bytes.fetch_add(bytes, Relaxed) + bytes <= limits::TEMPLATE_OUTPUT_BYTES {
            return Ok(());
        }
        let message = format!(
            "the template's variants are over the limit of {} MiB in all",
            limits::TEMPLATE_OUTPUT_BYTES >> 20
        );
        Err(vec![Diagnostic::new(message).at(file.line(0)).into()])
    }

    fn add_error(&self, took: Duration) {
        self.microseconds_on_errors
            .fetch_add(took.as_micros() as u64, Relaxed);
    }

    fn on_errors(&self) -> Duration {
        Duration::from_micros(self.microseconds_on_errors.load(Relaxed))
    }
}

/// A variant's text; `None` when `skip_if` leaves the variant out.
pub type Rendered = Option<Arc<Text>>;

/// What a file is expanded as.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Role {
    Shader(Language),
    Header,
}

impl Role {
    /// Whether it is a shader that takes `-D` and `--force-include`.
    pub fn has_preprocessor(self) -> bool {
        !matches!(
            self,
            Self::Header | Self::Shader(Language::Assembly | Language::Binary)
        )
    }
}

impl<'a> Renderer<'a> {
    pub fn new(
        settings: &Settings,
        declared: &Declared,
        device: &Profile,
        context: &'a BuildContext,
    ) -> Result<Self, Diagnostic> {
        let preludes: Vec<_> = settings
            .flags
            .preludes
            .iter()
            .map(|path| SourceFile::read(path))
            .collect::<Result<_, _>>()?;
        let environment = Environment::new(&settings.env, settings.flags.auto_use_mediump, device);
        let texts: Vec<&str> = preludes
            .iter()
            .map(|prelude| prelude.text.as_str())
            .collect();
        let preamble = Preamble {
            version: settings
                .flags
                .std
                .clone()
                .or_else(|| declared.forced.iter().find_map(|path| version_in(path))),
            defines: settings.defines.clone(),
            includes: declared.forced_includes(),
        };
        let key = Digest::of_value(&(
            settings.flags.replace_u16vecn,
            texts,
            &preamble,
            &environment,
        ));
        Ok(Self {
            context,
            replace_u16vecn: settings.flags.replace_u16vecn,
            preludes,
            preamble,
            environment,
            key,
            entry_point: settings.env.get("ENTRY_POINT").cloned(),
            gave_up: OnceLock::new(),
        })
    }

    /// One result for each of `variants`.
    pub fn render(
        &self,
        worker: &mut Worker,
        file: &Arc<SourceFile>,
        role: Role,
        entry: Option<&Entry>,
        variants: &[Variant],
        spent: &Spent,
    ) -> Result<Vec<Rendered>, Vec<ExpandError>> {
        let text_digest = Digest::of(&file.text);
        let of_entry = entry.map(|entry| {
            (
                &entry.file.name,
                (entry.define_parameters, entry.defines_built_ins),
                Vec::from_iter(entry.computed.iter().map(|one| (&one.name, &one.code))),
                entry.skip_if.as_ref().map(|(code, _)| code),
            )
        });
        let of_variants: Vec<_> = variants
            .iter()
            .map(|variant| {
                (
                    &variant.name,
                    &variant.family,
                    &variant.parameters,
                    &variant.settings,
                    &variant.fixed,
                )
            })
            .collect();
        let key = Digest::of_value(&(
            "expand",
            self.key,
            role,
            &file.name,
            text_digest,
            of_entry,
            of_variants,
        ));
        let expansions = match self.context.cache.get::<Vec<_>>(key) {
            Some(expansions) => {
                expansions
                    .iter()
                    .try_for_each(|it| spent.add_text(file, it))?;
                expansions
            }
            None => {
                let number = Some(worker.number);
                let expansions =
                    self.context
                        .timeline
                        .record("expand", &file.name, number, || {
                            self.expand_all(worker, file, role, entry, variants, spent)
                        })?;
                self.context.cache.put(key, &expansions);
                expansions
            }
        };
        let source = SourceDigest {
            name: without_tera(&file.name).to_owned(),
            sha256: text_digest,
        };
        let text = |expansion| {
            Arc::new(Text {
                source: source.clone(),
                origin: file.clone(),
                expansion,
            })
        };
        Ok(expansions
            .into_iter()
            .map(|expansion| expansion.map(text))
            .collect())
    }

    fn expand_all(
        &self,
        worker: &mut Worker,
        file: &Arc<SourceFile>,
        role: Role,
        entry: Option<&Entry>,
        variants: &[Variant],
        spent: &Spent,
    ) -> Result<Vec<Option<Expansion>>, Vec<ExpandError>> {
        let skip_if = entry.and_then(|entry| entry.skip_if.as_ref());
        let texts = self
            .preludes
            .iter()
            .chain([file])
            .map(|file| &file.text)
            .chain(skip_if.map(|(code, _)| code))
            .chain(
                entry
                    .iter()
                    .flat_map(|entry| &entry.computed)
                    .map(|one| &one.code),
            );
        let with_device = texts
            .into_iter()
            .any(|text| text.contains("DEVICE") || text.contains("device_"));
        let (mut expansions, mut errors) = (Vec::new(), Vec::new());
        for variant in variants {
            if spent.on_errors() > MOST_TIME_ON_ERRORS {
                return Err(errors);
            } else if let Some(cause) = self.gave_up.get() {
                // Its variant is counted where it happened.
                let mut cause = cause.clone();
                cause.report.variants.clear();
                return Err(vec![cause]);
            }
            let started = Instant::now();
            match self.expand_one(worker, file, role, entry, variant.clone(), with_device) {
                Ok(expansion) => {
                    spent.add_text(file, &expansion)?;
                    expansions.push(expansion);
                }
                Err(mut error) => {
                    error.report.variants.extend(entry.map(|_| variant.label()));
                    if error.kind == ExpandFault::OutOfTime {
                        self.gave_up.get_or_init(|| error.clone());
                    }
                    errors.push(error);
                    spent.add_error(started.elapsed());
                }
            }
        }
        if errors.is_empty() {
            Ok(expansions)
        } else {
            Err(errors)
        }
    }

    fn expand_one(
        &self,
        worker: &mut Worker,
        file: &Arc<SourceFile>,
        role: Role,
        entry: Option<&Entry>,
        mut variant: Variant,
        with_device: bool,
    ) -> Result<Option<Expansion>, ExpandError> {
        let variant_file = entry.map(|entry| entry.file.name.as_str());
        let parameters_of = |variant: &Variant| {
            self.environment
                .parameters(variant, variant_file, with_device)
        };
        let mut computed = Vec::new();
        for (name, code, location) in entry.iter().flat_map(|entry| expressions(entry)) {
            if variant.fixed.iter().any(|fixed| fixed == name) {
                continue;
            }
            let value = self.evaluate(worker, name, code, location, parameters_of(&variant))?;
            if name != SKIP_IF {
                variant.assign(name, value.clone());
                computed.push((name.to_owned(), value));
            } else if value == Value::Bool(true) {
                return Ok(None);
            }
        }
        let parameters = parameters_of(&variant);
        let refuse = |cause: &dyn std::fmt::Display| {
            Diagnostic::new(cause)
                .at(entry.map_or_else(|| file.line(0), |entry| entry.file.line(variant.line)))
        };
        let subgroup_size =
            subgroup_size(parameters.get("SUBGROUP_SIZE")).map_err(|cause| refuse(&cause))?;
        let macros = match entry {
            Some(entry) => entry
                .macros(&variant)
                .ok_or_else(|| refuse(&"`defines` must be a mapping from macro to value"))?,
            None => Parameters::new(),
        };
        let preamble = match role {
            Role::Shader(Language::Glsl) => self.preamble.clone(),
            _ if role.has_preprocessor() => Preamble {
                version: None,
                ..self.preamble.clone()
            },
            _ => Preamble::default(),
        };
        // Assembly has other comments.
        let subgroup_size = subgroup_size.filter(|_| role != Role::Shader(Language::Assembly));
        self.call(
            worker,
            ExpansionJob {
                macros,
                preamble,
                subgroup_size,
                may_be_plain: self.preludes.is_empty()
                    && entry.is_none_or(|entry| {
                        entry.define_parameters
                            || entry
                                .places
                                .keys()
                                .all(|name| BUILT_IN.contains(&name.as_str()))
                    }),
                ..self.job(file.clone(), parameters)
            },
        )
        .map(|expansion| {
            Some(Expansion {
                computed,
                ..expansion
            })
        })
    }

    /// Runs an expression of a variant file as a template of one line.
    fn evaluate(
        &self,
        worker: &mut Worker,
        name: &str,
        code: String,
        location: &Location,
        parameters: Parameters,
    ) -> Result<Value, ExpandError> {
        let template = SourceFile::holding(Path::new(name), code);
        let job = ExpansionJob {
            replace_u16vecn: false,
            is_expression: true,
            ..self.job(template.clone(), parameters)
        };
        let mut expansion = self.call(worker, job).map_err(|mut error| {
            error
                .report
                .locations
                .iter_mut()
                .filter(|at| at.path == template.path)
                .for_each(|at| *at = location.clone());
            error
        })?;
        Ok(expansion
            .computed
            .pop()
            .map_or(Value::None, |(_, value)| value))
    }

    fn job(&self, template: Arc<SourceFile>, parameters: Parameters) -> ExpansionJob<'_> {
        let preludes = Cow::Borrowed(self.preludes.as_slice());
        ExpansionJob {
            template,
            preludes,
            parameters,
            macros: Parameters::new(),
            preamble: Preamble::default(),
            replace_u16vecn: self.replace_u16vecn,
            subgroup_size: None,
            is_expression: false,
            may_be_plain: false,
        }
    }

    fn call(&self, worker: &mut Worker, job: ExpansionJob) -> Expanding {
        let request = CompilerJob::Expand(Cow::Borrowed(&job));
        worker
            .compute(&request, limits::TEMPLATE_TIME)
            .unwrap_or_else(|death| {
                if let Some(failure) = python::Failure::in_last_words(&death) {
                    return Err(template::explain(&job, &failure));
                }
                let report =
                    Diagnostic::new(format!("the template {death}")).at(job.template.line(0));
                Err(ExpandError {
                    report: report.into(),
                    kind: match death {
                        Death::TimedOut(_) => ExpandFault::OutOfTime,
                        _ => ExpandFault::Other,
                    },
                })
            })
    }
}

/// What follows `#version` in a forced header. One that cannot be read is reported when it is included.
fn version_in(header: &Path) -> Option<String> {
    let code = without_comments(&crate::support::text::read(header).ok()?);
    let version = code
        .lines()
        .find_map(|line| directive(line)?.strip_prefix("version"))?;
    glsl_version(version).ok()
}

/// No parameter can have this name.
const SKIP_IF: &str = "skip if";

/// The name, the code and the place of each expression. `skip_if` comes as soon as all that it names is known, so
/// that the others need not make sense for the variants that it leaves out.
fn expressions(entry: &Entry) -> Vec<(&str, String, &Location)> {
    let mut all = Vec::from_iter(
        entry
            .computed
            .iter()
            .map(|one| (one.name.as_str(), one.code.clone(), &one.location)),
    );
    if let Some((code, location)) = &entry.skip_if {
        let last_needed = all
            .iter()
            .rposition(|(name, ..)| identifiers(code).any(|word| word == *name));
        all.insert(
            last_needed.map_or(0, |last| last + 1),
            (SKIP_IF, format!("not not (\n{code}\n)"), location),
        );
    }
    all
}

#[derive(Debug, thiserror::Error)]
#[error("SUBGROUP_SIZE is `{0}`, but must be a power of two, or 0 for any size")]
pub struct BadSubgroupSize(Value);

/// 0 means that any size will do.
pub fn subgroup_size(value: Option<&Value>) -> Result<Option<u32>, BadSubgroupSize> {
    let Some(value) = value.filter(|value| **value != Value::None) else {
        return Ok(None);
    };
    match value.to_string().trim().parse::<u32>() {
        Ok(size) if size == 0 || size.is_power_of_two() => Ok((size > 0).then_some(size)),
        _ => Err(BadSubgroupSize(value.clone())),
    }
}

//! Runs the checker on units, for `spvkiln check` and for Bazel's test.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::Instant;

use clap::Args;

use crate::build::compile::{Fragment, compile};
use crate::build::context::BuildContext;
use crate::build::expand::{Unit, VariantSources};
use crate::build::link::Build;
use crate::build::toolchain::ExternalKind;
use crate::cli::runner::{
    self, Batch, DEFAULT_TIMEOUT, Devices, Reports, Suite, SuiteFlags, TestRequest, simulated_size,
};
use crate::judge::coverage::Coverage;
use crate::judge::lines::{Line, SourceLines, allowed_in};
use crate::judge::verdict::Policy;
use crate::manifest::Manifest;
use crate::manifest::Shipped;
use crate::manifest::target::{DebugInfo, Optimization};
use crate::report::page;
use crate::scenarios::builds::Builds;
use crate::scenarios::cases::Case;
use crate::scenarios::finding_kind::FindingKind;
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Failure, Result, printable};
use crate::support::files::Inputs;
use crate::support::terminal;

#[derive(Args)]
pub struct CheckFlags {
    #[command(flatten)]
    pub suite: SuiteFlags,
    /// Try only this subgroup size [default: 32, and the others from 4 to 128]
    #[arg(long, value_name = "N", value_parser = simulated_size)]
    subgroup_size: Option<u32>,
}

/// Compiles as the checker needs it: unoptimised, and with line numbers. Each variant that a build would optimise also
/// gets the module that the build would write.
pub fn compile_with_lines(units: &mut [Unit], context: &BuildContext) -> Result<Vec<Fragment>> {
    check_comments(units)?;
    // What is wrong with the sources is said once, by the second compilation.
    let built = context.without_warnings(|| compile(units, context));
    for variant in units.iter_mut().flat_map(|unit| &mut unit.variants) {
        (variant.finish.debug, variant.finish.optimization) =
            (DebugInfo::Source, Optimization::None);
    }
    let mut fragments = compile(units, context)?;
    for (fragment, built) in fragments.iter_mut().zip(built?) {
        let is_by_declared_tool = built
            .tools
            .contains_key(&ExternalKind::Optimizer.to_string());
        let optimised = built
            .variants
            .into_iter()
            .filter(|(variant, _)| variant.optimization != Optimization::None);
        let mut shipped = HashMap::<_, _>::from_iter(optimised.map(|(variant, bytes)| {
            let level = variant.optimization;
            (
                variant.name,
                Shipped {
                    level,
                    is_by_declared_tool,
                    bytes,
                },
            )
        }));
        for (variant, _) in &mut fragment.variants {
            variant.shipped = shipped.remove(&variant.name);
        }
    }
    Ok(fragments)
}

/// Says which variants the profile has left out, and fails if that is all of them.
pub fn name_misfits(build: &Build) -> Result<(), Diagnostic> {
    for variant in &build.manifest.left_out {
        terminal::say(
            &(printable(&format!(
                "left out: {}: {}",
                variant.name,
                variant.reasons.join(", ")
            )) + "\n"),
        );
    }
    match build.manifest.variants.is_empty() {
        true => Err(Diagnostic::new(
            "no variant fits the profile, so nothing was checked",
        )),
        false => Ok(()),
    }
}

pub struct Check<'a> {
    pub flags: &'a CheckFlags,
    pub bazel: &'a TestRequest,
    pub policy: Policy,
    pub units: &'a [Unit],
    pub cases: &'a [Case],
    pub jobs: Option<u16>,
    /// From a variant's name to the command that checks it alone.
    pub repeat: &'a (dyn Fn(&str) -> String + Sync),
    pub start: Instant,
    pub cache: &'a Cache,
}

impl Check<'_> {
    /// `build` is what [`compile_with_lines`] made of the units. No report may land on one of `inputs`.
    pub fn run(self, build: Build, reports: &Reports, inputs: &Inputs) -> Result<()> {
        let sources = Sources::of(self.units, &build.manifest);
        let builds = Builds::in_memory(build.manifest, build.modules);
        self.with_suite(&builds, Some(&sources), |suite| suite.run(reports, inputs))
    }

    fn with_suite(
        self,
        builds: &Builds,
        sources: Option<&dyn runner::Sources>,
        run: impl FnOnce(&Suite) -> Result<()>,
    ) -> Result<()> {
        run(&Suite {
            flags: &self.flags.suite,
            bazel: self.bazel,
            policy: self.policy,
            builds,
            others: None,
            cases: self.cases,
            sources,
            devices: &Devices::simulator(self.flags.subgroup_size),
            tries_other_subgroup_sizes: self.flags.subgroup_size.is_none(),
            timeout: DEFAULT_TIMEOUT,
            jobs: self.jobs,
            repeat: self.repeat,
            artifacts: None,
            start: self.start,
            cache: self.cache,
            validates: false,
        })
    }
}

/// Checks a batch ahead of the check that holds it, and writes the results to `output`.
pub fn gather(
    batch: Option<Batch>,
    flags: &CheckFlags,
    jobs: Option<u16>,
    output: &Path,
) -> Result<()> {
    runner::gather(batch, &flags.suite.cases, output, |ahead| {
        let check = Check {
            flags,
            bazel: &TestRequest::default(),
            policy: flags.suite.policy()?,
            units: &[],
            cases: &ahead.cases,
            jobs,
            repeat: &|_| String::new(),
            start: Instant::now(),
            cache: ahead.cache,
        };
        check.with_suite(&ahead.builds, None, |suite| {
            suite.gather(Some(&ahead.excerpts))
        })
    })
}

/// Fails on a comment that allows a kind of finding which does not exist.
fn check_comments(units: &[Unit]) -> Result<()> {
    let (mut errors, mut seen) = (Vec::new(), BTreeSet::new());
    let files = units
        .iter()
        .flat_map(|unit| &unit.texts)
        .map(|resolved| &resolved.text.origin);
    for file in files.filter(|file| seen.insert(&file.path)) {
        for (number, line) in (1..).zip(file.text.lines()) {
            let fault = |name| match FindingKind::named(name) {
                Ok(FindingKind::Unchecked) => Some(
                    Diagnostic::new("a comment cannot accept a variant as unchecked")
                        .note("give it a case with `allow: [unchecked]`"),
                ),
                other => other.err(),
            };
            let wrong = allowed_in(line).filter_map(|name| Some((name, fault(name)?)));
            errors.extend(wrong.map(|(name, error)| error.at(file.line(number).at_word(name))));
        }
    }
    Failure::check(errors)
}

/// Each variant's texts, by its name. A program has those of its last stage; an earlier stage goes by its own name.
pub struct Sources<'a>(HashMap<String, VariantSources<'a>>);

impl<'a> Sources<'a> {
    pub fn of(units: &'a [Unit], manifest: &Manifest) -> Self {
        let of_unit = |unit: &'a Unit| {
            unit.variants
                .iter()
                .map(move |variant| (variant.name.clone(), VariantSources::new(unit, variant)))
        };
        let mut all: HashMap<_, _> = units.iter().flat_map(of_unit).collect();
        for program in &manifest.programs {
            let last = program.variants.last().map(|name| &all[name]);
            let sources = last.map(|last| VariantSources::new(last.unit, last.variant));
            all.extend(sources.map(|sources| (program.name.clone(), sources)));
        }
        Self(all)
    }
}

impl runner::Sources for Sources<'_> {
    fn label_and_file(&self, name: &str) -> (String, String) {
        let sources = &self.0[name];
        let label = if sources.variant.name == name {
            &sources.variant.label
        } else {
            name
        };
        let template = sources
            .texts()
            .next()
            .map(|resolved| resolved.text.origin.path.clone());
        (label.to_owned(), template.unwrap_or_default())
    }

    /// Every template and header, with the lines of it that each variant has reached.
    fn for_page(&self, coverage: &Coverage) -> page::Sources {
        let mut files = page::Sources::new();
        for resolved in self.0.values().flat_map(VariantSources::texts) {
            let file = &resolved.text.origin;
            files
                .entry(file.path.clone())
                .or_insert_with(|| page::Source {
                    text: file.text.clone(),
                    coverage: coverage.by_variant(&file.path),
                });
        }
        files
    }
}

impl SourceLines for Sources<'_> {
    fn locate(&self, variant: &str, places: &[(String, u32)]) -> Vec<Option<Line>> {
        let sources = &self.0[variant];
        let input = sources.compiler_input();
        let names = input.file_names();
        let texts = Vec::from_iter(sources.texts().map(|resolved| &resolved.text));
        let locate = |(file, line): &(String, u32)| {
            if *line == 0 {
                return Some(Line {
                    file: texts[0].origin.clone(),
                    number: 0,
                });
            }
            let text = texts[names
                .iter()
                .position(|name| *name == file.trim_start_matches("./"))?];
            Some(Line {
                file: text.origin.clone(),
                number: text.expansion.template_line(*line),
            })
        };
        places.iter().map(locate).collect()
    }
}

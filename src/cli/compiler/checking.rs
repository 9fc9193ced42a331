//! Runs the checker on units, for `spvkiln check` and for Bazel's test.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::Instant;

use crate::build::compile::{Fragment, compile};
use crate::build::context::BuildContext;
use crate::build::expand::{Unit, VariantSources};
use crate::build::link::Build;
use crate::cli::runner::{DEFAULT_TIMEOUT, Devices, Reports, Selection, Suite};
use crate::judge::checker::{Checker, Line, SourceLines, allowed_in};
use crate::manifest::Manifest;
use crate::manifest::target::{DebugInfo, Optimization};
use crate::report::{FindingKind, page};
use crate::scenarios::builds::Builds;
use crate::scenarios::cases::Case;
use crate::support::diagnostic::{Failure, Location, Result};
use crate::support::files::{Inputs, write_whole};
use crate::support::terminal;

/// Compiles as the checker needs it: unoptimised, and with line numbers.
pub fn compile_with_lines(units: &mut [Unit], context: &BuildContext) -> Result<Vec<Fragment>> {
    check_comments(units)?;
    for variant in units.iter_mut().flat_map(|unit| &mut unit.variants) {
        (variant.finish.debug, variant.finish.optimization) =
            (DebugInfo::Source, Optimization::None);
    }
    compile(units, context)
}

pub struct Check<'a> {
    pub units: &'a [Unit],
    pub cases: &'a [Case],
    pub selection: Selection<'a>,
    pub subgroup_size: Option<u32>,
    pub deny_warnings: bool,
    pub jobs: Option<u16>,
    /// From a variant's name to the command that checks it alone.
    pub repeat: &'a (dyn Fn(&str) -> String + Sync),
    pub reports: Reports<'a>,
    pub coverage: Option<&'a Path>,
    pub start: Instant,
}

impl Check<'_> {
    /// `build` is what [`compile_with_lines`] made of the units. No report may land on one of `inputs`.
    pub fn run(self, build: Build, inputs: &Inputs) -> Result<()> {
        let mut reserved = self.reports.reserve(inputs)?;
        self.coverage
            .iter()
            .try_for_each(|path| reserved.claim(path))?;
        let sources = Sources::of(self.units, &build.manifest);
        let checker = Checker::new(Some(&sources), self.subgroup_size.is_none());
        let result = Suite {
            command: "check",
            sources: &|| texts_of(self.units, &checker),
            builds: &Builds::in_memory(build.manifest, build.modules),
            others: None,
            cases: self.cases,
            selection: self.selection,
            devices: &Devices::simulator(self.subgroup_size),
            inspector: &checker,
            deny_warnings: self.deny_warnings,
            timeout: DEFAULT_TIMEOUT,
            jobs: self.jobs,
            label: &|name| sources.label(name),
            repeat: self.repeat,
            reports: self.reports,
            reserved,
            start: self.start,
        }
        .run();
        let coverage = checker.coverage();
        // With no line at all the run never began, and the last report stays.
        if let (Some(path), (reached, all)) = (self.coverage, coverage.totals())
            && (all > 0 || result.is_ok())
        {
            write_whole(path, coverage.to_lcov().as_bytes())?;
            terminal::say(&format!("reached {reached} of {all} lines\n"));
        }
        result
    }
}

/// Every template and header, with the lines of it that the checker has not reached.
fn texts_of(units: &[Unit], checker: &Checker) -> page::Sources {
    let (coverage, mut sources) = (checker.coverage(), page::Sources::new());
    for resolved in units.iter().flat_map(|unit| &unit.texts) {
        let file = &resolved.text.origin;
        sources
            .entry(Location::file(&file.path).path)
            .or_insert_with_key(|path| page::Source {
                text: file.text.to_string(),
                unreached: coverage.unreached(path),
            });
    }
    sources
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
            let wrong =
                allowed_in(line).filter_map(|name| Some((name, FindingKind::named(name).err()?)));
            errors.extend(wrong.map(|(name, error)| error.at(file.line(number).at_word(name))));
        }
    }
    Failure::check(errors)
}

/// Each variant's texts, by its name. A program has those of its last stage; an earlier stage goes by its own name.
struct Sources<'a>(HashMap<String, VariantSources<'a>>);

impl<'a> Sources<'a> {
    fn of(units: &'a [Unit], manifest: &Manifest) -> Self {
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

    fn label(&self, name: &str) -> String {
        let variant = self.0[name].variant;
        if variant.name == name {
            variant.label.clone()
        } else {
            name.to_owned()
        }
    }
}

impl SourceLines for Sources<'_> {
    fn locate(&self, variant: &str, places: &[(String, u32)]) -> Vec<Option<Line>> {
        let sources = &self.0[variant];
        let input = sources.compiler_input();
        let texts = Vec::from_iter(sources.texts().map(|resolved| {
            (
                &resolved.text,
                Vec::from_iter(resolved.text.origin.text.lines()),
            )
        }));
        let names = input.file_names();
        let locate = |(file, line): &(String, u32)| {
            let position = if *line == 0 {
                0
            } else {
                names
                    .iter()
                    .position(|name| *name == file.trim_start_matches("./"))?
            };
            let (text, lines) = &texts[position];
            let number = if *line == 0 {
                0
            } else {
                text.expansion.template_line(*line)
            };
            let text_of = |number: u32| {
                lines
                    .get((number as usize).wrapping_sub(1))
                    .copied()
                    .unwrap_or_default()
                    .to_owned()
            };
            Some(Line {
                location: Location {
                    line: number,
                    text: text_of(number),
                    ..Location::file(&text.origin.path)
                },
                above: text_of(number.wrapping_sub(1)),
            })
        };
        places.iter().map(locate).collect()
    }
}

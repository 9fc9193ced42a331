//! `spvkiln check`.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::arguments::{SettingFlags, SourceFlags, WorkFlags};
use crate::checker::{Checker, Line, SourceLines, allowed_in};
use crate::compile::compile;
use crate::context::BuildContext;
use crate::diagnostic::{Failure, Location, Result};
use crate::expand::{Unit, VariantSources, expand};
use crate::link::{Build, link};
use crate::manifest::LeftOut;
use crate::output::{Inputs, report_path, write_whole};
use crate::runner::{
    DEFAULT_TIMEOUT, Devices, Reports, Selection, Shard, Suite, quoted, simulated_size,
};
use crate::target::Optimization;
use crate::terminal;
use crate::testing::builds::Builds;
use crate::testing::cases;
use crate::testing::report::FindingKind;

#[derive(Args)]
pub struct Arguments {
    /// A case file, or a folder to search for *.test.yaml and *.test.yml; may be repeated
    #[arg(long, value_name = "PATH")]
    cases: Vec<PathBuf>,
    /// Only the variants whose names match; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Only the Ith of N parts, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Try only this subgroup size [default: 32, and the others from 4 to 128]
    #[arg(long, value_name = "N", value_parser = simulated_size)]
    subgroup_size: Option<u32>,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
    /// Write a JSON report
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    json: Option<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    junit: Option<PathBuf>,
    /// Write the findings in SARIF
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    sarif: Option<PathBuf>,
    /// Write the lines that were reached, and those that were not, in LCOV
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    coverage: Option<PathBuf>,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    work: WorkFlags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (start, mut inputs) = (Instant::now(), Inputs::of_command_line());
    inputs.add(arguments.sources.named_inputs());
    inputs.add(arguments.settings.named_inputs());
    let cases = cases::read_all(&arguments.cases, &mut inputs)?;
    let pool = arguments.work.pool();
    let (units, build) = arguments
        .work
        .in_context(&pool, |context| arguments.compile(context, &mut inputs))?;
    drop(pool);
    let reports = Reports {
        json: arguments.json.as_deref(),
        junit: arguments.junit.as_deref(),
        sarif: arguments.sarif.as_deref(),
        artifacts: None,
    };
    let mut reserved = reports.reserve(&inputs)?;
    arguments
        .coverage
        .iter()
        .try_for_each(|path| reserved.claim(path))?;
    let sources = Sources::of(&units);
    let checker = Checker::new(Some(&sources), arguments.subgroup_size.is_none());
    let result = Suite {
        builds: &Builds::in_memory(build.manifest, build.modules),
        others: None,
        cases: &cases,
        selection: arguments.selection(),
        devices: &Devices::simulator(arguments.subgroup_size),
        inspector: &checker,
        deny_warnings: arguments.deny_warnings,
        timeout: DEFAULT_TIMEOUT,
        jobs: arguments.work.jobs,
        label: &|variant| sources.0[variant].variant.label.clone(),
        repeat: &repeat,
        reports,
        reserved,
        start,
    }
    .run();
    let coverage = checker.into_coverage();
    // With no line at all the run never began, and the last report stays.
    if let (Some(path), (reached, all)) = (&arguments.coverage, coverage.totals())
        && (all > 0 || result.is_ok())
    {
        write_whole(path, coverage.to_lcov().as_bytes())?;
        terminal::say(&format!("reached {reached} of {all} lines\n"));
    }
    result
}

impl Arguments {
    fn selection(&self) -> Selection<'_> {
        Selection {
            filters: &self.filter,
            shard: self.shard,
        }
    }

    /// The chosen variants, unoptimised and with their lines. The others count as left out, so that cases may name them.
    fn compile(&self, context: &BuildContext, inputs: &mut Inputs) -> Result<(Vec<Unit>, Build)> {
        let declared = self
            .sources
            .declared(Vec::from_iter(self.work.cache_folder()));
        let mut units = expand(&declared, &self.settings.settings()?, context, inputs)?;
        let names = units
            .iter()
            .flat_map(|unit| &unit.variants)
            .map(|variant| variant.name.as_str());
        self.selection().check(&Vec::from_iter(names))?;
        check_comments(&units)?;
        let mut others = Vec::new();
        for unit in &mut units {
            others.extend(
                unit.variants
                    .extract_if(.., |variant| !self.selection().matches(&variant.name)),
            );
            for variant in &mut unit.variants {
                (variant.finish.debug, variant.finish.optimization) = (true, Optimization::None);
            }
        }
        let mut build = link(compile(&units, context)?)?;
        build
            .manifest
            .left_out
            .extend(others.into_iter().map(|variant| LeftOut {
                name: variant.name,
                reasons: Vec::new(),
            }));
        if self.deny_warnings {
            context.deny_warnings()?;
        }
        Ok((units, build))
    }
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

/// This command line for one variant, and without its reports.
fn repeat(variant: &str) -> String {
    const DROPPED: [&str; 6] = [
        "--filter",
        "--shard",
        "--json",
        "--junit",
        "--sarif",
        "--coverage",
    ];
    let mut given = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    let mut words = Vec::new();
    while let Some(word) = given.next() {
        match word.split_once('=') {
            Some((flag, _)) if DROPPED.contains(&flag) => {}
            None if DROPPED.contains(&word.as_str()) => _ = given.next(),
            _ => words.push(word),
        }
    }
    words.extend(["--filter".to_owned(), variant.to_owned()]);
    format!("spvkiln {}", quoted(&words))
}

/// Each variant's texts, by its name.
struct Sources<'a>(HashMap<&'a str, VariantSources<'a>>);

impl<'a> Sources<'a> {
    fn of(units: &'a [Unit]) -> Self {
        let of_unit = |unit: &'a Unit| {
            unit.variants
                .iter()
                .map(move |variant| (variant.name.as_str(), VariantSources::new(unit, variant)))
        };
        Self(units.iter().flat_map(of_unit).collect())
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
                names.iter().position(|name| name == file)?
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

//! `spvkiln build`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{SourceFlags, WorkFlags};
use super::registry::RegistryFlags;
use super::{depfile, watch};
use crate::build::compile::compile;
use crate::build::context::{BuildContext, Timeline};
use crate::build::expand::SettingFlags;
use crate::build::expand::{Settings, expand};
use crate::build::link::link;
use crate::build::toolchain::ExternalKind;
use crate::cli::runner::report_path;
use crate::manifest::{self, Manifest};
use crate::registry;
use crate::support::diagnostic::{Diagnostic, Result, counted, printable};
use crate::support::files::{Inputs, Reserved, write_whole};
use crate::support::terminal;
use crate::support::workers::Pool;

#[derive(Args, Debug, Default)]
pub struct Arguments {
    /// The folder to write
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Write what was read, for Make or Ninja; the target is OUT/manifest.json
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    pub depfile: Option<PathBuf>,
    /// Name another target in the depfile
    #[arg(long, value_name = "FILE", requires = "depfile")]
    pub depfile_target: Option<PathBuf>,
    /// Write a timeline in the Chrome trace format
    #[arg(long, value_name = "FILE", value_parser = report_path())]
    pub trace: Option<PathBuf>,
    /// List the N variants that took longest
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "10")]
    pub slowest: Option<usize>,
    /// Build again whenever a source changes
    #[arg(long)]
    pub watch: bool,
    /// Fail on any warning, but for a module that is too new to validate or that spvkiln's optimiser declines
    #[arg(long)]
    pub deny_warnings: bool,
    #[command(flatten)]
    pub sources: SourceFlags,
    #[command(flatten)]
    pub settings: SettingFlags,
    #[command(flatten)]
    pub registry: RegistryFlags,
    #[command(flatten)]
    pub work: WorkFlags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let pool = arguments.work.pool();
    if arguments.watch {
        return watch::run(
            &arguments.named_inputs(),
            &arguments.own_outputs(),
            |inputs| arguments.once(&pool, inputs),
        );
    }
    arguments.once(&pool, &mut arguments.named_inputs())
}

impl Arguments {
    /// The files and folders that the flags name.
    fn named_inputs(&self) -> Inputs {
        let mut inputs = Inputs::of_command_line();
        inputs.add(
            self.sources
                .named_inputs()
                .chain(self.registry.named_inputs()),
        );
        inputs.add(self.settings.named_inputs());
        inputs
    }

    fn own_outputs(&self) -> Vec<PathBuf> {
        [
            Some(self.output.clone()),
            self.work.cache_folder(),
            self.depfile.clone(),
            self.trace.clone(),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// The inputs and the reports, once it is known that no report lands on another of them.
    fn reserve_reports(&self, inputs: &Inputs) -> Result<Reserved> {
        let mut reserved = inputs.reserved();
        self.depfile
            .iter()
            .chain(&self.trace)
            .try_for_each(|path| reserved.claim(path))?;
        Ok(reserved)
    }

    /// Adds what it reads to `inputs`, even if it fails later.
    fn once(&self, pool: &Pool, inputs: &mut Inputs) -> Result<()> {
        self.reserve_reports(inputs)?;
        let summary = self.work.in_context(pool, |context| {
            let result = self.build(context, inputs);
            // A build that failed may not have come to all of its inputs.
            if let Some(path) = self
                .trace
                .as_ref()
                .filter(|path| result.is_ok() || is_trace_or_absent(path))
            {
                write_whole(path, &context.timeline.to_trace())?;
            }
            result
        })?;
        terminal::say(&summary);
        Ok(())
    }

    fn build(&self, context: &BuildContext, inputs: &mut Inputs) -> Result<String> {
        let timeline = &context.timeline;
        let (declared, settings) = (
            self.sources.declared(self.own_outputs()),
            self.sources.settings(&self.settings)?,
        );
        let expanded = timeline.record("step", "expand", None, || {
            expand(&declared, &settings, context, inputs)
        })?;
        let reserved = self.reserve_reports(inputs)?;
        let fragments = expanded.and_then(|units| {
            timeline.record("step", "compile", None, || compile(&units, context))
        })?;
        if !self.watch {
            context.pool.rest();
        }
        let cached = fragments.iter().map(|fragment| fragment.cached).sum();
        let build = timeline.record("step", "link", None, || link(fragments))?;
        for warning in build.require(&self.registry.require)? {
            context.warn(warning);
        }
        let mut output = build.output();
        timeline.record("step", "registry", None, || {
            registry::generate(&build, &self.registry.options(), context, &mut output)
        })?;
        self.registry
            .idle_flags()
            .chain(idle_validator(&settings, &build.manifest))
            .for_each(|warning| context.warn(warning));
        for warning in self.depfile.iter().flat_map(|_| depfile::warnings(inputs)) {
            context.warn(warning);
        }
        if self.deny_warnings {
            context.deny_warnings()?;
        }
        output.check(&self.output, &reserved)?;
        if let Some(path) = &self.depfile {
            let target = self
                .depfile_target
                .clone()
                .unwrap_or_else(|| self.output.join(manifest::FILE_NAME));
            write_whole(path, depfile::render(&target, inputs)?.as_bytes())?;
        }
        timeline.record("step", "write", None, || {
            build.write(output, &self.output, &reserved, &context.cache)
        })?;
        Ok(self.summary(&build.manifest, cached, timeline))
    }

    fn summary(&self, manifest: &Manifest, cached: usize, timeline: &Timeline) -> String {
        let mut text = String::new();
        for left_out in &manifest.left_out {
            text += &format!(
                "left out {}: needs {}\n",
                printable(&left_out.name),
                left_out.reasons.join(", ")
            );
        }
        for (name, time) in timeline.slowest(self.slowest.unwrap_or(0)) {
            text += &format!(
                "{:8.1} ms  {}\n",
                time.as_secs_f64() * 1000.0,
                printable(&name)
            );
        }
        let (built, seconds) = (manifest.variants.len(), timeline.elapsed().as_secs_f64());
        let (variants, templates) = (
            counted(built, "variant"),
            counted(manifest.templates.len(), "template"),
        );
        text += &format!(
            "built {variants} from {templates} in {seconds:.1} s ({cached} cached, {} compiled)",
            built - cached
        );
        match manifest.left_out.len() {
            0 => text + "\n",
            count => text + &format!("; {count} more left out\n"),
        }
    }
}

fn is_trace_or_absent(path: &Path) -> bool {
    !path.is_file() || fs::read(path).is_ok_and(|bytes| Timeline::is_trace(&bytes))
}

/// Whether a declared validator is needed shows only once the modules have been made.
fn idle_validator(settings: &Settings, manifest: &Manifest) -> Option<Diagnostic> {
    let pair = [ExternalKind::Validator, ExternalKind::Optimizer];
    let declared = pair
        .into_iter()
        .find(|kind| settings.externals.contains_key(kind))?;
    let is_used = pair
        .iter()
        .any(|kind| manifest.toolchain.contains_key(kind.name()));
    let warning = Diagnostic::new(format!("{declared} is declared, but no variant needs it"));
    (!is_used).then(|| {
        warning.note(
            "it serves prebuilt modules, other compilers, and modules too new for the built-in one",
        )
    })
}

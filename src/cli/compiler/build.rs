//! `spvkiln build`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use clap::Args;

use super::arguments::{SourceFlags, WorkFlags};
use super::receipt::{Receipt, Stamps, Totals};
use super::registry::RegistryFlags;
use super::{depfile, watch};
use crate::build::compile::compile;
use crate::build::context::{BuildContext, Timeline};
use crate::build::expand::SettingFlags;
use crate::build::expand::{Settings, expand};
use crate::build::link::link;
use crate::build::output::Witness;
use crate::build::source::Declared;
use crate::build::toolchain::ExternalKind;
use crate::cli::message_flags::MessageFlags;
use crate::cli::runner::report_path;
use crate::manifest::{self, Manifest};
use crate::registry;
use crate::support::diagnostic::{Diagnostic, Result, counted, printable};
use crate::support::digest::Digest;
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
    /// Build only the variants whose names match, and the stages of programs; `*` and `?` are wildcards
    #[arg(long, value_name = "GLOB")]
    pub filter: Vec<String>,
    /// Say why each variant that was compiled was not in the cache
    #[arg(long)]
    pub explain: bool,
    /// Build again whenever a source changes
    #[arg(long)]
    pub watch: bool,
    /// Fail on any warning, but for a module that is too new to validate or that spvkiln's optimiser declines
    #[arg(long)]
    pub deny_warnings: bool,
    #[command(flatten)]
    pub messages: MessageFlags,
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
    arguments.messages.apply();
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
            let result = self.summarised(context, inputs);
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

    /// `None` if the build has to run even when nothing has changed, or may read more than its inputs show.
    fn receipt_key(&self) -> Option<Digest> {
        let must_run = self.watch || self.trace.is_some() || self.work.cache_folder().is_none();
        let reads_more = !self.settings.compilers.is_empty() || !self.settings.profile.is_empty();
        let folder = std::env::current_dir()
            .ok()
            .filter(|_| !must_run && !reads_more)?;
        // An argument file is in the depfile, so the arguments count as they were written too.
        let written = Vec::from_iter(std::env::args_os());
        Some(Digest::of(format!(
            "receipt {folder:?} {written:?} {self:?}"
        )))
    }

    /// Builds, unless the receipt of the last build still holds.
    fn summarised(&self, context: &BuildContext, inputs: &mut Inputs) -> Result<String> {
        let start = SystemTime::now();
        let key = self.receipt_key();
        let last = key.and_then(|key| context.cache.get::<Receipt>(key));
        if let Some(receipt) = last.filter(|receipt| receipt.stamps.hold()) {
            for warning in receipt.warnings {
                context.notify(warning);
            }
            return Ok(self.summary(&receipt.totals, &[], &context.timeline));
        }
        let outputs = OnceLock::new();
        let stamp = |paths: Vec<PathBuf>| {
            outputs.get_or_init(|| {
                key.and_then(|_| Stamps::of_outputs(paths.into_iter().chain(self.depfile.clone())))
            });
        };
        let (totals, compiled) = self.build(context, inputs, &stamp)?;
        let summary = self.summary(&totals, &compiled, &context.timeline);
        if let Some((key, outputs)) = key.zip(outputs.into_inner().flatten())
            && let Some(read) = Stamps::of_inputs(inputs, start)
        {
            let receipt = Receipt {
                stamps: read.and(outputs),
                warnings: context.warnings(),
                totals,
            };
            context.cache.put(key, &receipt);
        }
        Ok(summary)
    }

    /// Also gives each variant that was compiled, with the reason.
    fn build(
        &self,
        context: &BuildContext,
        inputs: &mut Inputs,
        witness: Witness,
    ) -> Result<(Totals, Vec<(String, String)>)> {
        let timeline = &context.timeline;
        let declared = Declared {
            filters: self.filter.clone(),
            ..self.sources.declared(self.own_outputs())
        };
        let settings = self.sources.settings(&self.settings)?;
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
        let compiled = Vec::from_iter(
            fragments
                .iter()
                .flat_map(|fragment| fragment.compiled.clone()),
        );
        let build = timeline.record("step", "link", None, || link(fragments))?;
        for warning in build.require(&self.registry.require)? {
            context.warn(warning);
        }
        let mut output = build.output();
        output.witness = Some(witness);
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
        let totals = Totals {
            variants: build.manifest.variants.len(),
            templates: build.manifest.templates.len(),
            left_out: build.manifest.left_out,
        };
        Ok((totals, compiled))
    }

    fn summary(
        &self,
        totals: &Totals,
        compiled: &[(String, String)],
        timeline: &Timeline,
    ) -> String {
        let mut text = String::new();
        for (name, reason) in compiled.iter().filter(|_| self.explain) {
            text += &(printable(&format!("compiled {name}: {reason}")) + "\n");
        }
        for left_out in &totals.left_out {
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
        let seconds = timeline.elapsed().as_secs_f64();
        let variants = counted(totals.variants, "variant");
        let templates = counted(totals.templates, "template");
        text += &format!(
            "built {variants} from {templates} in {seconds:.1} s ({} cached, {} compiled)",
            totals.variants - compiled.len(),
            compiled.len()
        );
        match totals.left_out.len() {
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

//! `spvkiln build`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;

use super::arguments::{SettingFlags, SourceFlags, WorkFlags};
use super::registry::RegistryFlags;
use super::{depfile, watch};
use crate::diagnostic::{Result, counted, printable};
use crate::files::{report_path, write_whole};
use crate::manifest::{self, Manifest};
use crate::pipeline::{self, Timeline, Workshop};
use crate::profile::Profile;
use crate::registry;
use crate::terminal;
use crate::workers::Pool;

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
    match arguments.watch {
        true => watch::run(&arguments.named_inputs(), &arguments.own_outputs(), |inputs| {
            arguments.once(&pool, inputs)
        }),
        false => arguments.once(&pool, &mut BTreeSet::new()),
    }
}

impl Arguments {
    /// The files and folders that the flags name.
    fn named_inputs(&self) -> Vec<PathBuf> {
        let SourceFlags { sources, include_folders, headers, .. } = &self.sources;
        let profile = self.settings.profile.as_deref().and_then(Profile::file_of);
        let lists = [
            sources,
            include_folders,
            headers,
            &self.settings.preludes,
            &self.registry.require,
            &self.registry.templates,
        ];
        lists.into_iter().flatten().cloned().chain(profile).collect()
    }

    fn own_outputs(&self) -> Vec<PathBuf> {
        [Some(self.output.clone()), self.work.cache_folder(), self.depfile.clone(), self.trace.clone()]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Adds what it reads to `inputs`, even if it fails later.
    fn once(&self, pool: &Pool, inputs: &mut BTreeSet<PathBuf>) -> Result<()> {
        self.work
            .in_workshop(pool, |workshop| {
                let result = self.build(workshop, inputs);
                if let Some(path) = &self.trace {
                    write_whole(path, &workshop.timeline.to_trace())?;
                }
                result
            })
            .map(|summary| terminal::say(&summary))
    }

    fn build(&self, workshop: &Workshop, inputs: &mut BTreeSet<PathBuf>) -> Result<String> {
        let timeline = &workshop.timeline;
        let (declared, settings) = (self.sources.declared(self.own_outputs()), self.settings.settings()?);
        let expanded =
            timeline.record("step", "expand", None, || pipeline::expand(&declared, &settings, workshop))?;
        inputs.extend(expanded.inputs.into_iter().chain(self.named_inputs()));
        let fragments =
            timeline.record("step", "compile", None, || pipeline::compile(&expanded.units, workshop))?;
        drop(expanded.units);
        if !self.watch {
            workshop.pool.rest();
        }
        let cached = fragments.iter().map(|fragment| fragment.cached).sum();
        let build = timeline.record("step", "link", None, || pipeline::link(fragments))?;
        self.registry.require.iter().try_for_each(|file| build.require(file))?;
        let mut output = build.output();
        timeline.record("step", "registry", None, || {
            registry::generate(&build, &self.registry.request(), workshop, &mut output)
        })?;
        if let Some(path) = &self.depfile {
            let target = self.depfile_target.clone().unwrap_or_else(|| self.output.join(manifest::FILE_NAME));
            write_whole(path, depfile::render(&target, inputs)?.as_bytes())?;
        }
        timeline.record("step", "write", None, || output.write(&self.output))?;
        Ok(self.summary(&build.manifest, cached, timeline))
    }

    fn summary(&self, manifest: &Manifest, cached: usize, timeline: &Timeline) -> String {
        let mut text = String::new();
        for left_out in &manifest.left_out {
            text +=
                &format!("left out {}: needs {}\n", printable(&left_out.name), left_out.reasons.join(", "));
        }
        for (name, time) in timeline.slowest(self.slowest.unwrap_or(0)) {
            text += &format!("{:8.1} ms  {}\n", time.as_secs_f64() * 1000.0, printable(&name));
        }
        let (built, seconds) = (manifest.variants.len(), timeline.elapsed().as_secs_f64());
        let (variants, templates) =
            (counted(built, "variant"), counted(manifest.templates.len(), "template"));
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

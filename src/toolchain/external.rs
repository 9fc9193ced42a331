//! Runs the programs that the user declared: other compilers, and a validator and optimiser to match.
//!
//! Each runs in an empty folder with an empty environment, and sees only the variant's own files.

use std::fs;
use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::error::{BrokenTool, Objection, TranslateError, TranslateFault, Verdict};
use super::input::{CompilerInput, InputFile};
use super::messages;
use super::program::{External, ExternalKind};
use crate::source::{Language, include_lines};
use crate::spirv::binary::Module;
use crate::spirv::needs::BlockLayout;
use crate::target::{Stage, TargetEnv};
use crate::workers::Tethered;

const INPUT: &str = ".input.spv";
const OUTPUT: &str = ".output.spv";
const LOG: &str = ".log";

impl External {
    pub(super) fn compile(
        &self,
        input: &CompilerInput,
        own: &[String],
        limit: Duration,
    ) -> Result<Module, TranslateError> {
        let files = input.files.iter().map(|file| {
            (
                file.name.as_str(),
                with_flat_includes(file, input).into_bytes(),
            )
        });
        let arguments = [
            self.arguments(input),
            own.to_vec(),
            vec![
                format!("./{}", input.files[0].name),
                self.output_flag().into(),
                OUTPUT.into(),
            ],
        ];
        match self.run(files, &arguments.concat(), limit)? {
            Ok(folder) => Ok(self.output(&folder)?),
            Err(log) => {
                let error = messages::first_error(&log.0, &input.file_names());
                Err(if error.line > 0 {
                    error
                } else {
                    TranslateFault::RefusedSomewhere(self.kind, error.cause.to_string()).into()
                })
            }
        }
    }

    pub(super) fn optimize(
        &self,
        module: &Module,
        target: TargetEnv,
        passes: &[&str],
        limit: Duration,
    ) -> Result<Verdict<Module>, BrokenTool> {
        let mut arguments = vec![format!("--target-env={target}")];
        arguments.extend(
            passes
                .iter()
                .chain(&["--skip-validation", INPUT, "-o", OUTPUT])
                .map(|word| word.to_string()),
        );
        match self.run([(INPUT, module.to_bytes())], &arguments, limit)? {
            Ok(folder) => self.output(&folder).map(Ok),
            Err(log) => Ok(Err(log)),
        }
    }

    pub(super) fn validate(
        &self,
        module: &Module,
        target: TargetEnv,
        layout: BlockLayout,
        limit: Duration,
    ) -> Result<Verdict<()>, BrokenTool> {
        let rules = match layout {
            BlockLayout::Core => None,
            BlockLayout::StandardUniforms => Some("--uniform-buffer-standard-layout"),
            BlockLayout::Scalar => Some("--scalar-block-layout"),
        };
        let arguments: Vec<String> = ["--target-env", target.name(), INPUT]
            .into_iter()
            .chain(rules)
            .map(str::to_owned)
            .collect();
        Ok(self
            .run([(INPUT, module.to_bytes())], &arguments, limit)?
            .map(drop))
    }

    fn output_flag(&self) -> &'static str {
        if self.kind == ExternalKind::Dxc {
            "-Fo"
        } else {
            "-o"
        }
    }

    /// Asks for an unoptimised module with every binding, so that reflection sees all of it.
    fn arguments(&self, input: &CompilerInput) -> Vec<String> {
        let (vulkan, spirv, entry) = (
            input.target.vulkan(),
            input.target.spirv(),
            &input.entry_point,
        );
        let stage = input.stage.unwrap_or(Stage::Compute);
        let (mut line, debug) = match self.kind {
            ExternalKind::Glslc => {
                let mut line =
                    format!("--target-env=vulkan{vulkan} --target-spv=spv{spirv} -Werror -O0");
                line.extend(
                    input
                        .stage
                        .map(|stage| format!(" -fshader-stage={}", stage.extension())),
                );
                line.extend(
                    (input.language == Language::Hlsl)
                        .then(|| format!(" -x hlsl -fentry-point={entry}")),
                );
                (line, " -g")
            }
            ExternalKind::Dxc => {
                let target = input
                    .target
                    .name()
                    .replace("spv", "spirv")
                    .replace("1.4", if vulkan.1 == 4 { "1.3" } else { "1.4" });
                let (profile, _) = stage_names(stage);
                (
                    format!(
                        "-spirv -fspv-target-env={target} -T {profile}_6_6 -E {entry} -WX -O0 -fspv-preserve-bindings"
                    ),
                    " -Zi",
                )
            }
            ExternalKind::Slangc => {
                let (_, stage) = stage_names(stage);
                let profile = format!("spirv_{}_{}", spirv.0, spirv.1);
                (
                    format!(
                        "-target spirv -profile {profile} -O0 -preserve-params -fvk-use-entrypoint-name -entry {entry} -stage {stage}"
                    ),
                    " -g",
                )
            }
            ExternalKind::Clspv | ExternalKind::Validator | ExternalKind::Optimizer => {
                (String::new(), " -g")
            }
        };
        line.extend(input.debug.then_some(debug));
        line.split_whitespace().map(str::to_owned).collect()
    }

    /// The folder after a run that succeeded, or the log of one that said no. Fails when the program broke.
    fn run<'f>(
        &self,
        files: impl IntoIterator<Item = (&'f str, Vec<u8>)>,
        arguments: &[String],
        limit: Duration,
    ) -> Result<Verdict<TempDir>, BrokenTool> {
        let start = || -> io::Result<_> {
            let folder = tempfile::tempdir()?;
            files
                .into_iter()
                .try_for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes))?;
            let log = fs::File::create(folder.path().join(LOG))?;
            let mut command = Command::new(std::path::absolute(&self.path)?);
            command
                .args(arguments)
                .current_dir(folder.path())
                .env_clear();
            let mut running = Tethered::spawn(
                command
                    .stdin(Stdio::piped())
                    .stdout(log.try_clone()?)
                    .stderr(log),
            )?;
            let child = &mut running.child;
            drop(child.stdin.take());
            let started = Instant::now();
            while child.try_wait()?.is_none() && started.elapsed() < limit {
                std::thread::sleep(Duration::from_millis(2));
            }
            let status = child.try_wait()?;
            drop(running);
            Ok((
                status,
                String::from_utf8_lossy(&fs::read(folder.path().join(LOG))?)
                    .trim()
                    .to_owned(),
                folder,
            ))
        };
        let kind = self.kind;
        match start()
            .map_err(|error| BrokenTool::CannotRun(kind, self.path.clone(), error.to_string()))?
        {
            (None, ..) => Err(BrokenTool::TimedOut(kind, limit.as_secs())),
            (Some(status), _, folder) if status.success() => Ok(Ok(folder)),
            (Some(status), log, _) if status.code().is_some() && !log.is_empty() => {
                Ok(Err(Objection(log)))
            }
            (Some(status), ..) => Err(BrokenTool::Crashed(kind, status.to_string())),
        }
    }

    fn output(&self, folder: &TempDir) -> Result<Module, BrokenTool> {
        let bytes =
            fs::read(folder.path().join(OUTPUT)).map_err(|_| BrokenTool::NoOutput(self.kind))?;
        Module::from_bytes(&bytes)
            .map_err(|error| BrokenTool::BadOutput(self.kind, Objection::of(error)))
    }
}

/// The stage as an HLSL profile's prefix, and as Slang names it.
fn stage_names(stage: Stage) -> (&'static str, String) {
    let (profile, name) = match stage {
        Stage::Compute => ("cs", stage.name()),
        Stage::Vertex => ("vs", stage.name()),
        Stage::Fragment => ("ps", stage.name()),
        Stage::Geometry => ("gs", stage.name()),
        Stage::TessellationControl => ("hs", "hull"),
        Stage::TessellationEvaluation => ("ds", "domain"),
        Stage::Task => ("as", "amplification"),
        Stage::Mesh => ("ms", stage.name()),
        _ => ("lib", stage.name()),
    };
    (profile, name.replace('_', ""))
}

/// The text with each include naming its file in the one folder, or failing if it means no declared file.
fn with_flat_includes(file: &InputFile, input: &CompilerInput) -> String {
    let rewrite = |line: &str, wanted: &str| {
        let quoted = [format!("\"{wanted}\""), format!("<{wanted}>")]
            .into_iter()
            .find(|form| line.contains(form))?;
        let found = file.includes.iter().find(|(text, _)| text == wanted)?.1;
        // Comments around the directive stay, since one may go on over other lines.
        Some(match found {
            Some(index) => line.replace(&quoted, &format!("\"{}\"", input.files[index].name)),
            None => line
                .replace(&quoted, "of an undeclared file")
                .replace("include", "error include"),
        })
    };
    let lines = file.text.split_inclusive('\n').zip(
        include_lines(&file.text)
            .into_iter()
            .chain(std::iter::repeat(None)),
    );
    lines
        .map(|(line, wanted)| {
            wanted
                .and_then(|wanted| rewrite(line, &wanted))
                .unwrap_or_else(|| line.to_owned())
        })
        .collect()
}

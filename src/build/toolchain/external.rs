//! Runs the programs that the user declared: other compilers, and a validator and optimiser to match.
//!
//! Each runs in an empty folder with an empty environment, and sees only the variant's own files.

use std::fs;
use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use super::allowances::Allowances;
use super::command_lines::{self, KEEP_UNUSED};
use super::error::{BrokenTool, Objection, TranslateError, TranslateFault, Verdict};
use super::input::CompilerInput;
use super::kind::ExternalKind;
use super::program::External;
use super::{flat_files, messages};
use crate::manifest::target::TargetEnv;
use crate::spirv::binary::Module;
use crate::spirv::passes::strip;
use crate::support::workers::Tethered;

const INPUT: &str = ".input.spv";
const OUTPUT: &str = ".output.spv";
const LOG: &str = ".log";

impl External {
    /// Gives the module and the compiler's warnings.
    pub(super) fn compile(
        &self,
        input: &CompilerInput,
        own: &[String],
        limit: Duration,
    ) -> Result<(Module, Vec<TranslateError>), TranslateError> {
        let mut arguments = command_lines::to_compile(self.kind, input, own, OUTPUT);
        let run =
            |arguments: &[String]| self.run(flat_files::of(input, self.kind), arguments, limit);
        let (mut ended, mut warnings) = (run(&arguments), Vec::new());
        // slangc 2026.14 does so for an entry point with a uniform parameter that holds pointers.
        if let Err(BrokenTool::Crashed(ExternalKind::Slangc, _)) = ended {
            arguments.retain(|argument| argument != KEEP_UNUSED);
            ended = run(&arguments);
            let words = format!(
                "slangc crashes under {KEEP_UNUSED}, so bindings that this variant does not use are not listed"
            );
            warnings.push(Objection(words).into());
        }
        match ended? {
            Ok((folder, log)) => {
                let real = folder
                    .path()
                    .canonicalize()
                    .unwrap_or_else(|_| folder.path().to_owned());
                let module = strip::folder_from_strings(
                    &self.output(&folder)?,
                    &real.join("").to_string_lossy(),
                );
                warnings.extend(messages::warnings(&log, &input.file_names()));
                Ok((module, warnings))
            }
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
            Ok((folder, _)) => self.output(&folder).map(Ok),
            Err(log) => Ok(Err(log)),
        }
    }

    pub(super) fn validate(
        &self,
        module: &Module,
        target: TargetEnv,
        allowed: Allowances,
        limit: Duration,
    ) -> Result<Verdict<()>, BrokenTool> {
        let arguments: Vec<String> = ["--target-env", target.name(), INPUT]
            .into_iter()
            .chain(allowed.flags())
            .map(str::to_owned)
            .collect();
        Ok(self
            .run([(INPUT, module.to_bytes())], &arguments, limit)?
            .map(drop))
    }

    /// The folder and the log after a run that succeeded, or the log of one that said no. Fails when the program broke.
    fn run<'f>(
        &self,
        files: impl IntoIterator<Item = (&'f str, Vec<u8>)>,
        arguments: &[String],
        limit: Duration,
    ) -> Result<Verdict<(TempDir, String)>, BrokenTool> {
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
            drop(running.child.stdin.take());
            let status = running.wait(limit)?;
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
            (Some(status), log, folder) if status.success() => Ok(Ok((folder, log))),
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

//! What Bazel asks of a test. It starts our programs with no script in between, and speaks through the environment.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::selection::Shard;
use crate::support::diagnostic::Diagnostic;
use crate::support::environment::variable;
use crate::support::text::quoted;

/// Names the file in which a rule has put its arguments, one a line.
const ARGUMENTS: &str = "SPVKILN_BAZEL_ARGUMENTS";

/// `line`, with the rule's arguments before the user's if a rule has started this program.
pub fn with_rule_arguments(mut line: Vec<OsString>) -> Result<Vec<OsString>, Diagnostic> {
    if let Some(file) = variable(ARGUMENTS) {
        let after_name = line.len().min(1);
        let text = crate::support::text::read(Path::new(&file))?;
        line.splice(after_name..after_name, text.lines().map(OsString::from));
    }
    Ok(line)
}

/// The default asks for nothing.
#[derive(Clone, Default)]
pub struct TestRequest {
    pub junit: Option<PathBuf>,
    /// A folder for any other files.
    pub outputs: Option<PathBuf>,
    /// A folder for LCOV files, under `bazel coverage`.
    pub coverage: Option<PathBuf>,
    /// The patterns of `--test_filter`.
    pub filters: Vec<String>,
    pub shard: Option<Shard>,
    target: Option<String>,
}

impl TestRequest {
    /// Reads the environment, and tells Bazel that the shards do not each run everything.
    pub fn accept() -> Result<Self, Diagnostic> {
        if variable(ARGUMENTS).is_none() {
            return Ok(Self::default());
        }
        let path = |name| variable(name).map(PathBuf::from);
        if let Some(file) = path("TEST_SHARD_STATUS_FILE") {
            fs::write(&file, "").map_err(|error| Diagnostic::io("write", &file, &error))?;
        }
        let number = |name| env::var(name).ok()?.parse().ok();
        let filters = env::var("TESTBRIDGE_TEST_ONLY").unwrap_or_default();
        let filters = filters
            .split(',')
            .map(str::trim)
            .filter(|filter| !filter.is_empty());
        Ok(Self {
            junit: path("XML_OUTPUT_FILE"),
            outputs: path("TEST_UNDECLARED_OUTPUTS_DIR"),
            coverage: path("COVERAGE_DIR"),
            filters: filters.map(str::to_owned).collect(),
            shard: number("TEST_SHARD_INDEX")
                .zip(number("TEST_TOTAL_SHARDS"))
                .and_then(|(index, count): (usize, _)| Shard::new(index.saturating_add(1), count)),
            target: env::var("TEST_TARGET").ok(),
        })
    }

    /// Where the report for people goes.
    pub fn page(&self) -> Option<PathBuf> {
        Some(self.outputs.as_ref()?.join(crate::report::page::FILE_NAME))
    }

    /// Where to write a source file that the rule has named. A test can write none, but `bazel run` can.
    pub fn source_file(&self, path: &Path) -> Result<PathBuf, Diagnostic> {
        if variable(ARGUMENTS).is_none() {
            return Ok(path.to_owned());
        }
        let refusal = || Diagnostic::new(format!("this test cannot write {}", path.display()));
        let real = |path: &Path| {
            fs::canonicalize(path).map_err(|error| Diagnostic::io("find", path, &error))
        };
        let workspace = variable("BUILD_WORKSPACE_DIRECTORY")
            .ok_or_else(|| refusal().note("start it with `bazel run`"))?;
        // Among the runfiles it is a link to the source.
        let source = real(path)?;
        match source.starts_with(real(workspace.as_ref())?) {
            true => Ok(source),
            false => Err(refusal().note("it is no source file of this workspace")),
        }
    }

    /// The command that runs `variant` alone.
    pub fn repeat(&self, variant: &str) -> Option<String> {
        let words = [self.target.clone()?, format!("--test_filter={variant}")];
        Some(format!("bazel test {}", quoted(&words)))
    }
}

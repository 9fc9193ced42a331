//! The command line of a `spirv_test`. Bazel starts this program itself, with no script in between,
//! and says what it wants in the environment.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::environment::variable;

/// This program's arguments. Under `spirv_test`, those of the rule and of Bazel come before the user's.
pub fn command_line() -> Result<Vec<OsString>, Diagnostic> {
    let mut line: Vec<OsString> = env::args_os().collect();
    let Some(file) = variable("SPVKILN_BAZEL_ARGUMENTS") else {
        return Ok(line);
    };
    let mut added: Vec<OsString> = crate::text::read(Path::new(&file))?
        .lines()
        .map(OsString::from)
        .collect();
    let mut add = |flag: &str, value: OsString| added.extend([flag.into(), value]);

    for (flag, name) in [
        ("--junit", "XML_OUTPUT_FILE"),
        ("--artifacts", "TEST_UNDECLARED_OUTPUTS_DIR"),
    ] {
        variable(name).into_iter().for_each(|path| add(flag, path));
    }
    let filters = variable("TESTBRIDGE_TEST_ONLY").unwrap_or_default();
    for filter in filters
        .to_string_lossy()
        .split(',')
        .filter(|filter| !filter.is_empty())
    {
        add("--filter", filter.into());
    }
    let number = |name: &str| variable(name)?.to_str()?.parse::<u32>().ok();
    if let (Some(index), Some(count)) = (number("TEST_SHARD_INDEX"), number("TEST_TOTAL_SHARDS")) {
        add(
            "--shard",
            format!("{}/{count}", u64::from(index) + 1).into(),
        );
    }
    // This file tells Bazel that the shards do not each run everything.
    if let Some(path) = variable("TEST_SHARD_STATUS_FILE") {
        fs::write(&path, "").map_err(|error| Diagnostic::io("write", Path::new(&path), &error))?;
    }
    let after_name = line.len().min(1);
    line.splice(after_name..after_name, added);
    Ok(line)
}

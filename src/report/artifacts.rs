//! Writes out the job behind a failure, for a debugger or a driver's bug report.

use std::path::Path;

use serde_json::json;

use crate::dispatch::job::Job;
use crate::judge::record::Record;
use crate::support::diagnostic::Diagnostic;
use crate::support::files::{Reserved, write_whole};

pub fn write(
    root: &Path,
    record: &Record,
    job: &Job,
    reserved: &Reserved,
) -> Result<(), Diagnostic> {
    let folder = root.join(&record.variant);
    let file = |name: String, bytes: &[u8]| {
        let path = folder.join(&name);
        reserved
            .check(&path)
            .and_then(|()| write_whole(&path, bytes))
            .map(|()| name)
    };
    file("module.spv".into(), &job.module.to_bytes())?;
    if let Some(partner) = &job.partner {
        file("partner.spv".into(), &partner.module.to_bytes())?;
    }
    let mut runs = Vec::new();
    for (number, run) in job.runs.iter().enumerate() {
        let mut inputs = Vec::new();
        for (index, (resource, contents)) in job.resources.iter().zip(&run.contents).enumerate() {
            let name = file(
                format!("run{number}-resource{index}.bin"),
                &contents.after(resource.size, &[]),
            )?;
            inputs.push(json!({"name": resource.name, "kind": resource.kind, "file": name}));
        }
        runs.push(
            json!({"inputs": run.label, "work": run.work, "push_constants": run.push, "resources": inputs}),
        );
    }
    let description = json!({
        "reason": record.verdict.reason,
        "repeat": record.repeat,
        "entry_point": job.entry,
        "spec_constants": job.constants,
        "bindings": job.slots,
        "runs": runs,
    });
    file(
        "failure.json".into(),
        format!("{description:#}\n").as_bytes(),
    )
    .map(drop)
}

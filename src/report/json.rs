//! The report that `--json` writes.

use serde_json::{Value, json};

use super::Report;
use crate::dispatch::device::Device;
use crate::judge::record::Status;

pub fn device(device: &Device) -> Value {
    let mut json = json!({
        "name": device.name(),
        "kind": device.kind,
        "driver": device.driver.trim(),
        "api_version": device.profile.api_version,
        "subgroup_size": device.subgroup_size,
    });
    if let Some(host) = &device.host {
        json["host"] = host.as_str().into();
    }
    json
}

pub fn devices(devices: &[Device]) -> String {
    format!(
        "{:#}\n",
        json!({"devices": devices.iter().map(device).collect::<Vec<_>>()})
    )
}

pub fn report(report: &Report) -> String {
    let mut json = json!({
        "device": report.device.map(device),
        "summary": {
            "variants": report.results.len(),
            "passed": report.count(Status::Passed),
            "failed": report.count(Status::Failed),
            "skipped": report.count(Status::Skipped),
            "unchecked": report.count(Status::Unchecked),
            "expected_failure": report.count(Status::ExpectedFailure),
        },
        "seconds": report.time,
        "results": report.results,
    });
    if let Some(reference) = report.reference {
        json["reference_device"] = device(reference);
    }
    if let Some((reached, all)) = report.lines {
        json["lines"] = json!({"reached": reached, "all": all});
    }
    if let Some(error) = &report.error {
        json["error"] = error.as_str().into();
    }
    format!("{json:#}\n")
}

//! Serves a host over the standard streams. Not part of the library's interface.
//!
//! The agent keeps the driver in a worker of its own, as the host would. So a crash or a hang costs no connection.

pub(crate) mod protocol;

use std::time::Duration;

use serde::Serialize;

use self::protocol::{AGENT_FLAG, GREETING, Request, Settings, VERSION};
use super::vulkan::{self, Connection};
use crate::dispatch::device::Device;
use crate::dispatch::job::Outcome;
use crate::dispatch::limits;
use crate::support::diagnostic::Diagnostic;
use crate::support::workers;

/// Untagged, so that the host reads the answer to its own request directly.
#[derive(Serialize)]
#[serde(untagged)]
enum Answer {
    Devices(Vec<Device>),
    Device(Device),
    Prepared(Option<String>),
    Executed((Outcome, Duration)),
}

/// Returns only if the command line is neither an agent's nor that of a driver's worker.
pub fn serve_if_asked() {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    match &arguments[..] {
        [flag] if flag == vulkan::WORKER_FLAG => vulkan::serve(),
        [flag, version] if flag == AGENT_FLAG && *version == *VERSION.to_string() => {
            println!("{GREETING}");
            workers::serve(limits::WORKER_MEMORY, || {
                let mut connection = None;
                move |request| answer(request, &mut connection)
            })
        }
        [flag, ..] if flag == AGENT_FLAG => {
            eprintln!("this agent is from another release of spvkiln");
            std::process::exit(1)
        }
        _ => {}
    }
}

fn opened<'a>(
    settings: &Settings,
    kept: &'a mut Option<Connection>,
) -> Result<&'a Connection, Diagnostic> {
    let connection = match kept.take() {
        Some(connection) => connection,
        None => {
            let sources = vulkan::sources(None, settings.subgroup_size, settings.validate)?;
            Connection::open(&sources, &settings.choice, settings.timeout)?
        }
    };
    Ok(kept.insert(connection))
}

fn answer(request: Request, kept: &mut Option<Connection>) -> Result<Answer, Diagnostic> {
    Ok(match request {
        Request::List(settings) => {
            let (devices, notes) =
                vulkan::all_devices(&vulkan::sources(None, settings.subgroup_size, false)?);
            if devices.is_empty() {
                return Err(Diagnostic {
                    notes,
                    ..Diagnostic::new("there is no Vulkan device")
                });
            }
            Answer::Devices(devices)
        }
        Request::Open(settings) => Answer::Device(opened(&settings, kept)?.device().clone()),
        Request::Prepare(settings, enabled) => Answer::Prepared(
            opened(&settings, kept)?
                .prepare(&enabled)
                .err()
                .map(|error| error.to_string()),
        ),
        Request::Execute(job) => {
            let connection = kept
                .as_ref()
                .ok_or_else(|| Diagnostic::new("no device is ready"))?;
            let before = connection.busy();
            Answer::Executed((connection.dispatch(&job), connection.busy() - before))
        }
    })
}

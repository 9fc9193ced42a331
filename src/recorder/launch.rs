//! Runs an application with the layer, and gives what the layer has written.

#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::{env, fs, io};

use serde_json::json;
use tempfile::TempDir;

use super::spool::{FOLDER_VARIABLE, KEEP_VARIABLE, Keep, Spool};

const NAME: &str = "VK_LAYER_SPVKILN_record";

/// The layer's files and its spools, which last as long as this value.
pub struct Session(TempDir);

fn joined(first: impl AsRef<OsStr>, second: impl AsRef<OsStr>) -> OsString {
    [first.as_ref(), second.as_ref()].join(OsStr::new(":"))
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

impl Session {
    /// `layer` is the shared library.
    pub fn new(layer: &[u8]) -> io::Result<Self> {
        let session = Self(TempDir::with_prefix_in(
            "spvkiln-record-",
            std::path::absolute(env::temp_dir())?,
        )?);
        let manifests = session.manifests();
        fs::create_dir_all(&manifests)?;
        fs::create_dir(session.spools())?;
        fs::write(manifests.join("layer.so"), layer)?;
        let manifest = json!({
            "file_format_version": "1.1.2",
            "layer": {
                "name": NAME,
                "type": "GLOBAL",
                "library_path": "./layer.so",
                "api_version": "1.4.0",
                "implementation_version": "1",
                "description": "Records dispatches for spvkiln",
            },
        });
        fs::write(manifests.join("record.json"), manifest.to_string())?;
        Ok(session)
    }

    fn manifests(&self) -> std::path::PathBuf {
        self.0.path().join("vulkan/explicit_layer.d")
    }

    fn spools(&self) -> std::path::PathBuf {
        self.0.path().join("spools")
    }

    /// The command keeps this program's streams.
    pub fn run(&self, command: &mut Command, keep: Keep) -> io::Result<ExitStatus> {
        // `VK_LAYER_PATH` turns off the usual search, and older loaders lack `VK_ADD_LAYER_PATH`.
        match variable("VK_LAYER_PATH") {
            Some(folders) => command.env("VK_LAYER_PATH", joined(folders, self.manifests())),
            None => command.env(
                "XDG_DATA_DIRS",
                joined(
                    variable("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share".into()),
                    self.0.path(),
                ),
            ),
        };
        // Some applications, such as ncnn, bypass the loader if one of these is the path of a single driver. With a
        // separator at its end it is a list, which only the loader reads.
        for name in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"] {
            command.envs(variable(name).map(|drivers| (name, joined(drivers, ""))));
        }
        // Ours comes first, unless the user has given it a place, so that it sees what the application itself does.
        let layers = match variable("VK_INSTANCE_LAYERS") {
            Some(others) if others.to_string_lossy().contains(NAME) => others,
            Some(others) => joined(NAME, others),
            None => NAME.into(),
        };
        command
            .env("VK_INSTANCE_LAYERS", layers)
            .env(FOLDER_VARIABLE, self.spools())
            .env(KEEP_VARIABLE, keep.name());
        let mut child = command.spawn()?;
        let _outliving = signals::Outliving::new(child.id());
        child.wait()
    }

    pub fn read(&self) -> io::Result<Vec<Spool>> {
        Path::read_dir(&self.spools())?
            .map(|entry| Spool::read(entry?.path()))
            .collect()
    }
}

/// As a shell gives it.
pub fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().map_or(1, |code| code as u8)
}

#[cfg(unix)]
mod signals {
    use std::sync::atomic::{AtomicI32, Ordering};

    use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int, sighandler_t};

    static CHILD: AtomicI32 = AtomicI32::new(0);

    /// While it lives, a signal that would end this program ends the child instead, so that its recording is kept.
    pub struct Outliving([(c_int, sighandler_t); 4]);

    extern "C" fn pass_on(signal: c_int) {
        // SAFETY: all three calls are safe in a handler. A terminal has told the child itself.
        unsafe {
            if matches!(signal, SIGTERM | SIGHUP) || libc::tcgetpgrp(0) != libc::getpgrp() {
                libc::kill(CHILD.load(Ordering::Relaxed), signal);
            }
        }
    }

    impl Outliving {
        pub fn new(child: u32) -> Self {
            CHILD.store(child as i32, Ordering::Relaxed);
            // SAFETY: the handler makes only calls that are safe there.
            Self([SIGHUP, SIGINT, SIGQUIT, SIGTERM].map(|signal| {
                (signal, unsafe {
                    libc::signal(signal, pass_on as *const () as sighandler_t)
                })
            }))
        }
    }

    impl Drop for Outliving {
        fn drop(&mut self) {
            for (signal, before) in self.0 {
                // SAFETY: this is the handler that it had.
                unsafe { libc::signal(signal, before) };
            }
        }
    }
}

#[cfg(not(unix))]
mod signals {
    pub struct Outliving;

    impl Outliving {
        pub fn new(_child: u32) -> Self {
            Self
        }
    }
}

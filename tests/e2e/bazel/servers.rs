//! A remote cache and a remote executor, on loopback. Each ends with its value.

use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::project::{Project, checkout, tool};

/// An HTTP cache on loopback: nginx, storing what is put.
pub struct RemoteCache {
    server: Child,
    pub flag: String,
    _files: Project,
}

impl RemoteCache {
    pub fn start() -> Self {
        // Another test may take the free port before nginx does.
        (0..10)
            .find_map(|_| Self::try_start())
            .expect("nginx does not start")
    }

    fn try_start() -> Option<Self> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .unwrap()
            .local_addr()
            .unwrap();
        let temporary = ["client_body", "fastcgi", "proxy", "scgi", "uwsgi"]
            .map(|kind| format!("{kind}_temp_path temp;"));
        let configuration = format!(
            "daemon off; master_process off; pid pid; error_log stderr crit; events {{}}\n\
             http {{ access_log off; {} server {{ listen {address}; root store;\n\
             dav_methods PUT; create_full_put_path on; client_max_body_size 0; }} }}\n",
            temporary.concat()
        );
        let files = Project::with(&[("nginx.conf", &configuration)]);
        let mut nginx = files.command(tool("nginx/usr/sbin/nginx"));
        let started = nginx
            .arg("-p")
            .arg(files.path(""))
            .args(["-c", "nginx.conf", "-e", "stderr"])
            .spawn();
        let server = started.unwrap();
        let listening = files.path("pid");
        let mut cache = Self {
            server,
            flag: format!("--remote_cache=http://{address}"),
            _files: files,
        };
        while !listening.exists() {
            if cache.server.try_wait().unwrap().is_some() {
                return None;
            }
            sleep(Duration::from_millis(10));
        }
        Some(cache)
    }
}

impl Drop for RemoteCache {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub struct RemoteExecutor {
    script: Child,
    pub flag: String,
}

impl RemoteExecutor {
    pub fn start() -> Self {
        let mut command = Command::new(checkout("scripts/remote-execution"));
        let mut script = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let first_line = BufReader::new(script.stdout.take().unwrap()).lines().next();
        Self {
            script,
            flag: first_line.expect("the server does not start").unwrap(),
        }
    }
}

impl Drop for RemoteExecutor {
    fn drop(&mut self) {
        // Waiting closes the script's input, which stops it.
        let _ = self.script.wait();
    }
}

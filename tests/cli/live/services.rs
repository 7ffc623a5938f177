//! nginx, Squid and httpbin, each on a loopback port for as long as a test needs it.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::support::{Sandbox, wait_until};

pub struct Service {
    pub port: u16,
    process: Child,
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Service {
    fn start(port: u16, command: &mut Command) -> Self {
        let service = Service {
            port,
            process: command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(),
        };
        wait_until("the service listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        service
    }

    pub fn httpbin() -> Self {
        let port = free_port();
        let program =
            format!("import httpbin; httpbin.app.run('127.0.0.1', {port}, threaded=True)");
        Self::start(port, Command::new("/usr/bin/python3").args(["-c", &program]))
    }

    /// In front of `upstream`. `settings` may name files in the sandbox.
    pub fn nginx(sandbox: &Sandbox, upstream: &str, settings: &str) -> Self {
        let (port, tls) = (free_port(), if settings.contains("ssl_") { "ssl" } else { "" });
        let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|name| format!("{name}_temp_path {name};"))
            .concat();
        let server = format!(
            "listen 127.0.0.1:{port} {tls}; {settings} location / {{ proxy_pass {upstream}; }}"
        );
        sandbox.write("nginx.conf", format!("daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {folders} server {{ {server} }} }}"));
        Self::start(
            port,
            Command::new("/usr/sbin/nginx").arg("-p").arg(sandbox.path()).args([
                "-c",
                "nginx.conf",
                "-e",
                "stderr",
            ]),
        )
    }

    /// As in the stock configuration, it makes tunnels only to the port for TLS.
    pub fn squid(sandbox: &Sandbox, tls_port: u16) -> Self {
        let port = free_port();
        let settings = format!(
            "http_port 127.0.0.1:{port}\nacl tls port {tls_port}\nhttp_access deny CONNECT !tls\nhttp_access allow to_localhost\n\
             http_access deny all\npid_filename none\ncache_log /dev/null\naccess_log none\npinger_enable off\n\
             visible_hostname localhost\ncache deny all\ndns_nameservers 127.0.0.1\n"
        );
        sandbox.write("squid.conf", settings);
        Self::start(
            port,
            Command::new("/usr/sbin/squid")
                .args(["-N", "-n", &format!("test{port}"), "-f"])
                .arg(sandbox.join("squid.conf")),
        )
    }

    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://127.0.0.1:{}", self.port)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

//! A pseudo-terminal.

use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use super::Invocation;

impl Invocation {
    /// What an 80-column terminal receives, as both standard output and standard error.
    pub fn on_terminal(self) -> String {
        let screen =
            openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
        let size = Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&screen, size).unwrap();
        let name = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
        let open = || File::options().read(true).write(true).open(&name).unwrap();
        let mut command = self.env("TERM", "xterm").into_command();
        let mut child = command.stdin(Stdio::null()).stdout(open()).stderr(open()).spawn().unwrap();
        drop(command);
        let mut shown = Vec::new();
        // The end comes as an error, once the last writer has gone.
        let _ = File::from(screen).read_to_end(&mut shown);
        child.wait().unwrap();
        String::from_utf8_lossy(&shown).replace("\r\n", "\n")
    }
}

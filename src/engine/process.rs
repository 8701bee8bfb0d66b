//! A child process whose input and output are lines. It can never block us, and never outlives us.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use crate::notation::excerpt;

/// A longer line is cut into pieces.
const LINE_BYTES: u64 = 1 << 16;
/// How long a wait goes on before the caller may give up.
const TICK: Duration = Duration::from_millis(25);

enum Printed {
    Out(String),
    Err(String),
}

pub(crate) enum Received {
    Line(String),
    Nothing,
    /// The process has ended, in this way.
    End(String),
}

pub(crate) struct Process {
    child: Child,
    guard: Option<Child>,
    input: Sender<String>,
    output: Receiver<Printed>,
    /// The last line on stderr, which often says why a program died.
    last_error: String,
}

/// Starts a shell that leads a new process group, and puts `command` in that group. The shell kills
/// the group when its input closes. That takes in whatever a wrapper script has started, and it
/// happens even if we are killed outright.
#[cfg(unix)]
fn guard(command: &mut Command) -> Option<Child> {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"]).env_clear().process_group(0);
    let shell = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    command.process_group(shell.id().cast_signed());
    Some(shell)
}

#[cfg(not(unix))]
fn guard(_: &mut Command) -> Option<Child> {
    None
}

fn release(guard: Option<Child>) {
    // Waiting closes the shell's input.
    let _ = guard.map(|mut shell| shell.wait());
}

fn forward(stream: impl Read + Send + 'static, to: SyncSender<Printed>, wrap: fn(String) -> Printed) -> io::Result<()> {
    let pump = move || {
        let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
        while stream.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|length| length > 0)
            && to.send(wrap(String::from_utf8_lossy(&line).trim().to_owned())).is_ok()
        {
            line.clear();
        }
    };
    thread::Builder::new().spawn(pump).map(drop)
}

impl Process {
    pub(crate) fn spawn(program: &Path) -> io::Result<Process> {
        let mut command = Command::new(program);
        let guard = guard(&mut command);
        let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
            Ok(child) => child,
            Err(cause) => {
                release(guard);
                return Err(cause);
            }
        };
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let ((input, lines), (printed, output)) = (mpsc::channel::<String>(), mpsc::sync_channel(256));
        let process = Process { child, guard, input, output, last_error: String::new() };
        let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        thread::Builder::new().spawn(move || lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes())))?;
        forward(stdout, printed.clone(), Printed::Out)?;
        forward(stderr, printed, Printed::Err)?;
        Ok(process)
    }

    /// Sends exactly one line, whatever `text` holds. A failure shows at the next [`Process::listen`].
    pub(crate) fn send(&self, text: &str) {
        let _ = self.input.send(text.replace(char::is_control, " ") + "\n");
    }

    /// Waits a moment for a line.
    pub(crate) fn listen(&mut self) -> Received {
        // Asked first, so that all that it printed is received before its end.
        let status = self.child.try_wait().ok().flatten();
        match (self.output.recv_timeout(TICK), status) {
            (Ok(Printed::Out(line)), _) => return Received::Line(line),
            (Ok(Printed::Err(line)), _) if !line.is_empty() => self.last_error = line,
            (Err(_), Some(status)) if self.last_error.is_empty() => return Received::End(status.to_string()),
            (Err(_), Some(status)) => {
                return Received::End(format!("{status}; it said {:?}", excerpt(&self.last_error)));
            }
            (Err(RecvTimeoutError::Disconnected), None) => thread::sleep(TICK / 5),
            _ => {}
        }
        Received::Nothing
    }

    /// Gives the process a moment to end by itself.
    pub(crate) fn wait_briefly(&mut self) {
        for _ in 0..100 {
            if !matches!(self.child.try_wait(), Ok(None)) {
                return;
            }
            thread::sleep(TICK / 5);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        release(self.guard.take());
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

use std::path::PathBuf;

use serde_json::Value;

pub fn fixture(name: &str) -> String {
    format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A scratch folder to run commands in.
pub struct Folder(tempfile::TempDir);

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    /// With `fixtures/classics.pgn` imported into `t.db`.
    pub fn with_classics() -> Folder {
        let folder = Folder::new();
        folder.write("classics.pgn", std::fs::read(fixture("classics.pgn")).unwrap());
        folder.ok("import t.db classics.pgn");
        folder
    }

    /// With some games written to `games.pgn`, and imported into `t.db`.
    pub fn with_games(pgn: impl AsRef<[u8]>) -> Folder {
        let folder = Folder::new();
        folder.write("games.pgn", pgn);
        folder.ok("import t.db games.pgn");
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `line` is the arguments, quoted as in a shell.
    pub fn command(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tabiya"));
        command.current_dir(self.0.path()).args(shlex::split(line).unwrap());
        command
    }

    pub fn pipe(&self, line: &str, stdin: impl AsRef<[u8]>) -> Ran {
        let output = assert_cmd::Command::from_std(self.command(line)).write_stdin(stdin.as_ref()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    /// The stdout of a command that must succeed.
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(0), "{line}: {}", ran.stderr);
        ran.stdout
    }

    /// The stderr of a command that must exit with `status`.
    pub fn fails(&self, status: i32, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(status), "{line}: {ran:?}");
        ran.stderr
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --format json"))).unwrap()
    }

    pub fn json_lines(&self, line: &str) -> Vec<Value> {
        self.ok(&format!("{line} --format json")).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// How many games of `t.db` meet some filters.
    pub fn count(&self, filters: &str) -> u64 {
        self.ok(&format!("search t.db --count {filters}")).trim().parse().unwrap()
    }
}

/// A table with one space between its cells, and without its bars.
pub fn without_bars(table: &str) -> String {
    let words = |line: &str| {
        line.split_whitespace().filter(|word| !word.contains(['█', '▒', '░', '▏'])).collect::<Vec<_>>().join(" ")
    };
    table.lines().map(words).collect::<Vec<_>>().join("\n")
}

//! The README, the help and the manual pages.

use crate::common::{Folder, fixture};

/// Runs the `tabiya` lines of the README's shell blocks in order, in a folder that has the
/// fixtures. Where a `text` block follows one, it must be what the last of them printed.
#[test]
fn the_readme_runs() {
    let folder = Folder::new();
    let mut printed = String::new();
    let mut ran = 0;
    for block in include_str!("../../README.md").split("```").skip(1).step_by(2) {
        if let Some(shown) = block.strip_prefix("text\n") {
            assert!(printed.starts_with(shown), "the README shows\n{shown}\nand the command prints\n{printed}");
        }
        for line in block.strip_prefix("sh\n").unwrap_or_default().lines() {
            let line = line.replace("fixtures/", &shlex::try_quote(&fixture("")).unwrap());
            let (stdin, command) = line.split_once(" | ").map_or(("", &*line), |(echo, command)| (echo, command));
            let arguments = command.strip_prefix("tabiya ").or(command.strip_prefix("cargo run --release -- "));
            // `serve` never ends and `analyse` needs an engine; their own tests run them.
            if let Some(arguments) =
                arguments.filter(|arguments| !arguments.starts_with("serve") && !arguments.starts_with("analyse"))
            {
                let result = folder.pipe(arguments, stdin.trim_start_matches("echo ").trim_matches('"'));
                assert!(result.status == Some(0) && !result.stdout.is_empty(), "{line}: {result:?}");
                printed = result.stdout;
                ran += 1;
            }
        }
    }
    assert!(ran >= 6);
}

#[test]
fn every_command_has_an_example_and_a_page() {
    let folder = Folder::new();
    let help = folder.ok("--help");
    let listed = help.lines().take_while(|line| *line != "Options:").filter(|line| line.starts_with("  "));
    let commands: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.len() >= 20 && commands.ends_with(&["check", "completions", "man"]), "each has a group: {help}");
    folder.ok("man --install pages");
    let completions = folder.ok("completions bash");
    for command in commands {
        let help = folder.ok(&format!("{command} --help"));
        assert!(help.contains("Example") && help.contains(&format!("  tabiya {command} ")), "{command}");
        assert_eq!(folder.ok(&format!("man {command}")).as_bytes(), folder.read(&format!("pages/tabiya-{command}.1")));
        assert!(completions.contains(command));
    }
}

#[test]
fn a_flag_of_another_command_names_that() {
    let folder = Folder::new();
    assert!(folder.fails(2, "search t.db --split-by=year").contains("'--split-by' is an option of: export, convert\n"));
    assert!(folder.fails(2, "import t.db x.pgn --player Tal").contains("is an option of: search, "));
    assert!(!folder.fails(2, "search t.db --plaeyr Tal").contains("is an option of"));
}

//! The list of commands in `--help`, and advice on a flag that belongs to another command.

use clap::Command;
use clap::error::{ContextKind, ContextValue, ErrorKind};

/// The commands by job. Any other is listed after them.
const GROUPS: [(&str, &[&str]); 5] = [
    ("Get games in and out", &["import", "rejects", "export", "convert"]),
    ("Find and browse", &["search", "show", "explore", "motifs", "serve"]),
    ("Study and report", &["player", "repertoire", "analyse", "puzzles", "stats", "crosstable"]),
    ("Change a database", &["edit", "delete", "dedupe", "names", "history", "undo"]),
    ("Look after a database", &["info", "check"]),
];

/// clap has no headings for commands, so they go into its template.
pub(super) fn grouped(root: Command) -> Command {
    let (header, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let is_placed = |name: &&str| *name == "help" || GROUPS.iter().any(|(_, names)| names.contains(name));
    let others: Vec<_> = root.get_subcommands().map(Command::get_name).filter(|name| !is_placed(name)).collect();
    let mut list = String::new();
    for (heading, names) in GROUPS.into_iter().chain([("Set up your shell", &others[..])]) {
        list += &format!("{header}{heading}:{header:#}\n");
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            list += &format!("  {literal}{:13}{literal:#}{about}\n", command.get_name());
        }
        list.push('\n');
    }
    let options = format!("{header}Options:{header:#}\n{{options}}");
    root.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}{{after-help}}"))
}

/// Names the commands that have a flag which this one lacks.
pub(super) fn with_owners(mut error: clap::Error, root: &Command) -> clap::Error {
    let (ErrorKind::UnknownArgument, Some(ContextValue::String(given))) =
        (error.kind(), error.get(ContextKind::InvalidArg))
    else {
        return error;
    };
    let is_it = |arg: &clap::Arg| {
        let mut longs = arg.get_long().into_iter().chain(arg.get_all_aliases().unwrap_or_default());
        longs.any(|long| *given == format!("--{long}"))
            || arg.get_short().is_some_and(|short| *given == format!("-{short}"))
    };
    let owners = root.get_subcommands().filter(|command| command.get_arguments().any(is_it));
    let owners: Vec<_> = owners.map(Command::get_name).collect();
    if !owners.is_empty() {
        let tip = format!("'{given}' is an option of: {}", owners.join(", "));
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

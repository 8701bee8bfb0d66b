//! Completions and manual pages, made from the same definition as `--help`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;

use super::output::Output;
use super::{Cli, usage};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya completions bash > ~/.local/share/bash-completion/completions/tabiya")]
pub(super) struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya man explore | man -l -\n  tabiya man --install ~/.local/share/man/man1")]
pub(super) struct Man {
    /// Print this command's page
    command: Option<String>,
    /// Write every page into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "command")]
    install: Option<PathBuf>,
}

fn print(text: &[u8]) -> anyhow::Result<()> {
    let mut out = Output::stdout();
    out.write_all(text)?;
    out.finish()
}

pub(super) fn completions(args: Completions) -> anyhow::Result<()> {
    // Into memory, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "tabiya", &mut script);
    print(&script)
}

pub(super) fn man(args: Man) -> anyhow::Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    if let Some(folder) = args.install {
        let written = std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(command, &folder));
        return written.with_context(|| format!("cannot write to {}", folder.display()));
    }
    command.build();
    if let Some(name) = args.command {
        command = command.find_subcommand(&name).ok_or_else(|| usage(format!("there is no command {name:?}")))?.clone();
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(command).render(&mut page)?;
    print(&page)
}

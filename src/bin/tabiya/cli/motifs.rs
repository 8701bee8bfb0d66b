use std::io::Write;

use super::output::Output;
use super::table::Table;
use tabiya::cql::Motif;

/// List the themes that --motif finds, or print the CQL query of one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya motifs
  tabiya motifs greek-gift > mine.cql
  tabiya search games.db --cql-file mine.cql")]
pub(super) struct Args {
    /// The motif whose query to print
    name: Option<String>,
}

/// `--motif list` stops the parser as `--help` does, so that it needs no other argument.
#[derive(Debug, thiserror::Error)]
#[error("the motifs are to be listed")]
pub(super) struct ListWanted;

pub(super) fn name_or_list(value: &str) -> Result<String, ListWanted> {
    if value == "list" { Err(ListWanted) } else { Ok(value.to_owned()) }
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let mut out = Output::stdout();
    if let Some(name) = args.name {
        out.write_all(Motif::named(&name)?.query().as_bytes())?;
        return out.finish();
    }
    let mut table = Table::new(&["Motif", "What it finds"]);
    for motif in Motif::ALL {
        table.row(vec![motif.name().to_owned(), motif.description().to_owned()]);
    }
    table.print(&mut out)?;
    out.finish()?;
    super::reporter::say("note", "`tabiya motifs NAME` prints a motif's query, to adapt for --cql-file");
    Ok(())
}

use std::io::Write;
use std::path::PathBuf;

use super::output::{Output, printable};
use super::reporter::Reporter;
use super::table::{self, Listing, count};
use crate::Database;

/// Verify every game, and the index against the games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya check games.db --rebuild")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// First remake the index from the games; a game whose own row is damaged moves to `rejects`
    #[arg(long)]
    rebuild: bool,
    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (database, reporter) = (Database::open(&args.db)?, Reporter::new());
    if args.rebuild {
        database.rebuild(&reporter)?;
    }
    let checked = database.check(&reporter)?;
    reporter.finish();
    let mut out = Output::stdout();
    match args.format {
        Listing::Json => out.json(&checked)?,
        Listing::Csv => {
            table::csv(&mut out, &["fault"], checked.faults.iter().map(|fault| serde_json::json!({ "fault": fault })))?
        }
        Listing::Table if checked.faults.is_empty() => {
            writeln!(out, "Checked {}: the database is sound.", count(checked.games, "game"))?
        }
        Listing::Table => checked.faults.iter().try_for_each(|fault| writeln!(out, "{}", printable(fault)))?,
    }
    out.finish()?;
    let advice = if args.rebuild {
        "restore it from a copy, or export what can be read"
    } else {
        "`tabiya check --rebuild` remakes the index"
    };
    anyhow::ensure!(
        checked.faults.is_empty(),
        "the database is damaged ({}); {advice}",
        count(checked.faults.len() as u64, "fault")
    );
    Ok(())
}

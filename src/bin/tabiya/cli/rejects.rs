use std::io::Write;
use std::path::PathBuf;

use super::csv;
use super::output::OutputArg;
use super::table::{Format, Table, clipped};
use tabiya::{Database, Reject};

/// List the games that imports have set aside
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tabiya rejects games.db -o fix.pgn\n  tabiya import games.db fix.pgn    # after fixing it"
)]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// pgn writes each game as it was, under a % line with the cause
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    #[command(flatten)]
    output: OutputArg,
}

const FIELDS: &[&str] = &["source", "line", "firstLine", "game", "topic", "reason", "text"];

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let mut out =
        if args.format == Format::Pgn { args.output.open_to_save(&args.db) } else { args.output.open([&args.db]) }?;
    let database = Database::open(&args.db)?;
    let mut table = Table::new(&["Place", "Game", "Reason"]);
    if args.format == Format::Csv {
        csv::headings(&mut out, FIELDS)?;
    }
    let mut print = |reject: Reject| -> anyhow::Result<()> {
        // A record of a binary file has no line.
        let place = if reject.line == 0 { reject.source.clone() } else { format!("{}:{}", reject.source, reject.line) };
        let reason = reject.reason.lines().next().unwrap_or_default();
        match args.format {
            Format::Table => {
                table.row([place, clipped(reject.game.as_deref().unwrap_or_default(), 48), reason.to_owned()])
            }
            Format::Json => out.json(&reject)?,
            Format::Csv => csv::row(&mut out, FIELDS, &serde_json::to_value(&reject)?)?,
            Format::Pgn => write!(out, "{}", reject.to_pgn())?,
        }
        Ok(())
    };
    database.rejects().try_for_each(|reject| print(reject?))?;
    table.print(&mut out)?;
    out.finish()
}

use std::path::PathBuf;

use super::csv;
use super::output::Output;
use super::table::{Listing, Table, count, number};
use tabiya::Database;

/// Show what a database holds
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya info games.db")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

const FIELDS: &[&str] = &[
    "games",
    "positions",
    "players",
    "events",
    "firstYear",
    "lastYear",
    "rejects",
    "segments",
    "bytes",
    "format_version",
];
const SOURCES_SHOWN: usize = 20;

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let info = Database::open(&args.db)?.info()?;
    let mut out = Output::stdout();
    match args.format {
        Listing::Json => out.json(&info)?,
        Listing::Csv => csv::write(&mut out, FIELDS, [&info])?,
        Listing::Table => {
            let mut table = Table::new(&["", ""]);
            let mut row = |name: &str, value: String| table.row([name.to_owned(), value]);
            let variants: Vec<_> =
                info.variants.iter().map(|(name, games)| format!("{} {name}", number(*games))).collect();
            row(
                "Games",
                if info.variants.keys().all(|name| *name == "chess") {
                    number(info.games)
                } else {
                    format!("{} ({})", number(info.games), variants.join(", "))
                },
            );
            row("Positions", number(info.positions));
            row("Players", number(info.players));
            row("Events", number(info.events));
            if let (Some(first), Some(last)) = (info.first_year, info.last_year) {
                row("Years", format!("{first} to {last}"));
            }
            row("Set aside", number(info.rejects));
            let each = info.bytes.checked_div(info.games).map(|bytes| format!(", {} bytes a game", number(bytes)));
            row("Size", format!("{}{}", indicatif::HumanBytes(info.bytes), each.unwrap_or_default()));
            row("Format", format!("{}, in {}", info.format_version, count(info.segments as u64, "segment")));
            for source in info.sources.iter().take(SOURCES_SHOWN) {
                row(
                    "Source",
                    format!("{} ({})", source.name.as_deref().unwrap_or("stdin"), count(source.games, "game")),
                );
            }
            if info.sources.len() > SOURCES_SHOWN {
                row("", format!("and {} more, which --format json lists", info.sources.len() - SOURCES_SHOWN));
            }
            table.print(&mut out)?;
        }
    }
    out.finish()
}

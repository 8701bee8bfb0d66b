mod page;

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;

use super::args::{FilterArgs, NotationArg};
use super::csv;
use super::explore::tree;
use super::indexed::Indexed;
use super::output::{Output, OutputArg};
use super::reporter::Reporter;
use super::table::Format;
use tabiya::Database;
use tabiya::stats::{ErrorRate, PlayerOptions, PlayerReport, Record, TreeLimits};

/// Show a player's record and repertoire, and where it is weak or unusual
///
/// The report is on one person, under every spelling. If the name fits several people and none has nine tenths
/// of their games, they are listed instead.
///
/// Every result is from the player's side. The filters choose the games: --colour, --opponent and
/// --result win or loss refer to the player, and the repertoire starts from --moves or --fen. A row's figures
/// are those of its whole line. Against is the opponents' mean rating, and Expected the score that the ratings
/// and the player's other games predict. Perf needs nine games against rated opponents.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya player games.db \"Magnus Carlsen\" --since 2018
  tabiya player games.db Anand --colour black --moves \"e4 c5\" --lines 20
  tabiya player games.db \"Korchnoi|Kortschnoj\" --format pgn -o repertoire.pgn

To see the games of a line:
  tabiya search games.db --black Anand --moves \"1. e4 c5 2. c3\" --sort date")]
pub(super) struct Args {
    /// A database, or a file of games
    source: PathBuf,
    /// The player: whole words in any order; * is a wildcard, | joins spellings, =NAME is exact
    name: String,
    /// Choose between players of one name by FIDE id
    #[arg(long, value_name = "ID")]
    fide_id: Option<u64>,
    /// Judge which moves are unusual by this database, such as one of master games
    #[arg(long, value_name = "DB")]
    reference: Option<PathBuf>,
    /// How many plies of the repertoire to follow
    #[arg(long, value_name = "N", default_value_t = PlayerOptions::default().depth as u8,
        value_parser = clap::value_parser!(u8).range(1..=TreeLimits::MAX_DEPTH as i64))]
    depth: u8,
    /// How many lines each colour's repertoire has at most [default: 8, and 60 in PGN]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    lines: Option<u16>,
    /// How many opponents, weak lines and unusual moves to list
    #[arg(long, value_name = "N", default_value_t = PlayerOptions::default().listed)]
    top: usize,
    /// The form of the result; pgn is the repertoire as variations
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    #[command(flatten)]
    notation: NotationArg,
    #[command(flatten)]
    output: OutputArg,
    #[command(flatten)]
    filters: FilterArgs,
}

const PGN_LINES: usize = 60;

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (filter, mut out) =
        (args.filters.filter()?, args.output.open([&args.source].into_iter().chain(&args.reference))?);
    let reference = args.reference.as_ref().map(Database::open).transpose()?;
    let (database, reporter) = (Indexed::open(&args.source)?, Reporter::new());
    database.check_ids(&args.filters)?;
    let usual_lines = if args.format == Format::Pgn { PGN_LINES } else { PlayerOptions::default().lines };
    let options = PlayerOptions {
        depth: args.depth.into(),
        lines: args.lines.map_or(usual_lines, usize::from),
        listed: args.top,
        notation: args.notation.to,
        fide_id: args.fide_id,
        reference: reference.as_ref(),
    };
    let report = database.player_report(&args.name, &filter, &options, &reporter)?;
    reporter.finish();
    if !report.namesakes.is_empty() {
        let others = page::some_of(report.namesakes.iter().map(ToString::to_string).collect());
        reporter.note(&format!("{:?} is taken to be {}, and not {others}", args.name, report.name));
    } else if report.spellings.is_empty() && !report.suggestions.is_empty() {
        reporter.note(&format!("the nearest names to {:?} are: {}", args.name, report.suggestions.join(" | ")));
    }
    match args.format {
        Format::Json => out.json(&report)?,
        Format::Csv => write_csv(&mut out, &report)?,
        _ if report.record.games == 0 => reporter.note("no game matches"),
        Format::Pgn => {
            report.to_games().iter().try_for_each(|game| write!(out, "{}", game.to_pgn(options.notation)))?
        }
        Format::Table => page::print(&mut out, &report)?,
    }
    out.finish()?;
    database.conclude()
}

/// Every part of the report is a record or a rate of errors, so one table holds them all.
fn write_csv(out: &mut Output, report: &PlayerReport) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct Row {
        section: &'static str,
        colour: Option<&'static str>,
        subject: String,
        #[serde(flatten)]
        record: Option<Record>,
        #[serde(flatten)]
        errors: Option<ErrorRate>,
    }
    #[rustfmt::skip]
    const FIELDS: &[&str] = &[
        "section", "colour", "subject", "games", "wins", "draws", "losses", "score", "averageRating",
        "averageOpponentRating", "performance", "lastYear", "moves", "inaccuracies", "mistakes", "blunders", "rate",
    ];
    let mut rows = Vec::new();
    let mut add = |section, colour, subject, record| {
        rows.push(Row { section, colour, subject, record: Some(record), errors: None })
    };
    add("record", None, report.name.clone(), report.record);
    report.years.iter().for_each(|year| add("year", None, year.year.to_string(), year.record));
    report.speeds.iter().for_each(|speed| add("speed", None, speed.speed.to_owned(), speed.record));
    report.opponents.iter().for_each(|opponent| add("opponent", None, opponent.name.clone(), opponent.record));
    for (colour, side) in [(Some("white"), &report.white), (Some("black"), &report.black)] {
        add("record", colour, report.name.clone(), side.record);
        for (line, branch) in tree::lines(&side.tree, report.root.writer(0)) {
            add("repertoire", colour, line, branch.stats);
        }
        side.weak_lines.iter().for_each(|line| add("weak", colour, line.sequence.line.clone(), line.record));
        side.departures.iter().for_each(|line| add("departure", colour, line.sequence.line.clone(), line.record));
    }
    let mut add = |section, subject, errors| rows.push(Row { section, colour: None, subject, record: None, errors });
    if let Some(found) = &report.errors {
        found.phases.iter().for_each(|one| add("phase", one.phase.name().to_owned(), Some(one.errors)));
        found.time_left.iter().for_each(|one| add("timeLeft", one.from.to_string(), Some(one.errors)));
    }
    csv::write(out, FIELDS, rows)
}

mod page;

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;

use super::args::{self, FilterArgs, NotationArg, named};
use super::csv;
use super::explore::tree;
use super::indexed::Indexed;
use super::output::{Output, OutputArg};
use super::reporter::Reporter;
use super::table::Format;
use super::usage;
use tabiya::rules::Color;
use tabiya::stats::{Left, Repertoire, RepertoireOptions, RepertoireReport, Sequence, WrittenMove};
use tabiya::{Database, Figures, ReadOptions};

/// Hold a repertoire against games: where they leave it, its gaps and its contradictions
///
/// FILE is PGN with variations, for one colour. It is a set of positions, so move order plays no part.
/// Name yourself with --player to see where your games left it, or name an --opponent to prepare for one. The
/// games with the other colour are left out. Every score is that of the repertoire's side.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya repertoire masters.db white.pgn
  tabiya repertoire mine.db white.pgn --player \"My Name\" --reference masters.db
  tabiya repertoire masters.db white.pgn --opponent Karpov --format pgn -o karpov.pgn")]
pub(super) struct Args {
    /// A database, or a file of games
    source: PathBuf,
    /// The repertoire
    file: PathBuf,
    /// The colour that the repertoire is for [default: told from its branches]
    #[arg(long, value_name = "COLOUR", value_parser = named(&[("white", Color::White), ("black", Color::Black)]))]
    side: Option<Color>,
    /// Take the gaps and the model games from this database, such as one of master games
    #[arg(long, value_name = "DB")]
    reference: Option<PathBuf>,
    /// How long each list is; 0 is all [default: 10 in a table, 30 in PGN, and otherwise all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The form of the result; pgn is the repertoire with figures, gaps and model games, to study
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    #[command(flatten)]
    notation: NotationArg,
    #[command(flatten)]
    output: OutputArg,
    #[command(flatten)]
    filters: FilterArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let inputs = [&args.source, &args.file].into_iter().chain(&args.reference);
    let (filter, mut out) = (args.filters.filter()?, args.output.open(inputs)?);
    if Database::is_database(&args.file) && !Database::is_database(&args.source) {
        return Err(usage("give the database first, and then the repertoire"));
    }
    let (file, reading) = (args::inputs(std::slice::from_ref(&args.file), None)?.remove(0), Reporter::new());
    let repertoire = Repertoire::read(file, &ReadOptions::default(), &reading)?;
    reading.finish();
    let reference = args.reference.as_deref().map(Indexed::open).transpose()?;
    let (database, reporter) = (Indexed::open(&args.source)?, Reporter::new());
    database.check_ids(&args.filters)?;
    let usual_top = match args.format {
        Format::Table => 10,
        Format::Pgn => 30,
        Format::Json | Format::Csv => 0,
    };
    let mut options = RepertoireOptions::default();
    options.top = Some(args.top.unwrap_or(usual_top)).filter(|&top| top > 0);
    (options.side, options.notation, options.reference) = (args.side, args.notation.to, reference.as_deref());
    let (report, chapters) = match args.format {
        Format::Pgn => {
            database.repertoire_study(&repertoire, &filter, &options, &reporter).map(|it| (it.report, it.chapters))?
        }
        _ => (database.repertoire_report(&repertoire, &filter, &options, &reporter)?, Vec::new()),
    };
    reporter.finish();
    args::explain_names(&report.names, &reporter);
    if report.side_is_guessed {
        let [side, other] = [report.side, !report.side];
        reporter.note(&format!("the repertoire is taken to be for {side}; if it is not, give --side {other}"));
    }
    match args.format {
        Format::Table => page::print(&mut out, &report)?,
        Format::Json => out.json(&report)?,
        Format::Csv => write_csv(&mut out, &report)?,
        Format::Pgn => chapters.iter().try_for_each(|game| write!(out, "{}", game.to_pgn(options.notation)))?,
    }
    out.finish()?;
    reference.map_or(Ok(()), Indexed::conclude).and(database.conclude())
}

/// The whole line that ends in a move.
fn line_with(before: &Sequence, last: Option<&WrittenMove>) -> String {
    let moves: Vec<_> = before.moves.iter().copied().chain(last.map(|last| last.played)).collect();
    before.writer(before.moves.len()).numbered(&moves)
}

/// Every part of the report is a line with its games, so one table holds them all.
fn write_csv(out: &mut Output, report: &RepertoireReport) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct Row {
        section: &'static str,
        line: String,
        chance: Option<f64>,
        #[serde(flatten)]
        figures: Figures,
    }
    let mut rows = Vec::new();
    let mut add = |section, line, chance, figures| rows.push(Row { section, line, chance, figures });
    for exit in &report.exits {
        let section = match exit.left {
            Left::Player => "left by player",
            Left::Opponent => "left by opponent",
            Left::End => "end",
        };
        add(section, line_with(&exit.sequence, exit.played.as_ref()), None, exit.figures);
    }
    for (line, branch) in report.trees.iter().flat_map(|lines| tree::lines(&lines.tree, lines.root.writer(0))) {
        add("line", line, Some(branch.stats.chance), branch.stats.figures);
    }
    for gap in &report.gaps {
        add("gap", line_with(&gap.sequence, Some(&gap.reply)), Some(gap.chance), gap.figures);
    }
    for choice in report.contradictions.iter().flat_map(|contradiction| &contradiction.choices) {
        add("contradiction", choice.line.clone(), None, choice.figures);
    }
    csv::write(out, &["section", "line", "chance", "games", "white", "draws", "black", "score", "lastYear"], rows)
}

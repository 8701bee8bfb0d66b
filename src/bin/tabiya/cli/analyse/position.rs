//! The best lines of one position.

use std::io::Write;

use serde::Serialize;

use super::Args;
use crate::cli::csv;
use crate::cli::table::{Listing, Table};
use crate::cli::usage;
use tabiya::analysis::Analyser;
use tabiya::game::Score;
use tabiya::notation::{MoveWriter, Notation};
use tabiya::rules::{Ending, Move, Position};

const DEFAULT_LINES: u8 = 3;

#[derive(Serialize)]
struct Report {
    fen: String,
    engine: Option<String>,
    ending: Option<Ending>,
    eval: String,
    lines: Vec<BestLine>,
}

#[derive(Serialize)]
struct BestLine {
    eval: String,
    cp: Option<i32>,
    mate: Option<i32>,
    depth: u32,
    san: String,
    uci: String,
    /// The first move, in the notation asked for.
    text: String,
    /// With numbers, in the notation asked for.
    line: String,
    /// As the engine writes them.
    pv: Vec<String>,
}

impl BestLine {
    fn new(position: &Position, score: Score, depth: u32, moves: &[Move], notation: Notation) -> BestLine {
        let mut coordinates = MoveWriter::new(position, Notation::Uci);
        BestLine {
            eval: score.to_string(),
            cp: score.centipawns(),
            mate: score.mate(),
            depth,
            san: position.san(moves[0]),
            uci: position.uci(moves[0]),
            text: MoveWriter::new(position, notation).play(moves[0]),
            line: MoveWriter::new(position, notation).numbered(moves),
            pv: moves.iter().map(|&m| coordinates.play(m)).collect(),
        }
    }
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let listing = args.format.map_or(Some(Listing::Table), super::Format::listing);
    let listing = listing.ok_or_else(|| usage("the lines of a position are written as table, json or csv"))?;
    let (start, moves) =
        args.filters.filter()?.line()?.ok_or_else(|| usage("give a position with --fen or --moves"))?;
    let mut out = args.output.open(&args.reference)?;
    let (options, reporter) = (args.engine.options(), args.read.reporter().catching_interrupts());
    let cache = args.reference.as_deref().filter(|_| !args.no_cache);
    let found =
        Analyser::new(options, cache, &reporter)?.position(start, moves, args.lines.unwrap_or(DEFAULT_LINES).into())?;
    let lines = found
        .lines
        .iter()
        .map(|line| BestLine::new(&found.position, line.score, line.depth, &line.moves, args.notation.to));
    let report = Report {
        fen: found.position.to_fen(),
        lines: lines.collect(),
        engine: found.engine,
        ending: found.ending,
        eval: found.score.to_string(),
    };
    match (listing, report.ending) {
        (Listing::Json, _) => out.json(&report)?,
        (Listing::Csv, _) => csv::write(&mut out, &["cp", "mate", "depth", "san", "uci", "line"], &report.lines)?,
        (Listing::Table, Some(ending)) => writeln!(out, "The game is over: {}.", ending.name())?,
        (Listing::Table, None) => {
            let mut table = Table::new(&[">Eval", ">Depth", "Line"]);
            report.lines.into_iter().for_each(|line| table.row([line.eval, line.depth.to_string(), line.line]));
            table.print(&mut out)?;
        }
    }
    out.finish()
}

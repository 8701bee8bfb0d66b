use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;

use super::args::{self, NotationArg, ReadArgs};
use super::csv;
use super::output::{Output, OutputArg};
use super::reporter::Reporter;
use super::usage;
use tabiya::game::NodePath;
use tabiya::historical::{Odds, PieceGroup, Problem, Verdict, concordant_firzans};
use tabiya::notation::MoveWriter;
use tabiya::query::{Found, Sources};
use tabiya::rules::{Color, File, Move, Rank, Square};
use tabiya::{
    Database, Diagnostic, Ending, Error, Filter, Game, GameId, Observer, Opening, Outcome, Position, Tags, Variant,
};

/// Show one game, and its board at any move
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tabiya show games.db 7 --ply 20\n  tabiya show lesson.pgn --ply 7.1.3 --format svg"
)]
pub(super) struct Args {
    /// A database or a file of games; - for stdin
    #[arg(value_name = "DB|FILE")]
    source: PathBuf,
    /// The game's id, or its number in the file, as `search` lists it
    #[arg(default_value = "1")]
    id: GameId,
    /// Show the board after this many plies; 7.1.3 is 3 plies into the first variation of ply 7 [default: the end]
    #[arg(long, value_name = "N|PATH", alias = "path")]
    ply: Option<NodePath>,
    /// Put Black at the bottom of the board
    #[arg(long)]
    flip: bool,
    /// The form of the result
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    #[command(flatten)]
    notation: NotationArg,
    #[command(flatten)]
    output: OutputArg,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    Pgn,
    /// A picture of the board
    Svg,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown<'a> {
    id: GameId,
    tags: &'a Tags,
    result: Outcome,
    variant: Variant,
    opening: Option<Opening>,
    /// The mainline, in the notation asked for.
    moves: Vec<String>,
    ply: usize,
    path: &'a NodePath,
    fen: String,
    ending: Option<Ending>,
    odds: Option<String>,
    odds_giver: Option<&'static str>,
    odds_degree: Option<u8>,
    problem: Option<Problem>,
    men: Option<Vec<PieceGroup>>,
    concordant_firzans: Option<Vec<Vec<String>>>,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let mut sources = Sources::open(args::inputs(std::slice::from_ref(&args.source), None)?, &args.read.options())?;
    let mut out = args.output.open(sources.paths())?;
    let game = find(&mut sources, args.id, &args.read)?;
    let moves = game.mainline().moves();
    let path = args.ply.unwrap_or(NodePath::mainline(moves.len()));
    let (node, line) = game.node(&path).zip(game.moves_to(&path)).ok_or_else(|| {
        let lack =
            if path.is_mainline() { format!("only {} plies", moves.len()) } else { format!("no move at {path}") };
        usage(format!("game {} has {lack}", args.id))
    })?;
    let mut writer = MoveWriter::new(game.start(), args.notation.to);
    let (odds, position) = (Odds::of(game.start(), moves), &node.position);
    let shown = Shown {
        id: args.id,
        tags: game.tags(),
        result: game.result(),
        variant: game.variant(),
        opening: game.opening(),
        moves: moves.iter().map(|&m| writer.play(m)).collect(),
        ply: path.ply(),
        path: &path,
        fen: position.to_fen(),
        ending: game.ending_at(&path),
        odds: odds.as_ref().map(Odds::name),
        odds_giver: odds.as_ref().map(Odds::giver),
        odds_degree: odds.as_ref().and_then(|odds| odds.degree),
        problem: Problem::of(&game),
        men: PieceGroup::of(position),
        concordant_firzans: concordant_firzans(position),
    };
    match args.format {
        Format::Json => out.json(&shown)?,
        Format::Csv => csv::write(
            &mut out,
            &["id", "white=tags.White", "black=tags.Black", "result", "ply", "fen", "ending", "odds"],
            [&shown],
        )?,
        Format::Pgn => write!(out, "{}", game.to_pgn(args.notation.to))?,
        Format::Svg => write!(out, "{}", tabiya::diagram::svg(position, line.last().copied(), args.flip))?,
        Format::Table => {
            write!(out, "{}", game.to_pgn(args.notation.to))?;
            out.styled(&board(position, line.last().copied(), args.flip, out.has_colour()))?;
            let after = line.split_last().map_or("At the start".to_owned(), |(&last, earlier)| {
                let mut writer = MoveWriter::new(game.start(), args.notation.to);
                writer.numbered(earlier);
                format!("After {}", writer.numbered(&[last]))
            });
            caption(&mut out, &shown, position, &after)?;
            historical_notes(&mut out, &shown, odds)?;
        }
    }
    out.finish()
}

/// Reads a file no further than the game. What is wrong with the other games does not matter here.
fn find(sources: &mut Sources, id: GameId, read: &ReadArgs) -> tabiya::Result<Game> {
    if let Some(path) = sources.database_path() {
        return Database::open_with(path, &read.reporter())?.game(id);
    }
    let (filter, mut game) = (Filter::default(), None);
    let add = |wanted: &mut Option<Game>, found: Found| {
        if found.number == u64::from(id) {
            wanted.get_or_insert(found.game);
        }
    };
    let outcome = sources.select(&filter, &OneGame(read.reporter(), format!("game {id} ")))?.fold(add, |wanted| {
        game = wanted;
        if game.is_some() { Err(Error::Cancelled) } else { Ok(()) }
    });
    game.map_or_else(|| outcome?.check().and(Err(Error::NoSuchGame(id))), Ok)
}

/// Passes on the diagnostics of the game with this label, and those of the whole file.
struct OneGame(Reporter, String);

impl Observer for OneGame {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        if diagnostic.game.as_ref().is_none_or(|game| format!("{game} ").starts_with(&self.1)) {
            self.0.diagnostic(diagnostic);
        }
    }
}

fn caption(out: &mut Output, shown: &Shown, position: &Position, after: &str) -> std::io::Result<()> {
    let to_move = format!("{} to move", if position.white_to_move() { "White" } else { "Black" });
    writeln!(out, "\n{after}: {}\n{}", shown.ending.map_or(&*to_move, |ending| ending.name()), shown.fen)?;
    shown.opening.iter().try_for_each(|opening| writeln!(out, "{} {}", opening.eco, opening.name))
}

/// The pieces by their old names, the odds, and the verdict on a problem, for a game that has them.
fn historical_notes(out: &mut Output, shown: &Shown, odds: Option<Odds>) -> std::io::Result<()> {
    for side in shown.men.as_deref().unwrap_or_default().chunk_by(|a, b| a.side == b.side) {
        let pieces: Vec<_> = side.iter().map(|group| format!("{} {}", group.name, group.squares.join(" "))).collect();
        writeln!(out, "{}: {}", side[0].side, pieces.join(", "))?;
    }
    let groups: Vec<_> = shown.concordant_firzans.iter().flatten().collect();
    let mut said: Vec<_> = groups
        .iter()
        .filter(|group| group.len() > 1)
        .map(|group| format!("{} are concordant", group.join(" ")))
        .collect();
    if let [dark, light] = groups[..] {
        said.push(format!(
            "{} {} discordant with {}",
            dark.join(" "),
            if dark.len() > 1 { "are" } else { "is" },
            light.join(" ")
        ));
    }
    if !said.is_empty() {
        writeln!(out, "Firzāns: {}", said.join("; "))?;
    }
    odds.iter().try_for_each(|odds| writeln!(out, "Odds: {odds}"))?;
    shown.problem.iter().try_for_each(|Problem { stipulation, verdict, reason }| {
        let verdict = match verdict {
            Verdict::Holds => "holds",
            Verdict::Unjudged => "is not judged",
            Verdict::Fails => "fails",
        };
        writeln!(out, "Problem: {stipulation:?} {verdict}: {reason}")
    })
}

/// Coloured squares and pictures of the pieces; or, without colour, FEN's letters.
fn board(position: &Position, last: Option<Move>, flip: bool, colour: bool) -> String {
    let (mut ranks, mut files) = (Rank::ALL, File::ALL);
    if flip {
        files.reverse()
    } else {
        ranks.reverse()
    }
    let cell = |square: Square| {
        let piece = position.piece_at(square);
        if !colour {
            return format!(" {} ", piece.map_or('.', |piece| piece.char()));
        }
        let moved = last.is_some_and(|m| !m.is_null() && [m.from(), m.landing()].contains(&square));
        let ground = [[137, 180], [143, 186]][usize::from(moved)][usize::from(square.is_light())];
        let picture = piece.map_or(' ', |piece| ['♟', '♞', '♝', '♜', '♛', '♚'][piece.role as usize - 1]);
        let ink = if piece.is_some_and(|piece| piece.color == Color::White) { 231 } else { 16 };
        console::style(format!(" {picture} ")).color256(ink).on_color256(ground).to_string()
    };
    let rows = ranks.map(|rank| {
        format!("{rank} {}", files.map(|file| cell(Square::from_coords(file, rank))).concat()).trim_end().to_owned()
    });
    format!("{}\n   {}\n", rows.join("\n"), files.map(|file| file.to_string()).join("  "))
}

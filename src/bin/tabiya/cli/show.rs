use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;

use super::args::NotationArg;
use super::output::{Output, OutputArg};
use super::usage;
use tabiya::historical::{Men, Odds, Problem, Verdict, concordant_firzans};
use tabiya::notation::MoveWriter;
use tabiya::rules::{Color, File, Move, Rank, Square};
use tabiya::{Database, Ending, GameId, Opening, Outcome, Position, Tags, Variant};

/// Show one game, and its board at any ply
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya show games.db 7 --ply 20")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// The game's id, as `search` lists it
    id: GameId,
    /// Show the board after this many plies [default: the end]
    #[arg(long, value_name = "N")]
    ply: Option<usize>,
    /// Put Black at the foot of the board
    #[arg(long)]
    flip: bool,
    /// The form of the result
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    #[command(flatten)]
    notation: NotationArg,
    #[command(flatten)]
    output: OutputArg,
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
    fen: String,
    ending: Option<Ending>,
    odds: Option<String>,
    odds_giver: Option<&'static str>,
    odds_degree: Option<u8>,
    problem: Option<Problem>,
    men: Option<Vec<Men>>,
    concordant_firzans: Option<Vec<Vec<String>>>,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let mut out = args.output.open([&args.db])?;
    let game = Database::open(&args.db)?.game(args.id)?;
    let (positions, moves): (Vec<_>, _) = (game.positions().collect(), game.mainline().moves());
    let ply = args.ply.unwrap_or(moves.len());
    let position =
        positions.get(ply).ok_or_else(|| usage(format!("game {} has only {} plies", args.id, moves.len())))?;
    let mut writer = MoveWriter::new(game.start(), args.notation.to);
    let (odds, last) = (Odds::of(game.start(), moves), ply.checked_sub(1));
    let shown = Shown {
        id: args.id,
        tags: game.tags(),
        result: game.result(),
        variant: game.variant(),
        opening: game.opening(),
        moves: moves.iter().map(|&m| writer.play(m)).collect(),
        ply,
        fen: position.to_fen(),
        ending: game.ending_at(ply),
        odds: odds.as_ref().map(Odds::name),
        odds_giver: odds.as_ref().map(Odds::giver),
        odds_degree: odds.as_ref().and_then(|odds| odds.degree),
        problem: Problem::of(&game),
        men: Men::of(position),
        concordant_firzans: concordant_firzans(position),
    };
    match args.format {
        Format::Json => out.json(&shown)?,
        Format::Csv => super::table::csv(
            &mut out,
            &["id", "white=tags.White", "black=tags.Black", "result", "ply", "fen", "ending", "odds"],
            [&shown],
        )?,
        Format::Pgn => write!(out, "{}", game.to_pgn(args.notation.to))?,
        Format::Svg => write!(out, "{}", tabiya::diagram::svg(position, last.map(|ply| moves[ply]), args.flip))?,
        Format::Table => {
            write!(out, "{}", game.to_pgn(args.notation.to))?;
            out.styled(&board(position, last.map(|ply| moves[ply]), args.flip, out.has_colour()))?;
            let after = last.map_or("At the start".to_owned(), |ply| {
                format!("After {} {}", tabiya::notation::move_label(&positions[ply]), shown.moves[ply])
            });
            caption(&mut out, &shown, position, &after)?;
            history(&mut out, &shown, odds)?;
        }
    }
    out.finish()
}

fn caption(out: &mut Output, shown: &Shown, position: &Position, after: &str) -> std::io::Result<()> {
    let to_move = format!("{} to move", if position.white_to_move() { "White" } else { "Black" });
    writeln!(out, "\n{after}: {}\n{}", shown.ending.map_or(&*to_move, |ending| ending.name()), shown.fen)?;
    shown.opening.iter().try_for_each(|opening| writeln!(out, "{} {}", opening.eco, opening.name))
}

/// The men by their old names, the odds, and the verdict on a problem, for a game that has them.
fn history(out: &mut Output, shown: &Shown, odds: Option<Odds>) -> std::io::Result<()> {
    for side in shown.men.as_deref().unwrap_or_default().chunk_by(|a, b| a.side == b.side) {
        let men: Vec<_> = side.iter().map(|men| format!("{} {}", men.name, men.squares.join(" "))).collect();
        writeln!(out, "{}: {}", side[0].side, men.join(", "))?;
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

/// Coloured squares and pictures of the men; or, without colour, FEN's letters.
fn board(position: &Position, last: Option<Move>, flip: bool, colour: bool) -> String {
    let (mut ranks, mut files) = (Rank::ALL, File::ALL);
    if flip {
        files.reverse()
    } else {
        ranks.reverse()
    }
    let cell = |square: Square| {
        let man = position.piece_at(square);
        if !colour {
            return format!(" {} ", man.map_or('.', |man| man.char()));
        }
        let moved = last.is_some_and(|m| !m.is_null() && [m.from(), m.landing()].contains(&square));
        let ground = [[137, 180], [143, 186]][usize::from(moved)][usize::from(square.is_light())];
        let picture = man.map_or(' ', |man| ['♟', '♞', '♝', '♜', '♛', '♚'][man.role as usize - 1]);
        let ink = if man.is_some_and(|man| man.color == Color::White) { 231 } else { 16 };
        console::style(format!(" {picture} ")).color256(ink).on_color256(ground).to_string()
    };
    let rows = ranks.map(|rank| {
        format!("{rank} {}", files.map(|file| cell(Square::from_coords(file, rank))).concat()).trim_end().to_owned()
    });
    format!("{}\n   {}\n", rows.join("\n"), files.map(|file| file.to_string()).join("  "))
}

//! How the players did, and the graph of a game.

use std::collections::HashMap;
use std::io::Write;

use serde::Serialize;

use crate::cli::csv;
use crate::cli::output::Output;
use crate::cli::table::{Listing, Table, clipped, number, optional};
use tabiya::analysis::{Analysed, Evaluation, Judgement, Performance, Review};
use tabiya::notation::{MoveWriter, Notation};
use tabiya::rules::Color;

const GRAPH_COLUMNS: usize = 72;
const GRAPH_ROWS: usize = 4;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<u64>,
    player: &'a str,
    games: u64,
    moves: u64,
    accuracy: Option<f64>,
    average_centipawn_loss: Option<f64>,
    inaccuracies: u64,
    mistakes: u64,
    blunders: u64,
}

/// A row for each player in order of appearance, or for each side of each game.
pub(super) struct Summary {
    per_game: bool,
    rows: Vec<(Option<u64>, String, Performance)>,
    places: HashMap<String, usize>,
}

impl Summary {
    pub(super) fn new(per_game: bool) -> Summary {
        Summary { per_game, rows: Vec::new(), places: HashMap::new() }
    }

    pub(super) fn add(&mut self, analysed: &Analysed) {
        let sides = analysed.review.iter().flat_map(|review| ["White", "Black"].into_iter().zip(&review.sides));
        for (side, performance) in sides.filter(|(_, performance)| performance.moves > 0) {
            let name = analysed.game.tags().get(side).filter(|name| !matches!(*name, "" | "?")).unwrap_or(side);
            let next = self.rows.len();
            let place = if self.per_game { next } else { *self.places.entry(name.to_owned()).or_insert(next) };
            if place == next {
                self.rows.push((
                    self.per_game.then_some(analysed.original.number),
                    name.to_owned(),
                    Performance::default(),
                ));
            }
            self.rows[place].2.add(performance);
        }
    }

    /// The rows for a table. Beside a player with several games, those with one share a row.
    fn folded(&self) -> Summary {
        let (single, mut rows): (Vec<_>, Vec<_>) =
            self.rows.iter().cloned().partition(|(.., played)| played.games == 1);
        if single.len() < 2 || rows.is_empty() {
            rows.clone_from(&self.rows);
        } else {
            let mut together = Performance::default();
            single.iter().for_each(|(.., played)| together.add(played));
            rows.push((None, format!("{} others", number(single.len() as u64)), together));
        }
        Summary { rows, ..Summary::new(self.per_game) }
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let tenths = |value: f64| (value * 10.0).round() / 10.0;
        self.rows.iter().map(move |(game, player, performance)| {
            let [inaccuracies, mistakes, blunders] = performance.errors;
            Row {
                game: *game,
                player,
                games: performance.games,
                moves: performance.moves,
                accuracy: performance.accuracy().map(tenths),
                average_centipawn_loss: performance.centipawn_loss().map(tenths),
                inaccuracies,
                mistakes,
                blunders,
            }
        })
    }

    pub(super) fn write(&self, out: &mut Output, listing: Listing) -> anyhow::Result<()> {
        let (field, heading) = if self.per_game { ("game", ">Game") } else { ("games", ">Games") };
        match listing {
            Listing::Json => self.rows().try_for_each(|row| out.json(&row))?,
            Listing::Csv => {
                let fields = [
                    "player",
                    field,
                    "moves",
                    "accuracy",
                    "averageCentipawnLoss",
                    "inaccuracies",
                    "mistakes",
                    "blunders",
                ];
                csv::write(out, &fields, self.rows())?;
            }
            Listing::Table => {
                let mut table =
                    Table::new(&["Player", heading, ">Moves", ">Accuracy", ">Avg cp loss", ">?!", ">?", ">??"]);
                for row in self.folded().rows() {
                    let figures = [
                        clipped(row.player, 28),
                        row.game.map_or(number(row.games), |game| game.to_string()),
                        number(row.moves),
                        optional(row.accuracy.map(|accuracy| format!("{accuracy:.1}%"))),
                        optional(row.average_centipawn_loss.map(f64::round)),
                    ];
                    table.row(figures.into_iter().chain([row.inaccuracies, row.mistakes, row.blunders].map(number)));
                }
                table.print(out)?;
            }
        }
        Ok(out.flush()?)
    }
}

/// White's winning chances after each move as a bar, over a line that marks mistakes and blunders.
fn graph(review: &Review) -> String {
    let step = review.judgements.len().div_ceil(GRAPH_COLUMNS).max(1);
    let height = |plies: &[Evaluation]| {
        (plies[plies.len() - 1].score.chances(Color::White) / 100.0 * (8 * GRAPH_ROWS) as f64).round() as usize
    };
    let heights: Vec<_> = review.evaluations[1..].chunks(step).map(height).collect();
    let mut text = String::new();
    for (row, label) in (0..GRAPH_ROWS).rev().zip::<[_; GRAPH_ROWS]>(["White", "", "=", "Black"]) {
        let blocks = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let bars: String = heights.iter().map(|height| blocks[height.saturating_sub(8 * row).min(8)]).collect();
        text += &format!("{label:>5} │{}\n", bars.trim_end());
    }
    let mark = |plies: &[Option<Judgement>]| match plies.iter().max() {
        Some(Some(Judgement::Blunder)) => '⁇',
        Some(Some(Judgement::Mistake)) => '?',
        _ => '─',
    };
    text + "      └" + &review.judgements.chunks(step).map(mark).collect::<String>()
}

/// Shows a game on stderr: its players, its novelty and its graph.
pub(super) fn draw(Analysed { original, game, review, novelty, .. }: &Analysed, notation: Notation) {
    let Some(review) = review.as_ref().filter(|review| !review.judgements.is_empty()) else { return };
    let title = game.tags().title().map(|title| format!(" {}", clipped(&title, 44))).unwrap_or_default();
    let novelty = novelty.as_ref().map(|novelty| {
        let (mut writer, moves) = (MoveWriter::new(game.start(), notation), game.mainline().moves());
        writer.numbered(&moves[..novelty.ply]);
        format!(", novelty {}", writer.numbered(&moves[novelty.ply..=novelty.ply]))
    });
    let heading = format!("Game {}:{title} {}{}", original.number, game.result().as_str(), optional(novelty));
    let _ = writeln!(std::io::stderr(), "{heading}\n{}\n", graph(review));
}

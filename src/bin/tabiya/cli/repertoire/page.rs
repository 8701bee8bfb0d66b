//! The report on a repertoire as text.

use std::io::{Result, Write};

use super::line_with;
use crate::cli::explore::tree;
use crate::cli::output::Output;
use crate::cli::table::{Table, clipped, count, number, optional, percent};
use tabiya::Figures;
use tabiya::stats::{Left, RepertoireReport, Sequence, WhoseGames};

/// A longer line of moves goes on in the next row.
const LINE_WIDTH: usize = 56;

pub(super) fn print(out: &mut Output, report: &RepertoireReport) -> Result<()> {
    let [side, other] = [report.side, !report.side].map(|colour| colour.fold_wb("White", "Black"));
    let name = report.names.first().map(|name| clipped(&name.asked, 28)).unwrap_or_default();
    let games = count(report.selected, "game");
    let (player, opponent, games) = match report.subject {
        Some(WhoseGames::Player) => (&*name, "Opponents", format!("{games} of {name} as {side}")),
        Some(WhoseGames::Opponent) => (side, &*name, format!("{games} of {name} as {other}")),
        None => (side, other, games),
    };
    writeln!(out, "Repertoire for {side}: {}, against {games}", count(report.positions as u64, "position"))?;
    let page = Page { report, score: format!(">{side} scores") };
    let mut sections = Vec::new();
    if report.subject == Some(WhoseGames::Player) {
        sections.extend([page.summary(player, opponent), page.exits(Left::Player, &format!("{player} left it"))]);
    } else {
        sections.push(page.lines());
    }
    // With nobody named, the exits would say what the gaps say.
    if report.subject.is_some() {
        sections.push(page.exits(Left::Opponent, &format!("{opponent} left it")));
        sections.push(page.exits(Left::End, "The line or the game ended"));
    }
    sections.extend([page.gaps(report.subject.map(|_| &*name)), page.contradictions()]);
    for section in sections.into_iter().filter(Table::has_rows) {
        writeln!(out)?;
        section.without_empty_columns().print(out)?;
    }
    let listed = [report.gaps.len(), report.contradictions.len()];
    let totals = [(report.totals.gaps, "gap"), (report.totals.contradictions, "contradiction")];
    let [gaps, contradictions] = totals.map(|(total, noun)| count(total as u64, noun));
    let is_cut = totals.iter().zip(listed).any(|((total, _), listed)| *total > listed);
    writeln!(out, "\nIn all: {gaps}, {contradictions}{}", if is_cut { "; --top 0 lists all" } else { "" })
}

/// Adds a line of moves. A long one is broken before the number of a move, and has its figures beside its last part.
fn add_line(table: &mut Table, line: &str, cells: impl IntoIterator<Item = String>) {
    let mut row = String::new();
    for word in line.split(' ') {
        if word.ends_with('.') && row.chars().count() > LINE_WIDTH - 16 {
            table.row([std::mem::replace(&mut row, " ".to_owned())]);
        }
        row.extend([if row.is_empty() { "" } else { " " }, word]);
    }
    table.row([row].into_iter().chain(cells));
}

fn score(figures: &Figures) -> String {
    optional(figures.score.map(percent))
}

fn chance(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// Where a line does not begin with the game, its first position.
fn origin(line: &Sequence) -> String {
    let is_usual = line.start.key() == tabiya::Position::start(line.start.variant()).key();
    if is_usual { String::new() } else { line.start.to_fen() }
}

struct Page<'a> {
    report: &'a RepertoireReport,
    /// The heading over the scores.
    score: String,
}

impl Page<'_> {
    fn summary(&self, player: &str, opponent: &str) -> Table {
        let (mut section, left) = (Table::new(&["Who left it", ">Games", ">Share", &self.score]), &self.report.left);
        let kinds = [(player, left.player), (opponent, left.opponent), ("Nobody", left.end)];
        for (who, figures) in kinds.into_iter().filter(|(_, figures)| figures.games > 0) {
            section.row([who.to_owned(), number(figures.games), percent(figures.share), score(&figures)]);
        }
        section
    }

    fn exits(&self, left: Left, title: &str) -> Table {
        let mut section = Table::new(&[
            &format!("<{title}"),
            ">Games",
            &self.score,
            ">Last",
            "The repertoire has",
            "Latest games",
            "From",
        ]);
        for exit in self.report.exits.iter().filter(|exit| exit.left == left) {
            let expected: Vec<_> = exit.expected.iter().map(|given| &*given.text).collect();
            let latest: Vec<_> = exit.latest.iter().map(ToString::to_string).collect();
            let cells = [
                number(exit.figures.games),
                score(&exit.figures),
                optional(exit.figures.last_year),
                clipped(&expected.join(", "), 24),
                latest.join(","),
                origin(&exit.sequence),
            ];
            add_line(&mut section, &line_with(&exit.sequence, exit.played.as_ref()), cells);
        }
        section
    }

    fn lines(&self) -> Table {
        let mut section = Table::new(&["<Lines reached", ">Games", ">Chance", &self.score, ">Last", ""]);
        for lines in self.report.trees.iter().filter(|lines| !lines.tree.is_empty()) {
            let fen = origin(&lines.root);
            if !fen.is_empty() {
                section.row([format!("From {fen}")]);
            }
            for run in tree::runs(&lines.tree, lines.root.writer(0), lines.root.opening.as_ref()) {
                let figures = &run.stats.figures;
                let remark = if run.stats.in_repertoire { run.name } else { "(gap)".to_owned() };
                let (games, last) = (number(figures.games), optional(figures.last_year));
                section.row([run.text, games, chance(run.stats.chance), score(figures), last, remark]);
            }
        }
        section
    }

    fn gaps(&self, name: Option<&str>) -> Table {
        let selected = format!(">{}", name.unwrap_or_default());
        let mut section = Table::new(&["<Gaps", ">Chance", &selected, ">All games", &self.score, "", "From"]);
        for gap in &self.report.gaps {
            let cells = [
                chance(gap.chance),
                optional(name.map(|_| number(gap.selected_games))),
                number(gap.figures.games),
                score(&gap.figures),
                optional(gap.at_end.then_some("after the line's end")),
                origin(&gap.sequence),
            ];
            add_line(&mut section, &line_with(&gap.sequence, Some(&gap.reply)), cells);
        }
        section
    }

    fn contradictions(&self) -> Table {
        let mut section = Table::new(&["<Contradictions", ">Chapter", ">All games", &self.score]);
        for (place, contradiction) in self.report.contradictions.iter().enumerate() {
            if place > 0 {
                section.row([]);
            }
            for choice in &contradiction.choices {
                let cells = [choice.chapter.to_string(), number(choice.figures.games), score(&choice.figures)];
                add_line(&mut section, &choice.line, cells);
            }
        }
        section
    }
}

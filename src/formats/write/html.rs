//! Games as one self-contained page to print, with diagrams.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::diagram;
use crate::game::{Comment, Event, Game, Node, NodePath};
use crate::notation::{MoveWriter, Notation, move_label};
use crate::rules::Variant;

/// The glyph with which Scid and ChessBase ask for a diagram.
const DIAGRAM_NAG: u8 = 201;
const DIAGRAM_MARK: &str = "[#]";

/// What follows the last game.
pub(super) const END: &str = "</main></body></html>\n";

/// Where a page has diagrams. A game from a set-up position also has one at its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Diagrams {
    /// At each `[#]` in a comment, and each glyph `$201`.
    #[default]
    Marked,
    /// At the position that the filter matched.
    Match,
    /// After the last move.
    End,
}

impl Diagrams {
    /// Each under the name that front ends give it.
    pub const NAMES: &[(&str, Diagrams)] =
        &[("marked", Diagrams::Marked), ("match", Diagrams::Match), ("end", Diagrams::End)];
}

fn start(title: &str) -> String {
    let head = html! {
        (DOCTYPE)
        (PreEscaped("<html lang=\"en\">"))
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width";
            title { (title) }
            style { (PreEscaped(include_str!("html.css"))) }
        }
    };
    format!("{}<body><div class=\"pieces\">{}</div><main>\n", head.0, diagram::PIECES)
}

/// What precedes the first of some games, with a heading if they have a title.
pub(super) fn start_of_games(title: Option<&str>) -> String {
    start(title.unwrap_or("Games")) + &html! { @if let Some(title) = title { h1 { (title) } } }.0
}

/// A whole page with this content, which may hold tables and [`figure`]s.
pub(crate) fn page(title: &str, body: Markup) -> String {
    [&start(title), &body.0, END].concat()
}

/// A diagram of a node, with its last move, arrows and coloured squares.
pub(crate) fn figure(node: &Node, flip: bool, caption: Markup) -> Markup {
    let shapes: Vec<_> = node.notes.comments().flat_map(Comment::shapes).collect();
    html! { figure { (PreEscaped(diagram::inline_svg(&node.position, node.played, flip, &shapes))) figcaption { (caption) } } }
}

/// The event, place, round and date, as far as they are known.
pub(crate) fn occasion(game: &Game) -> String {
    let known = |name| game.tags().get(name).filter(|value| !matches!(*value, "" | "?" | "-"));
    let parts = [
        known("Event").map(str::to_owned),
        known("Site").filter(|&site| Some(site) != known("Event")).map(str::to_owned),
        known("Round").map(|round| format!("round {round}")),
        Some(game.date().to_string().replace(".??", "")).filter(|date| date != "????"),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The sign that books print for a glyph (the PGN standard, section 10), with its space if it stands apart.
pub fn nag_sign(nag: u8) -> Option<&'static str> {
    Some(match nag {
        0 | DIAGRAM_NAG => "",
        1..=6 => ["!", "?", "!!", "??", "!?", "?!"][usize::from(nag) - 1],
        7 | 8 => " □",
        10..=12 => " =",
        13..=17 => [" ∞", " ⩲", " ⩱", " ±", " ∓"][usize::from(nag) - 13],
        18 | 20 => " +−",
        19 | 21 => " −+",
        22 | 23 => " ⨀",
        32 | 33 => " ⟳",
        36 | 37 => " ↑",
        40 | 41 => " →",
        44 | 45 => " =∞",
        132 | 133 => " ⇆",
        138 | 139 => " ⊕",
        140 => " ∆",
        146 => " N",
        _ => return None,
    })
}

/// Where the writing of one line stands.
#[derive(Clone)]
struct LineState<'a> {
    writer: MoveWriter,
    node: Node<'a>,
    /// The last move with its number; empty at the start of a line.
    last_move: String,
    /// Whether the node is still to get its diagram.
    needs_diagram: bool,
}

struct Movetext<'a> {
    out: &'a mut String,
    /// Whether the next word follows a bracket, with no space.
    follows_bracket: bool,
    needs_number: bool,
}

impl Movetext<'_> {
    fn word(&mut self, word: Markup) {
        self.out.extend([if std::mem::take(&mut self.follows_bracket) { "" } else { " " }, &word.0]);
    }

    fn play(&mut self, state: &mut LineState) {
        let Some(m) = state.node.played else { return };
        let (label, mut text) = (move_label(&state.node.previous), state.writer.play(m));
        text.extend(state.node.notes.nags().map(|nag| nag_sign(nag).map_or(format!(" ${nag}"), str::to_owned)));
        state.last_move = format!("{label} {text}");
        let numbered = std::mem::take(&mut self.needs_number) || state.node.previous.white_to_move();
        self.word(html! { b { (if numbered { &state.last_move } else { &text }) } });
    }

    fn comment(&mut self, text: &str, state: &mut LineState) {
        for (index, prose) in Comment::new(text).prose().split(DIAGRAM_MARK).map(str::trim).enumerate() {
            if index > 0 {
                self.diagram(state);
            }
            if !prose.is_empty() {
                self.word(html! { span { (prose) } });
                self.needs_number = true;
            }
        }
    }

    fn diagram(&mut self, state: &mut LineState) {
        if std::mem::take(&mut state.needs_diagram) {
            let caption = html! {
                @if !state.node.path.is_mainline() { "Analysis: " }
                @if state.last_move.is_empty() { (state.node.position.turn().fold_wb("White", "Black")) " to move" }
                @else { "After " (state.last_move) }
            };
            self.out.push_str(&figure(&state.node, false, caption).0);
            self.needs_number = true;
        }
    }
}

fn has_mark(node: &Node) -> bool {
    node.notes.comments().any(|comment| comment.prose().contains(DIAGRAM_MARK))
}

/// Writes the moves and notes. A wanted diagram stands at the `[#]` of its move, or else right after the move.
pub(crate) fn movetext(game: &Game, notation: Notation, wants_diagram: impl Fn(&Node) -> bool) -> Markup {
    let (mut out, mut nodes) = (String::new(), game.walk());
    let mut text = Movetext { out: &mut out, follows_bracket: true, needs_number: true };
    let Some(node) = nodes.next() else { return html! {} };
    let writer = MoveWriter::new(game.start(), notation);
    let mut events = game.mainline().events(LineState {
        writer,
        node: node.clone(),
        last_move: String::new(),
        needs_diagram: false,
    });
    let visit = |text: &mut Movetext, state: &mut LineState<'_>| {
        (state.needs_diagram, state.last_move) = (wants_diagram(&state.node), String::new());
        text.play(state);
        if state.needs_diagram && !has_mark(&state.node) {
            text.diagram(state);
        }
    };
    visit(&mut text, events.state());
    while let Some(event) = events.next() {
        let count = match event {
            Event::Moves(moves) => moves.len(),
            Event::StartVariation(_) => {
                text.word(PreEscaped("<span class=\"variation\">(".to_owned()));
                (text.follows_bracket, text.needs_number) = (true, true);
                1
            }
            Event::EndVariation => {
                text.out.push_str(")</span>");
                text.needs_number = true;
                0
            }
            Event::Comment(comment) => {
                text.comment(comment, events.state());
                0
            }
            Event::Nag(_) => 0,
        };
        // The walk has a node for each move and each start of a variation, in this same order.
        for node in nodes.by_ref().take(count) {
            events.state().node = node;
            visit(&mut text, events.state());
        }
    }
    PreEscaped(out)
}

/// Appends a game. `matched` is the place that a filter found in it.
pub(super) fn write_game(
    out: &mut String,
    game: &Game,
    notation: Notation,
    diagrams: Diagrams,
    matched: Option<&NodePath>,
) {
    let (start, end) = (NodePath::default(), NodePath::mainline(game.mainline().moves().len()));
    let is_set_up = !game.start().is_start() || game.variant() == Variant::Chess960;
    let moves = movetext(game, notation, |node| match diagrams {
        _ if is_set_up && node.path == start => true,
        Diagrams::Marked => has_mark(node) || node.notes.nags().any(|nag| nag == DIAGRAM_NAG),
        Diagrams::Match => node.path == *matched.unwrap_or(&end),
        Diagrams::End => node.path == end,
    });
    let player = |side: &str| {
        let name = game.tags().get(side).filter(|name| !matches!(*name, "" | "?")).unwrap_or(side);
        let rating = game.tags().get(&format!("{side}Elo")).and_then(crate::game::parse_rating);
        html! { (name.replace(", ", ",").replace(',', ", ")) @if let Some(rating) = rating { " " small { (rating) } } }
    };
    let article = html! {
        article {
            header {
                h2 { (player("White")) " – " (player("Black")) }
                p { (occasion(game)) }
                @if let Some(opening) = game.opening() { p { (opening.eco) " " (opening.name) } }
            }
            div.moves { (moves) " " b.result { (game.result().as_str().replace("1/2", "½").replace('-', "–")) } }
        }
    };
    out.extend([&article.0, "\n"]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::pgn::tests::read_one;

    fn written(pgn: &str, diagrams: Diagrams, matched: Option<&str>) -> String {
        let (mut page, matched) = (String::new(), matched.map(|path| path.parse().unwrap()));
        write_game(&mut page, &read_one(pgn), Notation::San, diagrams, matched.as_ref());
        page
    }

    fn captions(page: &str) -> Vec<&str> {
        page.split("<figcaption>").skip(1).map(|rest| rest.split('<').next().unwrap()).collect()
    }

    #[test]
    fn diagrams_stand_where_they_are_asked_for() {
        let pgn = "1. e4 e5 $201 {[#] Once} (1... c5! {Sharp [#]} 2. c3) 2. Nf3 Nc6 $201 3. Bb5 *";
        let marked = ["After 1... e5", "Analysis: After 1... c5!", "After 2... Nc6"];
        assert_eq!(captions(&written(pgn, Diagrams::Marked, None)), marked);
        assert_eq!(captions(&written(pgn, Diagrams::Match, Some("2.1.2"))), ["Analysis: After 2. c3"]);
        assert_eq!(captions(&written(pgn, Diagrams::End, None)), ["After 3. Bb5"]);
        let study = "[FEN \"4k3/8/8/8/8/8/8/R3K3 b - - 0 1\"] 1... Kd7 *";
        assert_eq!(captions(&written(study, Diagrams::Marked, None)), ["Black to move"]);
    }

    #[test]
    fn text_stays_text_and_commands_are_left_out() {
        let page = written(
            "[White \"<i>Ann\"] [Event \"A & B\"] 1. e4 {<img src=x> [%clk 0:01:00]} e5 $14 *",
            Diagrams::Marked,
            None,
        );
        assert!(page.contains("<h2>&lt;i&gt;Ann – Black</h2><p>A &amp; B</p>"), "{page}");
        assert!(page.contains("<b>1. e4</b> <span>&lt;img src=x&gt;</span> <b>1... e5 ⩲</b>"), "{page}");
    }
}

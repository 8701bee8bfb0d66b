//! The standard's export format (section 8), in UTF-8.

use super::token::ends_with_numbered_move;
use crate::game::{Event, Game, Line};
use crate::notation::{MoveWriter, Notation, Spelling};
use crate::rules::{Move, Variant};

/// Section 8.2.1: a line has fewer than 80 characters.
const WIDTH: usize = 79;
/// Fewer moves are not worth the fast path.
const MIN_RUN: usize = 4;

/// Appends a game and the empty line after it.
pub(crate) fn write_game(out: &mut String, game: &Game, notation: Notation) {
    write_game_with_tags(out, game, notation, |_| true);
}

/// The same with only some tags, and those that the starting position needs.
pub(crate) fn write_game_with_tags(out: &mut String, game: &Game, notation: Notation, is_kept: impl Fn(&str) -> bool) {
    write_tags(out, game, notation, is_kept);
    write_movetext(out, game, notation, Layout::Export);
    out.push('\n');
}

impl Game {
    /// The game as PGN that is to be read back. Unlike [`Game::to_pgn`] it adds no line break to a comment, so a
    /// line may be long.
    pub fn to_editable_pgn(&self) -> String {
        let mut out = String::new();
        write_tags(&mut out, self, Notation::San, |_| true);
        write_movetext(&mut out, self, Notation::San, Layout::Editable);
        out + "\n"
    }
}

fn write_tags(out: &mut String, game: &Game, notation: Notation, is_kept: impl Fn(&str) -> bool) {
    let needs_fen = !game.start.is_start() || game.variant() != Variant::Chess;
    let (mut written, start) = ([false; 3], out.len());
    for (name, value) in game.tags.in_export_order().filter(|(name, _)| is_kept(name)) {
        match name {
            "Variant" => written[0] = true,
            "SetUp" => written[1] = true,
            "FEN" if needs_fen && !value.contains('/') => continue,
            "FEN" => written[2] = true,
            _ => {}
        }
        write_tag(out, name, if name == "SetUp" && needs_fen { "1" } else { value });
    }
    if needs_fen {
        if !written[0] && game.variant() != Variant::Chess {
            write_tag(out, "Variant", game.variant().name());
        }
        if !written[1] {
            write_tag(out, "SetUp", "1");
        }
        if !written[2] {
            write_tag(out, "FEN", &game.start.to_fen());
        }
    }
    // Without the tag, these notations would be read back as shatranj.
    if !written[0] && game.variant() == Variant::Chess && Spelling::of(notation).is_some() {
        write_tag(out, "Variant", "Standard");
    }
    out.extend((out.len() > start).then_some('\n'));
}

/// Appends the movetext alone, unwrapped. In Murray's spelling it has his punctuation too, which
/// inside PGN would start variations and comments.
#[cfg(any(test, feature = "parquet"))]
pub(crate) fn write_moves(out: &mut String, game: &Game, notation: Notation) {
    write_movetext(out, game, notation, Layout::Unwrapped);
}

/// The same on exactly one line, for which any braces in a comment become parentheses.
pub(crate) fn write_moves_on_one_line(out: &mut String, game: &Game, notation: Notation) {
    write_movetext(out, game, notation, Layout::OneLine);
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Export,
    /// No line ends inside a comment.
    Editable,
    #[cfg(any(test, feature = "parquet"))]
    Unwrapped,
    OneLine,
}

#[inline]
fn write_tag(out: &mut String, name: &str, value: &str) {
    out.push('[');
    out.push_str(name);
    out.push_str(" \"");
    if value.bytes().any(|b| matches!(b, b'"' | b'\\' | b'\n' | b'\r')) {
        out.push_str(&value.replace('\\', "\\\\").replace('"', "\\\"").replace(['\n', '\r'], " "));
    } else {
        out.push_str(value);
    }
    out.push_str("\"]\n");
}

fn write_movetext(out: &mut String, game: &Game, notation: Notation, layout: Layout) {
    let width = if matches!(layout, Layout::Export | Layout::Editable) { WIDTH } else { usize::MAX };
    let is_list = notation == Notation::Murray && width == usize::MAX;
    let mut wrapper =
        Wrapper { line_start: out.len(), word_start: out.len(), out, width, layout, glued: true, is_list };
    wrapper.line(&game.mainline, MoveWriter::new(&game.start, notation));
    wrapper.word(|out| out.push_str(game.result().as_str()));
    wrapper.out.push('\n');
}

/// Text that wraps between words.
struct Wrapper<'a> {
    out: &'a mut String,
    width: usize,
    layout: Layout,
    line_start: usize,
    word_start: usize,
    /// Whether the next word follows with no space.
    glued: bool,
    /// Whether moves are numbered and separated as in `(1) Pe3, Pe6; (2) Kte2`.
    is_list: bool,
}

impl Wrapper<'_> {
    #[inline]
    fn word(&mut self, write: impl FnOnce(&mut String)) {
        if !std::mem::take(&mut self.glued) {
            self.out.push(' ');
            self.word_start = self.out.len();
        }
        write(self.out);
        if self.out.len() - self.line_start > self.width {
            self.wrap();
        }
    }

    fn wrap(&mut self) {
        let (word, before) = (&self.out[self.word_start..], &self.out[self.line_start..self.word_start]);
        // In the first column a percent sign hides the line (section 6), and a bracket looks like a tag.
        let may_lead = !word.is_empty() && !word.starts_with('%') && (!word.starts_with('[') || word.starts_with("[%"));
        if may_lead
            && !before.is_empty()
            && !before.ends_with("  ")
            && self.out[self.line_start..].chars().count() > self.width
        {
            self.out.replace_range(self.word_start - 1..self.word_start, "\n");
            self.line_start = self.word_start;
        }
    }

    fn line_break(&mut self) {
        self.out.push('\n');
        (self.line_start, self.word_start, self.glued) = (self.out.len(), self.out.len(), true);
    }

    fn close(&mut self, bracket: char) {
        self.glued = true;
        self.word(|out| out.push(bracket));
    }

    fn open(&mut self, bracket: char) {
        self.word(|out| out.push(bracket));
        self.glued = true;
    }

    fn line(&mut self, line: &Line, writer: MoveWriter) {
        let (mut events, mut needs_number) = (line.events(writer), true);
        while let Some(event) = events.next() {
            match event {
                Event::Moves(moves) if self.is_list => {
                    let (line, end) = (events.line(), events.ply());
                    (end - moves.len()..end).for_each(|ply| self.listed_move(line, ply, events.state()));
                }
                Event::Moves(moves) => self.moves(moves, needs_number, events.state()),
                Event::Nag(nag) => {
                    self.word(|out| {
                        out.push('$');
                        push_number(out, u32::from(nag));
                    });
                    continue;
                }
                Event::Comment(text) => self.comment(text),
                Event::StartVariation(_) => self.open('('),
                Event::EndVariation => self.close(')'),
            }
            needs_number = !matches!(event, Event::Moves(_));
        }
    }

    fn moves(&mut self, moves: &[Move], mut needs_number: bool, writer: &mut MoveWriter) {
        for (index, &m) in moves.iter().enumerate() {
            if !needs_number && moves.len() - index >= MIN_RUN && self.run(&moves[index..], writer) {
                return;
            }
            let (white, number) = (writer.position().white_to_move(), writer.position().move_number());
            // A number stays on the line of its move.
            self.word(|out| {
                if white || needs_number {
                    push_number(out, number);
                    out.push_str(if white { ". " } else { "... " });
                }
                writer.write(out, m);
            });
            needs_number = false;
        }
    }

    /// Writes moves with no note between them by the fast path, if it applies.
    fn run(&mut self, moves: &[Move], writer: &mut MoveWriter) -> bool {
        let start = self.out.len();
        let column = if self.width == usize::MAX { 0 } else { self.out[self.line_start..].chars().count() };
        let Some(column) = writer.write_run(self.out, moves, column, self.width) else { return false };
        if column < self.out.len() - start {
            self.line_start = self.out.len() - column;
        }
        true
    }

    /// A pass between two moves of the other side is left out, since the numbers show it.
    #[cold]
    fn listed_move(&mut self, line: &Line, ply: usize, writer: &mut MoveWriter) {
        let is_left_out = |ply: usize| {
            ply > 0
                && matches!(line.moves[ply - 1..], [_, pass, next, ..] if pass.is_null() && !next.is_null())
                && line.notes_after(ply + 1).next().is_none()
        };
        let (white, number) = (writer.position().white_to_move(), writer.position().move_number());
        let text = writer.play(line.moves[ply]);
        if !is_left_out(ply) {
            let label = match (white, ply == 0 || is_left_out(ply - 1)) {
                (true, _) => format!("({number}) "),
                (false, true) => format!("({number}) ... "),
                (false, false) => String::new(),
            };
            let stop = if white && !is_left_out(ply + 1) { "," } else { ";" };
            self.word(|out| out.extend([&*label, &text, if ply + 1 < line.moves.len() { stop } else { "" }]));
        }
    }

    fn comment(&mut self, text: &str) {
        let has_swallowed = |(before, _)| {
            ends_with_numbered_move(before) || ["[", "1-0", "0-1", "1/2", "*"].iter().any(|sign| text.contains(sign))
        };
        if !text.contains('}') && !text.split_once('{').is_some_and(has_swallowed) {
            return self.in_braces(text);
        } else if self.layout == Layout::OneLine {
            // A `;` comment would end the one line.
            return self.in_braces(&text.replace('{', "(").replace('}', ")"));
        }
        // In braces it would close early, or look like a comment that has swallowed moves or games. Many programs drop
        // a `;` comment, so only the words with a brace go into one. The parts in braces keep the white space beside
        // such a word, which tells our reader to join them again.
        let mut rest = text;
        while let Some(brace) = rest.find(['{', '}']) {
            let start = rest[..brace].trim_end_matches(|c: char| !c.is_whitespace()).len();
            let end = rest[brace..].find(char::is_whitespace).map_or(rest.len(), |length| brace + length);
            if start > 0 {
                self.in_braces(&rest[..start]);
            }
            self.word(|out| out.extend(["; ", &rest[start..end]]));
            self.line_break();
            rest = &rest[end..];
        }
        if !rest.is_empty() {
            self.in_braces(rest);
        }
    }

    fn in_braces(&mut self, text: &str) {
        self.open('{');
        if text.starts_with("[%") && text.len() <= 40 && !text.contains('\n') {
            self.word(|out| out.push_str(text));
        } else {
            self.prose(text);
            self.out.extend((self.layout != Layout::Editable && text.ends_with(' ')).then_some(' '));
        }
        self.close('}');
    }

    fn prose(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            match (index, self.width) {
                (0, _) => {}
                (_, usize::MAX) => self.glued = false,
                _ => self.line_break(),
            }
            let mut rest = line;
            while !rest.is_empty() {
                // A command stays on one line, for programs that match it with a pattern.
                let command = if rest.starts_with("[%") {
                    rest.bytes().take(200).position(|b| b == b']').unwrap_or(0)
                } else {
                    0
                };
                let end = rest[command..]
                    .find(' ')
                    .filter(|_| self.layout != Layout::Editable)
                    .map_or(rest.len(), |at| command + at);
                self.word(|out| out.push_str(&rest[..end]));
                rest = rest.get(end + 1..).unwrap_or_default();
            }
        }
    }
}

#[inline]
fn push_number(out: &mut String, number: u32) {
    if number >= 10 {
        push_number(out, number / 10);
    }
    out.push(char::from(b'0' + (number % 10) as u8));
}

#[test]
fn the_fast_path_agrees_with_the_plain_writer() {
    use crate::game::Note;

    let mut rng = fastrand::Rng::with_seed(18);
    for mut game in crate::testing::random_games(18, 150) {
        for _ in 0..rng.usize(..4) {
            let note = rng.choice([Note::Nag(1), Note::Comment("Réti’s idea".to_owned())]).unwrap();
            game.mainline.annotate(rng.usize(..=game.mainline.moves.len()), note);
        }
        // Figurines never take the fast path, and are as wide as letters.
        let [quick, plain] = [Notation::San, Notation::Figurine].map(|notation| game.to_pgn(notation));
        let letter =
            |c| "♘♗♖♕♔".chars().zip("NBRQK".chars()).find(|(sign, _)| *sign == c).map_or(c, |(_, letter)| letter);
        assert_eq!(quick, plain.chars().map(letter).collect::<String>());
    }
}

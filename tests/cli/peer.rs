//! Our reader beside pgn-reader, on seeded games with nested variations, glyphs and comments.

use std::ops::ControlFlow;

use pgn_reader::{Nag, RawComment, RawTag, SanPlus, Skip, Visitor};
use shakmaty::{Chess, Position as _};
use tabiya::{Game, Line, Notation, Note, Position};

fn random_line(rng: &mut fastrand::Rng, mut position: Chess, depth: usize, out: &mut String) {
    for _ in 0..rng.usize(1..40 >> depth) {
        let Some(m) = rng.choice(position.legal_moves()) else { break };
        let before = position.clone();
        let number = if before.turn().is_white() { format!("{}.", before.fullmoves()) } else { String::new() };
        *out += &format!(
            "{number}{}{}",
            SanPlus::from_move_and_play_unchecked(&mut position, m),
            [" ", "\n", "  "][rng.usize(..3)]
        );
        match rng.u32(..14) {
            0 => *out += &format!("${} ", rng.u8(..)),
            1 => {
                *out += ["{ A (note) with 1-0; and $3 } ", "{[%clk 0:03:00]}", "{Überraschung}{twice} "][rng.usize(..3)]
            }
            2 if depth < 3 => {
                out.push('(');
                random_line(rng, before, depth + 1, out);
                out.push_str(") ");
            }
            _ => {}
        }
    }
}

/// Turns a game into a list of everything in it.
struct Peer;

type Flow<T = ()> = ControlFlow<Vec<String>, T>;

fn push(events: &mut Vec<String>, event: impl ToString) -> Flow {
    events.push(event.to_string().split_whitespace().collect::<Vec<_>>().join(" "));
    ControlFlow::Continue(())
}

impl Visitor for Peer {
    type Tags = Vec<String>;
    type Movetext = Vec<String>;
    type Output = Vec<String>;

    fn begin_tags(&mut self) -> Flow<Vec<String>> {
        ControlFlow::Continue(Vec::new())
    }

    fn tag(&mut self, events: &mut Vec<String>, name: &[u8], value: RawTag) -> Flow {
        let name = String::from_utf8_lossy(name);
        if name == "Event" || name == "Own" {
            push(events, format!("{name}={}", value.decode_utf8_lossy()))
        } else {
            ControlFlow::Continue(())
        }
    }

    fn begin_movetext(&mut self, events: Vec<String>) -> Flow<Vec<String>> {
        ControlFlow::Continue(events)
    }

    fn san(&mut self, events: &mut Vec<String>, san: SanPlus) -> Flow {
        push(events, san)
    }

    fn nag(&mut self, events: &mut Vec<String>, nag: Nag) -> Flow {
        push(events, nag)
    }

    fn comment(&mut self, events: &mut Vec<String>, comment: RawComment) -> Flow {
        push(events, String::from_utf8_lossy(comment.as_bytes()))
    }

    fn begin_variation(&mut self, events: &mut Vec<String>) -> Flow<Skip> {
        push(events, "(").map_continue(|()| Skip(false))
    }

    fn end_variation(&mut self, events: &mut Vec<String>) -> Flow {
        push(events, ")")
    }

    fn end_game(&mut self, events: Vec<String>) -> Vec<String> {
        events
    }
}

fn our_events(line: &Line, mut position: Position, events: &mut Vec<String>) {
    for (ply, &m) in line.moves().iter().enumerate() {
        events.push(position.write_move(m, tabiya::Notation::San).unwrap());
        for note in line.notes_after(ply + 1) {
            match note {
                Note::Nag(nag) => events.push(format!("${nag}")),
                Note::Comment(text) => events.push(text.clone()),
                Note::Variation(variation) => {
                    events.push("(".to_owned());
                    our_events(variation, position, events);
                    events.push(")".to_owned());
                }
                other => panic!("{other:?}"),
            }
        }
        position = position.try_play(m).unwrap();
    }
}

#[test]
fn we_read_and_write_what_pgn_reader_reads() {
    let mut rng = fastrand::Rng::with_seed(12);
    let peer = |text: &str| pgn_reader::Reader::new(text.as_bytes()).read_game(&mut Peer).unwrap().unwrap();
    let ours = |text: &str| Game::from_pgn(text, &()).unwrap_or_else(|error| panic!("{text}: {error}"));
    for _ in 0..200 {
        let mut text = "[Event \"The \\\"A\\\" group\"]\n[Own \"C:\\\\\"]\n\n".to_owned();
        random_line(&mut rng, Chess::default(), 0, &mut text);
        text.push_str("*\n");
        let game = ours(&text);
        let mut events: Vec<_> =
            ["Event", "Own"].map(|name| format!("{name}={}", game.tags().get(name).unwrap())).into();
        our_events(game.mainline(), *game.start(), &mut events);
        assert_eq!(events, peer(&text), "{text}");
        for notation in [Notation::San, Notation::Lan, Notation::Uci, Notation::Figurine] {
            let written = game.to_pgn(notation);
            assert!(written.lines().all(|line| line.chars().count() < 80), "{written}");
            assert_eq!(peer(&ours(&written).to_pgn(Notation::San)), events, "{written}");
        }
    }
}

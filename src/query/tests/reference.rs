//! Random filters, each with its meaning written out plainly over whole games and their text.

use fastrand::Rng;

use crate::store::Id;
use crate::{Filter, Game, Position, Variant};

/// Whether colours are reversed, and whether left and right are.
pub(super) type View = (bool, bool);

pub(super) const ROOK_ODDS: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBNR w Kkq - 0 1";

const VIEWS: [View; 4] = [(false, false), (true, false), (false, true), (true, true)];

/// A game, and what is plain to see in it.
pub(super) struct Known {
    pub id: Id,
    pub game: Game,
    pub positions: Vec<Position>,
    /// Of each position, in each of `VIEWS`.
    diagrams: [Vec<Diagram>; 4],
    pub source: String,
    pub opening: Option<(String, String)>,
}

/// What a FEN says, with a1 as square 0.
#[derive(Clone, PartialEq)]
pub(super) struct Diagram {
    men: [u8; 64],
    white_to_move: bool,
    castling: Vec<usize>,
    en_passant: Option<usize>,
    shatranj: bool,
    /// How many there are of each of `KQRBNPkqrbnp`.
    material: [usize; 12],
}

pub(super) fn flip((swapped, mirrored): View) -> usize {
    usize::from(swapped) * 56 + usize::from(mirrored) * 7
}

fn square_name(square: usize) -> String {
    format!("{}{}", (b'a' + square as u8 % 8) as char, square / 8 + 1)
}

impl Diagram {
    pub(super) fn of(position: &Position) -> Diagram {
        let mut men = [b'.'; 64];
        position.pieces().for_each(|(square, man)| men[square as usize] = man.char() as u8);
        Diagram {
            men,
            material: b"KQRBNPkqrbnp".map(|letter| men.iter().filter(|&&man| man == letter).count()),
            white_to_move: position.white_to_move(),
            castling: position.castling_rooks().into_iter().map(|square| square as usize).collect(),
            en_passant: position.en_passant().map(|square| square as usize),
            shatranj: position.variant() == Variant::Shatranj,
        }
    }

    pub(super) fn turned(&self, view: View) -> Diagram {
        let recoloured = |man: u8| if view.0 && man != b'.' { man ^ 32 } else { man };
        let mut castling: Vec<_> = self.castling.iter().map(|square| square ^ flip(view)).collect();
        castling.sort();
        Diagram {
            men: std::array::from_fn(|square| recoloured(self.men[square ^ flip(view)])),
            white_to_move: self.white_to_move != view.0,
            en_passant: self.en_passant.map(|square| square ^ flip(view)),
            castling,
            material: std::array::from_fn(|man| self.material[(man + 6 * usize::from(view.0)) % 12]),
            ..*self
        }
    }

    fn has_pawns_of(&self, other: &Diagram) -> bool {
        (8..56).all(|at| self.men[at] == other.men[at] || self.men[at] | 32 != b'p' && other.men[at] | 32 != b'p')
    }
}

impl Known {
    pub(super) fn new(id: Id, game: Game, source: String) -> Known {
        let positions: Vec<_> = game.positions().collect();
        let named = positions.iter().rev().find_map(|position| crate::openings::OpeningId::at(position.key()));
        let opening = named.map(|named| (named.eco().to_owned(), named.name().to_owned()));
        let plain: Vec<_> = positions.iter().map(Diagram::of).collect();
        let diagrams = VIEWS.map(|view| plain.iter().map(|diagram| diagram.turned(view)).collect());
        Known { id, diagrams, positions, game, source, opening }
    }

    pub(super) fn tag(&self, name: &str) -> &str {
        self.game.tags().get(name).unwrap()
    }

    pub(super) fn ratings(&self) -> [Option<u32>; 2] {
        ["WhiteElo", "BlackElo"].map(|name| self.tag(name).parse().ok())
    }

    pub(super) fn first_visit(&self, diagram: &Diagram) -> Option<usize> {
        self.diagrams[0].iter().position(|other| other == diagram)
    }
}

type Test = Box<dyn Fn(&Known) -> bool>;
type Fits = std::rc::Rc<dyn Fn(&Diagram) -> bool>;
type Finder = Box<dyn Fn(&Known) -> Option<usize>>;

/// Names that can be asked for, and which of `testing::PLAYERS` each means.
const NAMES: [(&str, &[&str]); 7] = [
    ("reti", &["Reti, Richard", "Réti,R"]),
    ("Richard Réti", &["Reti, Richard", "Réti,R"]),
    ("lasker", &["Lasker, Emanuel", "Lasker, Edward"]),
    ("Ed* Lasker", &["Lasker, Edward"]),
    ("*reti*", &["Reti, Richard", "Réti,R", "Baretic, D"]),
    ("Tal,M | =reti,r", &["Tal, Mikhail", "Réti,R"]),
    ("?", &["?"]),
];

#[derive(Default)]
pub(super) struct Question {
    pub given: Vec<(&'static str, String)>,
    pub position: Option<Position>,
    pub views: Vec<View>,
    pub is_inverted: bool,
    /// What each of the board's filters asks of a diagram.
    board: Vec<Fits>,
    tests: Vec<Test>,
    /// Those of the patterns, and then that of the material.
    finders: Vec<Finder>,
    together: Option<Finder>,
}

impl Question {
    /// Asks by the named filters, with values mostly taken from one game so that something matches.
    pub(super) fn new(rng: &mut Rng, names: &[&'static str], games: &[Known]) -> Question {
        let has = |name| names.contains(&name);
        let views = VIEWS.into_iter();
        let views = views.filter(|view| (has("either-colour") || !view.0) && (has("mirror") || !view.1)).collect();
        let mut question = Question { views, ..Question::default() };
        let model = &games[rng.usize(..games.len())];
        question.ask_of_board(rng, names, model);
        question.is_inverted = has("invert");
        if has("together") && question.board.len() > 1 {
            let all = question.board.clone();
            let find = question.finder(move |diagram| all.iter().all(|fits| fits(diagram)));
            question.together = Some(find);
        }
        question.ask_of_players(rng, names);
        names.iter().for_each(|name| question.ask_of_headers(rng, name, model));
        question
    }

    pub(super) fn filter(&self) -> Filter {
        self.given.iter().fold(Filter::default(), |filter, (name, value)| filter.with(name, value).unwrap())
    }

    /// Whether a game meets every condition but the position.
    pub(super) fn admits(&self, game: &Known) -> bool {
        self.passes(game) != self.is_inverted
    }

    fn passes(&self, game: &Known) -> bool {
        self.tests.iter().all(|test| test(game))
            && self.finders.iter().chain(&self.together).all(|find| find(game).is_some())
    }

    /// For a game that matches, the ply of the match if there is one.
    pub(super) fn hit(&self, game: &Known) -> Option<Option<usize>> {
        if self.is_inverted { self.plain_hit(game).is_none().then_some(None) } else { self.plain_hit(game) }
    }

    fn plain_hit(&self, game: &Known) -> Option<Option<usize>> {
        let ply = match self.position.as_ref().map(Diagram::of) {
            Some(asked) => Some(self.views.iter().filter_map(|&view| game.first_visit(&asked.turned(view))).min()?),
            None => self.finders.first().and_then(|find| find(game)),
        };
        self.passes(game).then(|| self.together.as_ref().map_or(ply, |find| find(game)))
    }

    fn give(&mut self, name: &'static str, value: impl ToString) {
        self.given.push((name, value.to_string()));
    }

    fn ask(&mut self, name: &'static str, value: impl ToString, test: impl Fn(&Known) -> bool + 'static) {
        self.give(name, value);
        self.tests.push(Box::new(test));
    }

    fn seek(&mut self, name: &'static str, value: String, fits: impl Fn(&Diagram) -> bool + 'static) {
        let fits: Fits = std::rc::Rc::new(fits);
        self.give(name, value);
        self.board.push(fits.clone());
        self.finders.push(self.finder(move |diagram| fits(diagram)));
    }

    fn finder(&self, fits: impl Fn(&Diagram) -> bool + 'static) -> Finder {
        let views = self.views.clone();
        Box::new(move |game| {
            let wanted = VIEWS.iter().zip(&game.diagrams).filter(|(view, _)| views.contains(view));
            wanted.filter_map(|(_, diagrams)| diagrams.iter().position(&fits)).min()
        })
    }

    fn ask_of_board(&mut self, rng: &mut Rng, names: &[&'static str], model: &Known) {
        let (has, last) = (|name| names.contains(&name), model.positions.len() - 1);
        let variant = model.game.variant();
        if has("variant") || variant != Variant::Chess && (has("fen") || has("moves")) {
            self.ask("variant", variant.name(), move |known| known.game.variant() == variant);
        }
        let mut ply = || rng.choice([1, 3, 8, last]).map(|most| rng.usize(..=most.min(last))).unwrap();
        let (end, diagram) = (ply(), model.diagrams[0][ply().max(ply())].clone());
        if has("fen") || has("moves") {
            let start = if !has("moves") {
                end
            } else if has("fen") {
                end / 2
            } else {
                0
            };
            if has("fen") || variant == Variant::Chess960 || !model.game.start().is_start() {
                self.give("fen", model.positions[start].to_epd());
            }
            if has("moves") {
                let san = (start..end).map(|ply| model.positions[ply].san(model.game.mainline().moves()[ply]));
                self.give("moves", san.collect::<Vec<_>>().join(" "));
            }
            self.position = Some(model.positions[end]);
            let asked = model.diagrams[0][end].clone();
            self.board.push(std::rc::Rc::new(move |diagram| *diagram == asked));
        }
        let turned = diagram.turned(rng.choice(self.views.clone()).unwrap());
        let men: Vec<_> = (0..64).filter(|&square| turned.men[square] != b'.').collect();
        if has("pattern") {
            let [exact, on_file, on_rank] = [(); 3].map(|()| men[rng.usize(..men.len())]);
            let [a, b, c] = [exact, on_file, on_rank].map(|square| turned.men[square]);
            let (empty, no_pawn) = (rng.usize(16..48), rng.usize(8..56));
            let [exactly, file, rank, empty_name, no_pawn_name] =
                [exact, on_file, on_rank, empty, no_pawn].map(square_name);
            let text = format!("{}{exactly} {}{}", a as char, b as char, &file[..1]);
            let side = if c.is_ascii_uppercase() { 'w' } else { 'b' };
            let text =
                format!("{text} {side}{}{} !{empty_name} !p{no_pawn_name}", c.to_ascii_uppercase() as char, &rank[1..]);
            self.seek("pattern", text, move |Diagram { men, .. }| {
                let along =
                    || (0..8).any(|i| men[i * 8 + on_file % 8] == b) && (0..8).any(|i| men[on_rank / 8 * 8 + i] == c);
                men[exact] == a && along() && men[empty] == b'.' && men[no_pawn] != b'p'
            });
        }
        if has("pawns") {
            let side =
                |pawn| men.iter().filter(|&&at| turned.men[at] == pawn).map(|&at| square_name(at) + " ").collect();
            let (text, model) = ([b'P', b'p'].map::<_, String>(side).join("/ "), turned.clone());
            self.seek("pawns", text, move |diagram| diagram.has_pawns_of(&model));
        }
        if has("material") {
            let (wanted, any_pawns) = (turned.material, rng.bool());
            let mut text: Vec<_> =
                "KQRBNPKQRBNP".chars().zip(wanted).map(|(man, n)| man.to_string().repeat(n)).collect();
            if any_pawns {
                text[11] = "P*".to_owned();
            }
            let compared = 12 - usize::from(any_pawns);
            // The rules of a position that is asked for are those of the material too.
            let rules = self.position.map(|_| turned.shatranj);
            self.seek("material", format!("{}v{}", text[..6].concat(), text[6..].concat()), move |diagram| {
                diagram.material[..compared] == wanted[..compared]
                    && rules.is_none_or(|rules| rules == diagram.shatranj)
            });
        }
    }

    fn ask_of_players(&mut self, rng: &mut Rng, names: &[&'static str]) {
        let has = |name| names.contains(&name);
        let mut pick = |name, wanted: bool| {
            let (asked, meant) = rng.choice(NAMES).filter(|_| wanted)?;
            self.give(name, asked);
            Some(meant)
        };
        let player = pick("player", has("player") || has("colour"));
        let [white, black, opponent] = ["white", "black", "opponent"].map(|name| pick(name, has(name)));
        let colour = has("colour").then(|| rng.usize(..2));
        colour.iter().for_each(|&side| self.give("colour", ["white", "black"][side]));
        let named = player.or(white).or(black).or(opponent).is_some();
        let won = (has("result") && named).then(|| rng.bool());
        if let Some(won) = won {
            self.give("result", if won { "win" } else { "loss" });
        } else if has("result") {
            let (asked, result) =
                rng.choice([("1-0", "1-0"), ("black", "0-1"), ("draw", "1/2-1/2"), ("*", "*")]).unwrap();
            self.ask("result", asked, move |game| game.tag("Result") == result);
        }
        let own_side = if player.is_some() { colour } else { white.map(|_| 0).or(black.map(|_| 1)) };
        self.tests.push(Box::new(move |game| {
            let is = |side: usize, who: Option<&[&str]>| {
                who.is_none_or(|who| who.contains(&game.tag(["White", "Black"][side])))
            };
            let plays = |side: usize| {
                own_side.is_none_or(|own| own == side)
                    && is(side, player)
                    && is(1 - side, opponent)
                    && won.is_none_or(|won| game.tag("Result") == if won == (side == 0) { "1-0" } else { "0-1" })
            };
            is(0, white) && is(1, black) && (plays(0) || plays(1))
        }));
    }

    fn ask_of_headers(&mut self, rng: &mut Rng, name: &'static str, model: &Known) {
        let mut among = |tag: &'static str, choices: &[(&str, &'static [&'static str])]| {
            let (asked, values) = choices[rng.usize(..choices.len())];
            self.ask(name, asked, move |game| values.contains(&game.tag(tag)));
        };
        let moves = |game: &Known| game.positions.len() / 2;
        let (length, id) = (moves(model), model.id);
        let (eco, opening) = model.opening.clone().unwrap_or(("A00".to_owned(), "Polish Opening".to_owned()));
        match name {
            "event" => {
                among("Event", &[("open HASTINGS", &["Hastings Open"]), ("bl*", &["World Blitz"]), ("Hast", &[])])
            }
            "site" => among("Site", &[("zurich", &["Zürich SUI"]), ("ENG", &["Hastings ENG"]), ("?", &["?"])]),
            "tag" => {
                among("TimeControl", &[("timecontrol=180+2", &["180+2"]), ("TimeControl=*0*", &["180+2", "40/7200"])])
            }
            "since" => among(
                "Date",
                &[
                    ("1924-04", &["1924.??.??", "1953.10.??", "2015.06.30"]),
                    ("1953.10.31", &["1953.10.??", "2015.06.30"]),
                    ("1954", &["2015.06.30"]),
                ],
            ),
            "until" => among(
                "Date",
                &[
                    ("1924-03-15", &["1924.??.??"]),
                    ("1953-09", &["1924.03.16", "1924.??.??"]),
                    ("2015", &["1924.03.16", "1924.??.??", "1953.10.??", "2015.06.30"]),
                ],
            ),
            "speed" => self.ask(name, "bullet, blitz", |game| {
                game.tag("TimeControl") == "180+2"
                    || game.tag("TimeControl") == "-" && game.tag("Event") == "World Blitz"
            }),
            "source" => {
                let source = model.source.clone();
                self.ask(name, &model.source, move |game| game.source == source)
            }
            "id" => self.ask(name, format!("7,{id}-{}", id + 90), move |game| {
                game.id == 7 || (id..=id + 90).contains(&game.id)
            }),
            "min-elo" => {
                self.ask(name, 2600, |game| game.ratings().iter().all(|elo| elo.is_some_and(|elo| elo >= 2600)))
            }
            "max-elo" => {
                self.ask(name, 2650, |game| game.ratings().iter().all(|elo| elo.is_some_and(|elo| elo <= 2650)))
            }
            "min-moves" => self.ask(name, length, move |game| moves(game) >= length),
            "max-moves" => self.ask(name, length, move |game| moves(game) <= length),
            "eco" => self.ask(name, format!("{},B00-C99", &eco[..2]), move |game| {
                game.opening.as_ref().is_some_and(|(code, _)| code[..2] == eco[..2] || code.starts_with(['B', 'C']))
            }),
            "opening" => {
                let word = if opening.contains("Defense") { "Defense" } else { "Opening" };
                self.ask(name, word, move |game| game.opening.as_ref().is_some_and(|(_, name)| name.contains(word)))
            }
            "ending" => self.ask(name, "checkmate", |game| game.game.ending() == Some(crate::Ending::Checkmate)),
            "odds" => self.ask(name, "rook", |game| game.game.tags().get("FEN") == Some(ROOK_ODDS)),
            "invert" => {
                self.give(name, true);
                // By itself it would select nothing.
                if self.given.len() == 1 {
                    self.ask("result", "1-0", |game| game.tag("Result") == "1-0");
                }
            }
            "either-colour" | "mirror" | "together" => self.give(name, true),
            _ => {}
        }
    }
}

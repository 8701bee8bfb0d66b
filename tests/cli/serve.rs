//! `tabiya serve`, over HTTP on the loopback address. page/tests drives its page.

#![cfg(feature = "web")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use serde_json::{Value, json};

use crate::common::Folder;

struct Server {
    child: Child,
    address: String,
}

#[derive(Debug)]
struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Server {
    fn on(folder: &Folder) -> Server {
        Server::with(folder, "")
    }

    fn with(folder: &Folder, flags: &str) -> Server {
        let mut command =
            folder.command(&format!("serve t.db --port 0 --allow-host chess.test --token secret {flags}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert!(line.starts_with("http://127.0.0.1:"), "{line}");
        Server { child, address: line["http://".len()..].strip_suffix("/#token=secret\n").unwrap().to_owned() }
    }

    fn send(&self, request: &str, host: &str, body: &[u8]) -> Reply {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let head = format!("{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {}", body.len());
        stream.write_all(&[head.as_bytes(), b"\r\n\r\n", body].concat()).unwrap();
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), &self.address, b"")
    }

    fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.send(&format!("POST {path}"), &self.address, body.as_ref())
    }

    /// Sends the token, and any further `headers`, each after a line break.
    fn write(&self, request: &str, headers: &str, body: &str) -> Reply {
        self.send(request, &format!("{}\r\nAuthorization: Bearer secret{headers}", self.address), body.as_bytes())
    }

    fn json(&self, path: &str) -> Value {
        self.get(path).json(200)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Reply {
    fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }

    fn assert_refused(&self, status: u16, cause: &str) {
        assert!(self.json(status)["error"].as_str().unwrap().contains(cause), "{self:?}");
    }
}

#[test]
fn the_api_answers_as_the_commands_do_and_changes_nothing() {
    let folder = Folder::with_classics();
    let (stored, server) = (folder.read("t.db"), Server::on(&folder));
    let mut explored = server.json("/api/explore?moves=e4+e5&white=morphy");
    let names = explored.as_object_mut().unwrap().remove("names").unwrap();
    assert_eq!(names[0]["spellings"], json!(["Morphy, Paul"]));
    assert_eq!(explored, folder.json("explore t.db --moves 'e4 e5' --white morphy"));

    let page = server.json("/api/games?sort=length&reverse=true&offset=2&limit=3");
    assert_eq!(page["total"], 20);
    assert_eq!(page["games"], json!(folder.json_lines("search t.db --sort length --reverse")[2..5]));
    assert_eq!(server.json("/api/player?name=Anderssen"), folder.json("player t.db Anderssen"));
    assert_eq!(server.json("/api/player?name=Morphy&to=lan"), folder.json("player t.db Morphy --to lan"));
    assert_eq!(server.json("/api/explore?to=descriptive")["moves"][0]["text"], "P-K4");
    let (game, shown) = (server.json("/api/games/2"), folder.json("show t.db 2"));
    assert_eq!((&game["id"], &game["result"]), (&json!(2), &shown["tags"]["Result"]));
    assert_eq!(server.json("/api/games?limit=0"), json!({ "total": 20, "games": [], "names": [] }));
    assert_eq!(server.get("/api/pgn?until=1860&to=lan").body, folder.ok("export t.db --until 1860 --to lan"));
    assert_eq!(server.json("/api/names?name=morp*"), json!({ "total": 1, "names": ["Morphy, Paul"] }));
    assert!(folder.read("t.db") == stored);

    folder.write("more.pgn", "1. a3 *");
    folder.ok("import t.db more.pgn");
    assert_eq!(server.json("/api/info")["games"], 21);
}

#[test]
fn an_import_commits_though_the_server_is_never_idle() {
    let folder = Folder::new();
    folder.write("many.pgn", include_str!("../../fixtures/classics.pgn").repeat(10));
    folder.write("more.pgn", "1. a3 *");
    folder.ok("import t.db many.pgn");
    let (server, answers, done) = (Server::on(&folder), AtomicUsize::new(0), AtomicBool::new(false));
    let imported = std::thread::scope(|scope| {
        let client = || {
            while !done.load(Relaxed) {
                assert_eq!(server.get("/api/pgn?to=descriptive").status, 200);
                answers.fetch_add(1, Relaxed);
            }
        };
        let clients = [(); 8].map(|()| scope.spawn(client));
        while answers.load(Relaxed) == 0 && !clients[0].is_finished() {
            std::thread::sleep(Duration::from_millis(5));
        }
        let imported = folder.command("import t.db more.pgn").output();
        done.store(true, Relaxed);
        imported.unwrap()
    });
    assert!(imported.status.success(), "{imported:?}");
    assert_eq!(server.json("/api/games?limit=0")["total"], 201);
}

#[cfg(unix)]
#[test]
fn a_database_that_is_deleted_and_made_anew_is_followed() {
    let folder = Folder::with_classics();
    let server = Server::on(&folder);
    assert_eq!(server.json("/api/info")["games"], 20);
    std::fs::remove_file(folder.path("t.db")).unwrap();
    server.get("/api/info").assert_refused(500, "no such database");
    folder.write("new.pgn", "1. a3 *");
    folder.ok("import t.db new.pgn");
    assert_eq!(server.json("/api/info")["games"], 1);
}

#[cfg(unix)]
#[test]
fn a_database_that_is_replaced_between_two_requests_is_followed() {
    let folder = Folder::with_classics();
    let (server, classics) = (Server::on(&folder), folder.read("t.db"));
    folder.write("new.pgn", "1. a3 *");
    folder.ok("import new.db new.pgn");
    assert_eq!(server.json("/api/explore")["games"], 20);
    std::fs::rename(folder.path("new.db"), folder.path("t.db")).unwrap();
    assert_eq!(server.json("/api/explore")["games"], 1);
    folder.write("t.db", classics);
    assert_eq!(server.json("/api/explore")["games"], 20);
    // An idle server leaves the database as one file.
    let is_closed = |_| {
        std::thread::sleep(Duration::from_millis(20));
        !folder.path("t.db-wal").exists()
    };
    assert!((0..3000).any(is_closed));
    folder.ok("check t.db");
}

#[test]
fn statistics_are_of_one_person() {
    let names = ["Tal, Mihail", "Tal,M", "Shaked, Tal", "Polgar, Judit", "Polgar, Sofia"];
    let folder = Folder::with_games(names.map(|name| format!("[White \"{name}\"]\n\n1. e4 1-0\n\n")).concat());
    let server = Server::on(&folder);
    let found = server.json("/api/stats?player=Tal");
    assert_eq!((&found["games"], &found["names"][0]["spellings"]), (&json!(2), &json!(names[..2])));
    server.get("/api/stats?player=Polgar").assert_refused(400, "fits 2 players");
    assert_eq!(server.json("/api/stats?player=Polgar&by=player")["total"], 2);
}

#[test]
fn databases_of_one_name_have_different_keys() {
    let (one, other) = (Folder::new(), Folder::new());
    let keys = [&one, &one, &other].map(|folder| Server::on(folder).json("/api/info")["key"].take());
    assert!(keys[0].is_string() && keys[0] == keys[1] && keys[0] != keys[2], "{keys:?}");
}

#[test]
fn positions_and_games_come_with_all_that_a_board_needs() {
    let folder = Folder::with_classics();
    let server = Server::on(&folder);
    let played = server.json("/api/position?fen=4k3/8/8/8/8/8/8/4K2R+b+K&moves=Kf8");
    let castles = played["legal"].as_array().unwrap().iter().find(|m| m["san"] == "O-O+").unwrap();
    let expected = json!({
        "number": "2.", "text": "O-O+", "san": "O-O+", "uci": "e1g1", "from": "e1", "to": "g1", "rook": "h1",
        "promotion": null, "fen": "5k2/8/8/8/8/8/8/5RK1 b - - 2 2", "check": true,
    });
    assert_eq!(*castles, expected);
    assert_eq!(server.json("/api/position?variant=shatranj")["legal"].as_array().unwrap().len(), 16);
    assert_eq!(server.json("/api/position?moves=f3+e5+g4+Qh4")["ending"], "checkmate");
    assert_eq!(server.json("/api/games/1?to=descriptive")["moves"][0]["text"], "P-K4");

    let text = "[White \"Réti\"]\n\n{first} 1. e4 $1 {best} (1. d4 --) *\n\n[White \"Bad\"]\n\n1. e5 *\n";
    let converted = server.post("/api/convert", text).json(200);
    let (game, first) = (&converted["games"][0], &converted["games"][0]["moves"][0]);
    assert_eq!((&game["tags"]["White"], &game["comments"]), (&json!("Réti"), &json!(["first"])));
    assert_eq!((&first["nags"], &first["comments"]), (&json!([1]), &json!(["best"])));
    assert_eq!(first["variations"][0]["moves"][1]["from"], Value::Null);
    let rejected = &converted["diagnostics"][0];
    assert_eq!((&rejected["setAside"], &rejected["line"]), (&json!(true), &json!(7)));

    let deepest = format!("1. e4 {}{} *", "(1. d4 ".repeat(255), ")".repeat(255));
    assert_eq!(server.post("/api/convert", deepest).body.matches(r#""san":"d4""#).count(), 255);
}

#[test]
fn masters_has_the_shapes_of_lichess() {
    let folder = Folder::new();
    let game = |elo: u32, end: &str| {
        format!(
            "[White \"W\"]\n[Date \"1999.03.??\"]\n[WhiteElo \"{elo}\"]\n\n1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 {end}\n\n"
        )
    };
    // The only game with 4. d3 is too weak to be a top game.
    folder.write("g.pgn", game(2000, "4. d3 0-1") + &game(2600, "4. O-O O-O 1-0").repeat(16));
    folder.ok("import t.db g.pgn");
    let (server, line) = (Server::on(&folder), "/masters?play=e2e4,e7e5,g1f3,g8f6,f1c4,f8c5");
    let found = server.json(&format!("{line}&topGames=2&source=analysis"));
    assert_eq!([&found["white"], &found["draws"], &found["black"]], [16, 0, 1]);
    let castles = json!({
        "uci": "e1h1", "san": "O-O", "averageRating": 2600, "white": 16, "draws": 0, "black": 0, "game": null, "opening": null,
    });
    assert_eq!(found["moves"][0], castles);
    let lone = json!({
        "id": "1", "winner": "black", "white": { "name": "W", "rating": 2000 }, "black": { "name": "?", "rating": 0 },
        "year": 1999, "month": "1999-03",
    });
    assert_eq!(found["moves"][1]["game"], lone);
    assert_eq!((found["topGames"].as_array().unwrap().len(), &found["topGames"][0]["uci"]), (2, &json!("e1h1")));
    for castling in ["e1g1", "e1h1"] {
        assert_eq!(server.json(&format!("{line},{castling}"))["white"], 16);
    }
    assert_eq!(server.json("/masters?since=2000")["moves"], json!([]));
    assert!(server.get("/masters/pgn/1").body.contains("4. d3 0-1"));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = Folder::with_classics();
    let server = Server::on(&folder);
    for (path, status, cause) in [
        ("/api/explore?fen=8/8", 400, "2 ranks"),
        ("/api/explore?moves=e4+e4", 400, "e4"),
        ("/api/explore?colur=white", 400, "no such filter"),
        ("/api/games?white=Tal&white=Morphy", 400, "only once"),
        ("/api/games?limit=1&limit=2", 400, "only once"),
        ("/api/games?limit=201", 400, "from 0 to 200"),
        ("/api/games?offset=-1", 400, "offset"),
        ("/api/games?sort=luck", 400, "choose from"),
        ("/api/games/first", 400, "not a game's id"),
        ("/masters/pgn/%ff", 400, "UTF-8"),
        ("/api/games/21", 404, "no game 21"),
        ("/api/games/18446744073709551615", 404, "no game"),
        ("/api/position?player=x", 400, "no parameter"),
        ("/api/player", 400, "name"),
        ("/api/convert", 405, "method"),
        ("/masters?play=e2e5", 400, "e2e5"),
        ("/masters?since=soon", 400, "since"),
        ("/page/../t.db", 404, "no such route"),
    ] {
        server.get(path).assert_refused(status, cause);
    }
    assert_eq!(server.json("/api/games?offset=18446744073709551615")["games"], json!([]));
    server.post("/api/convert", vec![b' '; (2 << 20) + 1]).assert_refused(413, "2 MiB");
    server.post("/api/convert", b"\x1f\x8b").assert_refused(400, "UTF-8");
    server.post("/api/convert", "[Event \"x\"]\n1. e4 *\n".repeat(501)).assert_refused(413, "500 games");
    server.post("/api/convert", format!("1. e4 {} *", "(d4)".repeat(100_000))).assert_refused(413, "100000 moves");

    folder.write("many.pgn", "[Event \"x\"]\n1. e4 *\n".repeat(10_000));
    folder.ok("import t.db many.pgn");
    server.get("/api/pgn").assert_refused(400, "10020 games match");
}

#[test]
fn a_foreign_host_is_refused_and_the_page_has_a_policy() {
    let folder = Folder::with_classics();
    let server = Server::on(&folder);
    for path in ["/", "/api/info", "/masters", "/nothing"] {
        server.send(&format!("GET {path}"), "other.test", b"").assert_refused(403, "other.test");
    }
    for host in ["localhost:1", "chess.test"] {
        let page = server.send("GET /games/1", host, b"");
        assert!(page.status == 200 && page.head.contains("content-security-policy: default-src 'self';"), "{page:?}");
    }
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/page/src")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(name == "index.html" || server.get(&format!("/page/{name}")).status == 200, "{name} is not served");
    }
}

#[test]
fn a_missing_database_and_a_taken_port_are_named() {
    let folder = Folder::with_classics();
    assert!(folder.fails(1, "serve none.db --port 0 --read-only").contains("no such database"));
    let server = Server::on(&folder);
    let port = server.address.rsplit(':').next().unwrap();
    assert!(folder.fails(1, &format!("serve t.db --port {port}")).contains(&server.address));
}

#[test]
fn a_saved_game_is_found_and_undone_and_never_replaces_one_unseen() {
    let folder = Folder::with_classics();
    let (before, server) = (folder.ok("export t.db"), Server::on(&folder));
    let if_match = |game: &Value| format!("\r\nIf-Match: {}", game["revision"]);
    let read = server.json("/api/games/2");
    let saved = server.write("PUT /api/games/2", &if_match(&read), "[White \"Quill\"]\n\n1. a4 h5 *").json(200);
    assert_eq!(saved, server.json("/api/games/2"));
    assert_eq!(server.json("/api/games?moves=a4+h5&white=Quill")["games"][0]["id"], 2);

    folder.ok("edit t.db 2 --set Site=Riga --apply");
    server.write("PUT /api/games/2", &if_match(&saved), "1. b4 *").assert_refused(412, "game 2");
    server.write("DELETE /api/games/2", &if_match(&saved), "").assert_refused(412, "game 2");
    server.write("PUT /api/games/2", "\r\nIf-Match: \"\"", "1. b4 *").assert_refused(412, "game 2");
    server.write("PUT /api/games/2", "", "1. b4 Ke7 *").assert_refused(400, "Ke7");
    server.write("PUT /api/games/2", "", "1. b4 (1. Ke2) *").assert_refused(400, "Ke2");
    server.write("PUT /api/games/99", "", "1. b4 *").assert_refused(404, "no game 99");
    assert_eq!(server.json("/api/games/2")["tags"]["Site"], "Riga");

    let added = server.write("POST /api/games", "", "1. g4 *").json(201);
    assert_eq!((&added["id"], &added), (&json!(21), &server.json("/api/games/21")));
    assert_eq!(server.write("DELETE /api/games/21", &if_match(&added), "").status, 204);
    folder.ok("check t.db");
    (0..4).for_each(|_| drop(folder.ok("undo t.db --apply")));
    assert_eq!(folder.ok("export t.db"), before);
}

#[test]
fn comments_that_are_not_edited_are_saved_as_they_were() {
    let folder = Folder::new();
    let server = Server::on(&folder);
    let long = "Too long for a line. ".repeat(9);
    let comment = format!("[%clk 0:05:00] {long}Stop.\n{long}End.");
    let pgn = format!("1. e4 {{{comment}}} e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 *");
    let read = server.write("POST /api/games", "", &pgn).json(201);
    let edit = json!({ "pgn": read["editablePgn"], "path": "2", "edit": { "comment": long } });
    let edited = server.post("/api/edit", edit.to_string()).json(200);
    server.write("PUT /api/games/1", "", edited["editablePgn"].as_str().unwrap()).json(200);
    let moves = &server.json("/api/games/1")["moves"];
    assert_eq!([&moves[0]["comments"][0], &moves[1]["comments"][0]], [&comment, long.trim()]);
}

#[test]
fn a_batch_is_one_change_and_spares_games_changed_elsewhere() {
    let folder = Folder::with_classics();
    let (before, server) = (folder.ok("export t.db"), Server::on(&folder));
    let batch = json!([
        { "pgn": "1. a3 *" },
        { "pgn": "1. b3 *", "id": 1, "revision": server.json("/api/games/1")["revision"] },
        { "pgn": "1. c3 *", "id": 2, "revision": "0" },
        { "pgn": "1. d3 *", "id": 99, "revision": "0" },
    ]);
    let saved = server.write("PATCH /api/games", "", &batch.to_string()).json(200);
    let stored = |id: u64| json!({ "id": id, "revision": server.json(&format!("/api/games/{id}"))["revision"] });
    assert_eq!(saved, json!([stored(21), stored(1), { "id": 2, "revision": null }, stored(22)]));
    assert_eq!(server.json("/api/games?moves=c3")["total"], 0);
    folder.ok("undo t.db --apply");
    server.write("PATCH /api/games", "", r#"[{"pgn": "1. a3 *"}, {"pgn": "1. a5 *"}]"#).assert_refused(400, "a5");
    assert_eq!(folder.ok("export t.db"), before);
}

#[test]
fn a_new_database_takes_an_import_and_its_fixes() {
    let folder = Folder::new();
    let server = Server::on(&folder);
    let text = "[White \"A\"]\n\n1. e4 *\n\n[White \"B\"]\n\n1. e4 e4 *\n\n[White \"C\"]\n\n1. d5 *\n";
    let import = || server.write("POST /api/import?name=club.pgn", "", text).json(200);
    let counts = import();
    assert_eq!([&counts["imported"], &counts["rejected"]], [1, 2]);
    let page = server.json("/api/rejects?offset=1");
    assert_eq!([&page["total"], &page["rejects"][0]["id"], &page["rejects"][0]["line"]], [2, 2, 11]);
    assert_eq!(server.json("/api/rejects/1")["text"].as_str().unwrap().trim(), "[White \"B\"]\n\n1. e4 e4 *");

    let fixed = "[White \"B\"]\n\n1. e4 e5 *";
    assert_eq!(server.write("PUT /api/rejects/1", "", fixed).json(200)["id"], 2);
    server.write("PUT /api/rejects/1", "", fixed).assert_refused(404, "number 1");
    assert_eq!(server.write("DELETE /api/rejects/2", "", "").status, 204);
    assert_eq!([&import()["skipped"], &server.json("/api/rejects")["total"]], [3, 0]);
    folder.ok("check t.db");
    (0..2).for_each(|_| drop(folder.ok("undo t.db --apply")));
    assert_eq!([&server.json("/api/info")["games"], &server.json("/api/rejects")["total"]], [1, 2]);
}

#[test]
fn whatever_writes_or_runs_an_engine_is_guarded() {
    let folder = Folder::with_classics();
    let (before, server, read_only) =
        (folder.ok("export t.db"), Server::on(&folder), Server::with(&folder, "--read-only"));
    #[rustfmt::skip]
    let requests = [
        "POST /api/games", "PATCH /api/games", "PUT /api/games/1", "DELETE /api/games/1", "PUT /api/rejects/1",
        "DELETE /api/rejects/1", "POST /api/import?name=a", "POST /api/engine", "POST /api/puzzles",
    ];
    for request in requests {
        server.send(request, &server.address, b"").assert_refused(401, "token");
        server.write(request, "\r\nOrigin: http://other.test", "").assert_refused(403, "Origin");
        read_only.write(request, "", "").assert_refused(403, "--read-only");
    }
    assert_eq!(folder.ok("export t.db"), before);
}

#[test]
fn reports_answer_as_the_commands_do() {
    let folder = Folder::with_classics();
    let server = Server::on(&folder);
    let stats = server.json("/api/stats?by=result,move:1&until=1900&limit=2");
    let groups = folder.json_lines("stats t.db --by result,move:1 --until 1900");
    assert_eq!((&stats["groups"], &stats["total"]), (&json!(groups[..2]), &json!(groups.len())));
    server.get("/api/stats?by=luck").assert_refused(400, "luck");

    let (listed, picked) = (server.json("/api/crosstable"), server.json("/api/crosstable?pick=2"));
    assert_eq!(
        (&listed["total"], &listed["crosstable"]),
        (&json!(folder.json_lines("crosstable t.db").len()), &Value::Null)
    );
    assert_eq!(picked["crosstable"]["players"], folder.json("crosstable t.db --pick 2")["players"]);
    server.get("/api/crosstable?pick=0").assert_refused(400, "pick");

    let text = "1. e4 e5 (1... c5 2. c3) 2. f4 *";
    folder.write("mine.pgn", text);
    let report = server.post("/api/repertoire?top=100", text).json(200);
    let printed = folder.json("repertoire t.db mine.pgn --top 100");
    assert!(printed["gaps"][0].is_object());
    assert_eq!((&report["gaps"], &report["exits"]), (&printed["gaps"], &printed["exits"]));
}

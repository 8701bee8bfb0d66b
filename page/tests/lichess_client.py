"""Has berserk, a client of the Lichess opening explorer, read a server of ours.

Run from the project's root, after `pip install berserk`. TABIYA names the binary.
"""

import os
import subprocess
import tempfile

import berserk
import requests

TABIYA = os.environ.get("TABIYA", "target/release/tabiya")


def check(address: str) -> None:
    assert address.startswith("http://127.0.0.1:"), address
    session = requests.Session()
    session.trust_env = False  # No proxy.
    explorer = berserk.Client(session, base_url=address, tablebase_url=address, explorer_url=address).opening_explorer

    start = explorer.get_masters_games()
    assert start["white"] + start["draws"] + start["black"] == 20, start
    assert start["moves"][0]["uci"] == "e2e4"

    philidor = explorer.get_masters_games(play=["e2e4", "e7e5", "g1f3", "d7d6"], since=1858, until=1858, top_games=1)
    assert philidor["opening"] == {"eco": "C41", "name": "Philidor Defense"}, philidor
    [game] = philidor["topGames"]
    assert (game["white"]["name"], game["winner"], game["year"]) == ("Morphy, Paul", "white", 1858), game
    assert "Rd8#" in explorer.get_otb_master_game(game["id"])

    after_e4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1"
    assert [move["san"] for move in explorer.get_masters_games(position=after_e4, moves=1)["moves"]] == ["e5"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        database = os.path.join(folder, "t.db")
        subprocess.run([TABIYA, "import", database, "fixtures/classics.pgn"], check=True)
        with subprocess.Popen([TABIYA, "serve", database, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                check(server.stdout.readline().partition("#")[0])
            finally:
                server.terminate()
    print(f"berserk {berserk.__version__} reads /masters")


if __name__ == "__main__":
    main()

// The kings castle on opposite sides, with the queens on the board
cql(matchstring "opposite-castling")
castle Q q
flipcolor {
  Ka-c1 kg-h8
  find <-- {btm o-o-o}
  find <-- {wtm o-o}
}

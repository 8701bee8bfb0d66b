// A rook or bishop checks the king, and takes the queen that stood behind it
cql(matchstring "skewer")
flipcolor {
  btm
  [RB]->k->q
  path k-- [RB][x]q
}

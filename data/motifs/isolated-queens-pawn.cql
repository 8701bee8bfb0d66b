// An isolated pawn on d4 and no enemy pawn on its file, for five moves of a middlegame
cql(matchstring "isolated-queens-pawn")
flipcolor line --> {
  Pd4 & isolatedpawns
  Pd1-8 == 1
  not pd1-8
  power [QRBN] >= 19
}{10}

// Philidor's defence: the king blocks the pawn and the rook holds its third rank, in rook against rook and pawn
cql(matchstring "philidor")
flipcolor {
  A == 3  R == 1  a == 2  r == 1
  Pa-h5 Ka-h4-5
  ka-h7-8 & up P
  ra-h6
}

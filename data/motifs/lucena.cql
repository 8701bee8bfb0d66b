// The Lucena position: the king stands before its pawn on the seventh, in rook and pawn against rook
cql(matchstring "lucena")
flipcolor {
  A == 3  R == 1  a == 2  r == 1
  Pb-g7
  K & up 1 P
  // The other king is near, but shut out by a file at least.
  k & horizontal 2 4 vertical 0 2 K
}

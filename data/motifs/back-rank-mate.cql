// A rook or queen mates along the back rank, and the king's own pawns block its escape
cql(matchstring "back-rank-mate")
mate
flipcolor {
  ka-h8
  ([RQ]a-h8 & ~anydirection 1 k) attacks k
  ahead = down 1 horizontal 0 1 k
  ahead in a
  ahead & p >= #ahead - 1
}

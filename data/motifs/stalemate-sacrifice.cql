// A side gives up its last rook or queen to be stalemated
cql(matchstring "stalemate-sacrifice")
stalemate
flipcolor {
  btm
  move previous capture [qr]
}

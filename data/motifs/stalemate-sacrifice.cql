// A side gives up its last piece to be stalemated
cql()
stalemate
flipcolor {
  btm
  move previous capture [qr]
}

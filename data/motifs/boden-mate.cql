// Two bishops mate on crossing diagonals, and the king's own pieces block the rest
cql()
mate
flipcolor {
  B attacks k
  flights = _ attackedby k
  (B & ~(B attacks k)) attacks flights
  not flights attackedby [KQRNP]
}

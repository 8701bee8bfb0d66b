// Two bishops mate on crossing diagonals, and the king's own pieces block the rest
cql(matchstring "boden-mate")
mate
flipcolor {
  kb-g8
  distant = B & ~anydirection 1 k
  distant attacks k
  flights = _ attackedby k
  (distant & ~(B attacks k)) attacks flights
  not flights attackedby [KQRNP]
}

// Pawns on c4 and d4 with no neighbours, on half-open files, for three moves of a middlegame
cql(matchstring "hanging-pawns")
flipcolor line --> {
  Pc4 Pd4
  Pb-e1-8 == 2
  not pc-d1-8
  power [QRBN] >= 19
}{6}

// An ending with bishops of opposite colours and no other pieces, for ten moves
cql(matchstring "opposite-bishops")
line --> {
  not [QRNqrn]
  B == 1  b == 1
  light [Bb] == 1
}{20}

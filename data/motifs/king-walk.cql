// The winner's king reaches the sixth rank in the face of a queen and 8 more points of pieces
cql(matchstring "king-walk")
flipcolor {
  result 1-0
  Ka-h6-8
  q
  power [qrbn] >= 17
}

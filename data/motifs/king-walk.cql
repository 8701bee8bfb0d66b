// A king reaches the enemy's last three ranks while the enemy has queen and rook or more, and its side wins
cql()
flipcolor {
  result 1-0
  Ka-h6-8
  q
  power [qrbn] >= 17
}

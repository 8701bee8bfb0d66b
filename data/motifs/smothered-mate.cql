// A knight mates a king that its own pieces hem in
cql(matchstring "smothered-mate")
mate
flipcolor {
  btm
  N attacks k
  not [_A] attackedby k
}

// A knight forks king and queen, and takes the queen with its next move
cql(matchstring "royal-fork")
flipcolor {
  btm
  (N attacks k) attacks q
  path k-- N[x]q
}

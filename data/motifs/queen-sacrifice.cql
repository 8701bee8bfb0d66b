// A side gives up its queen, and mates within five moves while the other keeps its own
cql(matchstring "queen-sacrifice")
flipcolor {
  Q == 1
  path a[x]Q q {not Q}
    -- q {not Q} {1,9}
    btm mate
}

// A rook gives check and discovered check in turn, twice at least
cql(matchstring "windmill")
flipcolor path
  (R-- B->k k-- R-- R->k k--){2,}
